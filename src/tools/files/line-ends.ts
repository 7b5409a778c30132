import { commonEnds } from "../../sandbox/files/common-ends.ts";
import { countOf, withUnixLineEnds } from "../../sandbox/files/text.ts";

type LineEnd = "\n" | "\r\n";

const LINE_END = /\r?\n/g;
const QUOTED_CELL_OR_LINE_END = /(?<=^|[,;\t\n])"[^"]*(?:""[^"]*)*"(?=[,;\t\r\n]|$)|\r?\n/g;

/** The line end of most lines of `text`. Undefined when it has no line end. */
export function getPrevailingLineEnd(text: string): LineEnd | undefined {
  if (!text.includes("\n")) return undefined;
  return countOf("\r\n", text) * 2 > countOf("\n", text) ? "\r\n" : "\n";
}

export function convertLineEnds(text: string, lineEnd: LineEnd | undefined): string {
  return lineEnd ? text.replace(LINE_END, lineEnd) : text;
}

/**
 * Gives `newText`, which replaces `oldText`, the line ends of `oldText`. A line that is kept or moved retains its own,
 * a changed line takes that of the line it replaces, and an added line gets `addedLineEnd`.
 */
export function preserveLineEnds(oldText: string, newText: string, addedLineEnd: LineEnd | undefined): string {
  const oldLineEnds = oldText.match(LINE_END) ?? [];
  if (oldLineEnds.every((lineEnd) => lineEnd === addedLineEnd)) return convertLineEnds(newText, addedLineEnd);
  const sourceIndexes = alignLines(splitTerminatedLines(oldText), splitTerminatedLines(newText));
  let lineIndex = 0;
  return newText.replace(
    LINE_END,
    (lineEnd) => oldLineEnds[sourceIndexes[lineIndex++] ?? -1] ?? addedLineEnd ?? lineEnd,
  );
}

function splitTerminatedLines(text: string): string[] {
  return text.split(LINE_END).slice(0, -1);
}

/** Returns, for each new line, the index of the old line that it keeps or replaces. Linear, unlike a diff. */
function alignLines(oldLines: string[], newLines: string[]): (number | undefined)[] {
  const { head, tail } = commonEnds(oldLines, newLines, (a, b) => a.every((line, index) => line === b[index]));
  const unusedIndexes = new Set(
    oldLines
      .keys()
      .take(oldLines.length - tail)
      .drop(head),
  );
  const indexesByLine = Map.groupBy([...unusedIndexes].reverse(), (index) => oldLines[index]);
  const keptIndexes = newLines.map((line, index) => {
    if (index < head) return index;
    return index < newLines.length - tail ? indexesByLine.get(line)?.pop() : index + oldLines.length - newLines.length;
  });
  for (const index of keptIndexes) unusedIndexes.delete(index ?? -1);

  let previousIndex = -1;
  return keptIndexes.map((keptIndex) => {
    const sourceIndex = keptIndex ?? (unusedIndexes.delete(previousIndex + 1) ? previousIndex + 1 : undefined);
    previousIndex = sourceIndex ?? previousIndex;
    return sourceIndex;
  });
}

/**
 * In a CSV or TSV file, a line break inside a quoted cell is data, and spreadsheets write it as LF between CRLF records.
 * If `oldText` is consistent in both kinds, `newText` gets the same two. Any other file is returned unchanged.
 */
export function preserveCsvLineEnds(path: string, oldText: string, newText: string): string {
  if (!/\.[ct]sv$/i.test(path) || !oldText.includes("\r\n")) return newText;
  const recordEnds = new Set<string>();
  const cellBreaks = new Set<string>();
  for (const [match] of oldText.matchAll(QUOTED_CELL_OR_LINE_END))
    for (const lineEnd of match.match(LINE_END) ?? []) (match.startsWith('"') ? cellBreaks : recordEnds).add(lineEnd);
  const [[recordEnd], [cellBreak = "\n"]] = [recordEnds, cellBreaks];
  if (!recordEnd || recordEnds.size > 1 || cellBreaks.size > 1) return newText;
  return withUnixLineEnds(newText).replace(QUOTED_CELL_OR_LINE_END, (match) =>
    match.startsWith('"') ? match.replaceAll("\n", cellBreak) : recordEnd,
  );
}
