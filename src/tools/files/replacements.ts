import { getPrevailingLineEnd, preserveLineEnds } from "./line-ends.ts";
import { mapNormalizedOffsets, normalizeText, replaceNoBreakSpaces } from "./normalized-text.ts";

export interface Replacement {
  start: number;
  end: number;
  text: string;
}

interface Line {
  start: number;
  /** Before any trailing space. */
  end: number;
  indent: string;
  /** Normalized, with plain spaces. */
  body: string;
}

/**
 * Every occurrence of `oldText`, however its line ends and accents are spelled. If there is none, a single match is
 * accepted that differs in no-break spaces, or whose whole lines differ only in blank lines and in the space at their
 * ends, which models miscopy and runtimes trim.
 */
export function findReplacements(file: string, oldText: string, newText: string): Replacement[] {
  // A carriage return without a line feed targets that very character.
  if (/\r(?!\n)/.test(oldText))
    return findOffsets(oldText, file).map((start) => ({ start, end: start + oldText.length, text: newText }));

  function findNormalized(searched: string, normalizedFile: string): Replacement[] {
    const offsets = findOffsets(searched, normalizedFile);
    const ends = mapNormalizedOffsets(
      file,
      offsets.map((offset) => offset + searched.length),
    );
    return mapNormalizedOffsets(file, offsets).flatMap((start, index) => {
      const end = ends[index];
      return start === undefined || end === undefined ? [] : { start, end, text: newText };
    });
  }

  const [searched, normalizedFile] = [normalizeText(oldText), normalizeText(file)];
  const matches = findNormalized(searched, normalizedFile);
  if (matches.length > 0) return matches;
  const lookalikes = findNormalized(replaceNoBreakSpaces(searched), replaceNoBreakSpaces(normalizedFile));
  if (lookalikes.length > 0) return lookalikes.length === 1 ? lookalikes : [];
  return findLoosely(file, oldText, newText);
}

/** Of matches that overlap, the first is replaced. Each replacement gets the line ends of the text that it replaces. */
export function applyReplacements(file: string, replacements: Replacement[]): string {
  const fileLineEnd = getPrevailingLineEnd(file);
  let result = "";
  let copiedLength = 0;
  for (const { start, end, text } of replacements) {
    if (start < copiedLength) continue;
    const oldText = file.slice(start, end);
    result += file.slice(copiedLength, start);
    result += preserveLineEnds(oldText, text, getPrevailingLineEnd(oldText) ?? fileLineEnd);
    copiedLength = end;
  }
  return result + file.slice(copiedLength);
}

function findOffsets(part: string, whole: string): number[] {
  const starts: number[] = [];
  for (let at = whole.indexOf(part); at >= 0; at = whole.indexOf(part, at + 1)) starts.push(at);
  return starts;
}

function findLoosely(file: string, oldText: string, newText: string): Replacement[] {
  const [lines, wanted] = [filledLines(file), filledLines(oldText)];
  const places = lines
    .keys()
    .filter((at) => wanted.length > 0 && wanted.every(({ body }, index) => lines[at + index]?.body === body))
    .take(2)
    .toArray();
  // A match that is not exact is believed only when it is the only one.
  if (places.length !== 1) return [];
  const matched = lines.slice(places[0]).slice(0, wanted.length);
  const [first, last] = [matched[0], matched.at(-1)];
  const text = reindent(withoutEdgeBreaks(newText), wanted, matched);
  if (!first || !last || text === undefined) return [];
  const lineBreak = text === "" ? (/^[ \t]*\r?\n/.exec(file.slice(last.end))?.[0].length ?? 0) : 0;
  return [{ start: first.start, end: last.end + lineBreak, text }];
}

function filledLines(text: string): Line[] {
  const lines: Line[] = [];
  let start = 0;
  for (const line of text.split("\n")) {
    const body = line.trim();
    const indent = line.slice(0, line.length - line.trimStart().length);
    if (body)
      lines.push({
        start,
        end: start + indent.length + body.length,
        indent,
        body: replaceNoBreakSpaces(normalizeText(body)),
      });
    start += line.length + 1;
  }
  return lines;
}

function withoutEdgeBreaks(text: string): string {
  return text.replace(/^\s*\n/, "").trimEnd();
}

/** Gives new lines the file's own indentation. Nothing, when the old lines leave that in doubt. */
function reindent(text: string, given: Line[], actual: Line[]): string | undefined {
  const pairs = given.map(({ indent }, index) => [indent, actual[index]?.indent ?? ""] as const);
  const known = new Map(pairs);
  if (pairs.some(([from, to]) => known.get(from) !== to)) return undefined;
  const [from = "", to = ""] = pairs[0] ?? [];
  const shift = to.slice(0, to.length - from.length);
  const isShifted = pairs.every(([before, after]) => after === shift + before);

  const lines = text.split("\n").map((line) => {
    if (!line.trim()) return line;
    const indent = line.slice(0, line.length - line.trimStart().length);
    const mixesTabsAndSpaces = /\t | \t/.test(shift + indent);
    const mapped = known.get(indent) ?? (isShifted && !mixesTabsAndSpaces ? shift + indent : undefined);
    return mapped === undefined ? undefined : mapped + line.trimStart();
  });
  return lines.includes(undefined) ? undefined : lines.join("\n");
}
