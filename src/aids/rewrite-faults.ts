import type { Intent } from "./intent.ts";
import { filledLines, stemsOf } from "./words.ts";

/** `stray`: a line changed that the task is not about. */
export type Fault = "unchanged" | "broken" | "only-new" | "lost" | "invented" | "shuffled" | "stray";

/** To "sort that" is only to see to it. */
const SORTS = /\b(?:sort(?! (?:that|this|it|out)\b)|reorder|reverse)\b/i;
const MOVES_LINES = /\bswap\b|\bmove\b.*\b(?:top|bottom|end|above|below|before|after)\b/i;

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

interface Wish extends Pick<Intent, "adds" | "discards" | "dropsLines" | "respells" | "repairs"> {
  /** Without the file's name. */
  task: string;
  mayGrow: boolean;
}

/** Why a file's new text cannot be what the task meant. */
export function faultOf(
  old: string,
  text: string,
  { task, adds, discards, dropsLines, repairs, respells, mayGrow }: Wish,
): Fault | undefined {
  const [before, after] = [filledLines(old), filledLines(text)];
  if (before.join("\n") === after.join("\n")) return "unchanged";
  if (isJson(old)) return isJson(text) ? jsonFault(old, text, discards) : "broken";

  const gone = before.filter((line) => !after.includes(line));
  const fresh = after.filter((line) => !before.includes(line));
  if (adds && before.length && gone.length === before.length) return "only-new";
  if (!discards && after.length < before.length + Number(adds)) return "lost";
  // Neither more code below a fault nor another program mends it.
  const isBeside = text.startsWith(old.trimEnd()) || fresh.length > before.length;
  if (repairs && !adds && fresh.length > 3 && isBeside) return "invented";
  const reorders = SORTS.test(task) || MOVES_LINES.test(task);
  const onlyMoves = !adds && (SORTS.test(task) || dropsLines !== undefined);
  const [asked, written] = [stemsOf(task), stemsOf(fresh.join())];
  const isInsertion = !gone.length && after.length === before.length + fresh.length && written.isSubsetOf(asked);
  if ((onlyMoves && fresh.length) || (!mayGrow && after.length > before.length && !isInsertion)) return "invented";
  const orderIn = (lines: string[], other: string[]) => [...new Set(lines)].filter((line) => other.includes(line));
  if (!reorders && !mayGrow && orderIn(before, after).join("\n") !== orderIn(after, before).join("\n"))
    return "shuffled";
  const isAsAsked = gone.length === 1 && written.isSubsetOf(asked);
  if (!adds && !discards && gone.length && stemsOf(gone.join()).isDisjointFrom(written) && !isAsAsked) return "lost";

  const isNamed = (line: string) => !stemsOf(line).isDisjointFrom(asked);
  if (respells) return undefined;
  return (adds || (!mayGrow && before.some(isNamed))) && !gone.every(isNamed) ? "stray" : undefined;
}

function jsonFault(old: string, text: string, discards: boolean): Fault | undefined {
  const [before, after] = [old, text].map((json) => JSON.stringify(JSON.parse(json)));
  if (before === after) return "unchanged";
  const keys = (json = "") => json.split('":').length;
  return !discards && keys(after) < keys(before) ? "lost" : undefined;
}
