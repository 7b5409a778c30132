const STEM_LENGTH = 5;
const COMMON = new Set(
  "a about an and any are as at be by can could do does for from get given has have how i if in is it its me my need of on or please s some that the their this to use using want what when where which who will with would you your".split(
    " ",
  ),
);

/** The words that carry a text's meaning, cut so that forms of one word match. Names in code count as their parts. */
export function stemsOf(text: string): Set<string> {
  const words =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/\p{L}+|\p{N}+/gu) ?? [];
  return new Set(
    words
      .filter((word) => !COMMON.has(word))
      .map((word) =>
        word
          .replace(/(?<=..[^s])s$/, "")
          .replace(/(?<=...)ie$/, "y")
          .slice(0, STEM_LENGTH),
      ),
  );
}

/** Whole words and names in code, as they are written. */
export function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_]+/gu) ?? [];
}

export function filledLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function without(text: string, parts: readonly string[]): string {
  return parts.reduce((rest, part) => rest.replace(part, ""), text);
}
