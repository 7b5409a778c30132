import { isUtf8 } from "node:buffer";

const SAMPLE_LENGTH = 8192;
/** Control characters that logs do not contain. NUL is not among them: a truncated or crashed log has runs of it. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: They identify a binary file.
const BINARY_CHARACTER = /[\x01-\x06\x0e-\x1a\x1c-\x1f]/g;
const MAX_BINARY_CHARACTER_SHARE = 0.01;

const windows1252 = new TextDecoder("windows-1252");

/** Splits a file in UTF-8, UTF-16 or Windows-1252 (a superset of Latin-1) into lines. Undefined for a binary file. */
export function decodeLines(bytes: Buffer): string[] | undefined {
  const utf16Encoding = detectUtf16(bytes);
  const sample = new TextDecoder(utf16Encoding).decode(bytes.subarray(0, SAMPLE_LENGTH));
  const binaryCharacterCount = sample.match(BINARY_CHARACTER)?.length ?? 0;
  const isBinary = binaryCharacterCount > sample.replaceAll("\0", "").length * MAX_BINARY_CHARACTER_SHARE;
  if (isBinary && sample.includes("\0")) return undefined;

  const text = utf16Encoding || isUtf8(bytes) ? new TextDecoder(utf16Encoding).decode(bytes) : decodeEachLine(bytes);
  return splitLines(text.includes("\0") ? text.replace(/^\0+/gm, "").replace(/\0+/g, " ") : text);
}

export function splitLines(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** By the byte order mark or, without one, by a first few characters that are all ASCII. */
function detectUtf16(bytes: Buffer): "utf-16le" | "utf-16be" | undefined {
  const start = bytes.toString("hex", 0, 6);
  if (/^fffe|^(?:(?!00)..00){3}/.test(start)) return "utf-16le";
  return /^feff|^(?:00(?!00)..){3}/.test(start) ? "utf-16be" : undefined;
}

/** A log or a concatenated file may hold lines in both encodings. */
function decodeEachLine(bytes: Buffer): string {
  return bytes.toString("latin1").replace(/[\x80-\xff].*/g, (rest) => {
    const restBytes = Buffer.from(rest, "latin1");
    return isUtf8(restBytes) ? restBytes.toString() : windows1252.decode(restBytes);
  });
}
