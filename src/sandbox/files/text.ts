import { isUtf8 } from "node:buffer";

/** A text file as the model sees it, with what is needed to write it back as it was. */
export interface TextFile {
  /** With its own line ends, and without a byte order mark. */
  text: string;
  bom: boolean;
  /** False when the bytes are not UTF-8, so that writing `text` back would damage them. */
  isExact: boolean;
}

const BOM = "\uFEFF";
const UTF16_MARKS = new Map([
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
]);

/** Nothing, for a binary file. */
export function decodeText(bytes: Buffer): TextFile | undefined {
  const text = new TextDecoder(UTF16_MARKS.get(bytes.toString("hex", 0, 2))).decode(bytes);
  if (text.includes("\0")) return undefined;
  return { text, bom: bytes.toString("utf8", 0, 3) === BOM, isExact: isUtf8(bytes) };
}

export function encodeText(text: string, like: TextFile | undefined): Buffer {
  return Buffer.from(like?.bom && !text.startsWith(BOM) ? BOM + text : text);
}

export function withUnixLineEnds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

export function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) count++;
  return count;
}

export function describeSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} bytes`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
