/** Characters that move the cursor, reorder text or draw nothing; line feed, tab and the emoji joiner aside. */
const DECEPTIVE = /[[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]--[\n\t\u200d]]/gv;

/** Text from a model or a file, made safe for a terminal: whatever could deceive the reader is shown escaped. */
export function printable(text: string): string {
  return text.replace(DECEPTIVE, (character) =>
    character === "\r" ? "\\r" : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

/** The same on one line, cut to a length. */
export function printableLine(text: string, length = Number.POSITIVE_INFINITY): string {
  const line = printable(text.slice(0, length + 1))
    .replaceAll("\n", "\\n")
    .replaceAll("\t", " ");
  return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}
