import { commonEnds } from "./common-ends.ts";
import { countOf, withUnixLineEnds } from "./text.ts";

const CONTEXT_LINES = 3;
/** Finding the smallest diff is quadratic in the lines changed. Past this, all between them is shown as replaced. */
const MAX_CHANGED_LINES = 1000;

/** A unified diff of the whole change. A side that is missing is a file that does not exist. */
export async function unifiedDiff(path: string, before: string | undefined, after: string | undefined) {
  const { structuredPatch, formatPatch, FILE_HEADERS_ONLY } = await import("diff");
  const oldFileName = before === undefined ? "/dev/null" : `a/${path}`;
  const newFileName = after === undefined ? "/dev/null" : `b/${path}`;
  const { oldText, newText, linesBefore } = changedPart(withUnixLineEnds(before ?? ""), withUnixLineEnds(after ?? ""));
  const patch = structuredPatch(oldFileName, newFileName, oldText, newText, undefined, undefined, {
    context: CONTEXT_LINES,
    maxEditLength: MAX_CHANGED_LINES,
  }) ?? { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks: [wholeHunk(oldText, newText)] };
  for (const hunk of patch.hunks) {
    hunk.oldStart += linesBefore;
    hunk.newStart += linesBefore;
  }
  return formatPatch(patch, FILE_HEADERS_ONLY);
}

/** The lines from the first change to the last, with their context. A diff takes many times the memory of its text. */
function changedPart(before: string, after: string) {
  const { head, tail } = commonEnds(before, after);
  let start = head + 1;
  let end = before.length - tail;
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    start = start > 1 ? before.lastIndexOf("\n", start - 2) + 1 : 0;
    end = before.indexOf("\n", end) + 1 || before.length;
  }
  return {
    oldText: before.slice(start, end),
    newText: after.slice(start, end + after.length - before.length),
    linesBefore: countOf("\n", before.slice(0, start)),
  };
}

function wholeHunk(oldText: string, newText: string) {
  const [removed, added] = [marked("-", oldText), marked("+", newText)];
  const lines = [...removed.lines, ...added.lines];
  return { oldStart: 1, oldLines: removed.count, newStart: 1, newLines: added.count, lines };
}

function marked(sign: string, text: string) {
  const lines = text.split("\n").map((line) => sign + line);
  if (lines.at(-1) === sign) return { lines: lines.slice(0, -1), count: lines.length - 1 };
  return { lines: [...lines, "\\ No newline at end of file"], count: lines.length };
}
