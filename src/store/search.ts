const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

/** In scripts without spaces a whole sentence would be one word, so each character is made a word. */
export function indexable(text: string): string {
  return text.replace(UNSPACED, " $& ");
}

/** An FTS5 query for text that has a word beginning with each of these. Quoted, so that none is an operator. */
export function searchQuery(words: string): string | undefined {
  return words
    .match(/[^\s\0]+/g)
    ?.map((word) => `"${indexable(word).replaceAll('"', '""')}"*`)
    .join(" ");
}
