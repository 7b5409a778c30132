import { takeLines } from "./page.ts";

const SHOWN_BYTES = 1200;
/** Comparing costs the product of two lengths, so only the start of a line counts. */
const COMPARED_LENGTH = 160;
const ANCHORS = 3;

/** The stretch of a file that most resembles a text that is not in it. Empty when nothing comes close. */
export async function nearestLines(file: string, wanted: string): Promise<string> {
  const { distance } = await import("fastest-levenshtein");
  const key = (line: string) => line.trim().slice(0, COMPARED_LENGTH).toLowerCase();
  const lines = file.split(/\r?\n/);
  const keys = lines.map(key);
  const wantedKeys = wanted.trim().split("\n").map(key);
  const anchors = [...wantedKeys.entries()].sort(([, a], [, b]) => b.length - a.length).slice(0, ANCHORS);

  // The characters that agree. A longer line loses nothing for what it holds besides, but for breaking ties.
  const likeness = (anchor: string, line = "") =>
    Math.max(anchor.length, line.length) - distance(anchor, line) - Math.abs(anchor.length - line.length) / 10;
  let best = { start: 0, score: Number.NEGATIVE_INFINITY };
  for (let start = 1 - wantedKeys.length; start < lines.length; start++) {
    const score = anchors.reduce((sum, [index, anchor]) => sum + likeness(anchor, keys[start + index]), 0);
    if (score > best.score) best = { start, score };
  }

  const isClose = best.score * 2 >= anchors.reduce((sum, [, anchor]) => sum + anchor.length, 0);
  const around = lines.slice(Math.max(0, best.start - 1), best.start + wantedKeys.length + 1);
  const shown = isClose ? around : file.length <= SHOWN_BYTES / 2 ? lines : [];
  return takeLines(shown, SHOWN_BYTES).join("\n").trimEnd();
}
