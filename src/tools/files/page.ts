import { countOf } from "../../sandbox/files/text.ts";

/** About 1,500 tokens, and below the host's limit on a result, so that the model sees each page whole. */
export const PAGE_BYTES = 6000;

export interface Page {
  /** Offsets into the text. */
  start: number;
  end: number;
  /** Where the next page begins, counting from 1. */
  next: { line: number; column: number };
}

/** As many whole lines as fit, or part of one line that is too long. Nothing, past the end of the text. */
export function pageAt(text: string, line: number, column: number): Page | undefined {
  let lineStart = 0;
  for (let skipped = 1; skipped < line; skipped++) {
    lineStart = text.indexOf("\n", lineStart) + 1;
    if (lineStart === 0) return undefined;
  }
  const lineEnd = text.indexOf("\n", lineStart);
  const start = Math.min(lineStart + column - 1, lineEnd < 0 ? text.length : lineEnd);
  if (start >= text.length) return undefined;

  const { read } = new TextEncoder().encodeInto(text.slice(start, start + PAGE_BYTES + 1), new Uint8Array(PAGE_BYTES));
  const fitting = text.slice(start, start + read);
  const length = start + read === text.length ? read : fitting.lastIndexOf("\n") + 1 || read;
  const lines = countOf("\n", fitting.slice(0, length));
  const next = { line: line + lines, column: lines > 0 ? 1 : start - lineStart + length + 1 };
  return { start, end: start + length, next };
}

export function countLines(text: string): number {
  return countOf("\n", text) + (text === "" || text.endsWith("\n") ? 0 : 1);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The leading lines that fit in so many bytes. */
export function takeLines(lines: Iterable<string>, bytes: number): string[] {
  const taken: string[] = [];
  let room = bytes;
  for (const line of lines) {
    room -= Buffer.byteLength(line) + 1;
    if (room < 0) break;
    taken.push(line);
  }
  return taken;
}
