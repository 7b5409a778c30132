// How the workspace's tools word their results, for the aids that read them.
import type { Task } from "../protocol/run-state.ts";

const PART_OF_FILE = /\n\[(?:Lines \d|Part of line \d|Not UTF-8)[^\n]*\]$|^\[[^\n]* is a binary file [^\n]*\]$/;
const SIZE_NOTE = / \([^()]*\)$/;

/** A file's text, if the result of reading it holds all of it. */
export function wholeText(result: string): string | undefined {
  return PART_OF_FILE.test(result) ? undefined : result.replace(/^\[[^\n]* is empty\.\]$/, "");
}

/** The listing with which a request began. */
export function listingOf({ calls: [first] }: Task): string {
  return first?.call.name === "list_files" && first.outcome?.ok ? first.outcome.content : "";
}

export function listedFiles(listing: string): string[] {
  return listing
    .split("\n")
    .map((line) => line.replace(SIZE_NOTE, ""))
    .filter((line) => line && !/[/\]]$/.test(line));
}

/** A listing notes the size of a file that is too long to read whole. */
export function isLong(path: string, listing: string): boolean {
  return listing.includes(`${path} (`);
}

export const isWholeListing = (result: string) => !/\(not listed\)$|^\[\d+ more\./m.test(result);
export const foundNothing = (result: string) => result.startsWith("[No ");
export const changedNothing = (result: string) => result.startsWith("Nothing changed");
export const hasWarning = (result: string) => result.includes("\nWarning: ");
export const printedNothing = (result: string) => result === "Done, with no output.";
export const isStillRunning = (result: string) => result.startsWith("Still running");

/** The lines that a search found. None, if it could not show them all, and whole. */
export function hitsIn(result: string): { path: string; line: string }[] {
  const hits = result.split("\n").map((row) => /^(?<path>.+?):\d+: (?<line>[^…]*)$/.exec(row)?.groups);
  return hits.every(Boolean) ? hits.map((hit) => ({ path: hit?.path ?? "", line: hit?.line ?? "" })) : [];
}
