import { defineTool } from "../../../host/define-tool.ts";
import type { Workspace } from "../../../sandbox/files/workspace.ts";
import { PAGE_BYTES } from "../page.ts";
import { isInside, resolveScope } from "../scope.ts";
import { findText, type Hit, type SearchResult } from "./find-text.ts";
import { createMatcher, type Matcher } from "./matcher.ts";

const MAX_EXCERPT_LENGTH = 200;
const MAX_ROW_BYTES = PAGE_BYTES / 2;
const MAX_NAMED_PATHS = 3;

const LITERAL_NOTES = {
  "no-ripgrep": "Searched as plain text: regexes need ripgrep, which is not installed.",
  "invalid-regex": "Searched as plain text: the pattern is not a valid regex.",
};

export function searchTool(workspace: Workspace) {
  return defineTool({
    name: "search",
    description: "Find text or a regex in files.",
    effect: "read",
    parameters: {
      type: "object",
      properties: { pattern: { type: "string", minLength: 1 }, path: { type: "string" } },
      required: ["pattern"],
    },
    authorize: ({ path = "." }) => isInside(workspace, path),
    async execute({ pattern, path = "." }, { signal }) {
      const scope = await resolveScope(workspace, path);
      const matcher = await createMatcher(pattern, signal);
      const result = await findText(workspace, scope, matcher, signal);
      const hasMatch = result.hits.length > 0 || result.unshownMatches.length > 0;
      return hasMatch ? formatMatches(result, matcher) : formatNoMatch(result, matcher, pattern);
    },
  });
}

function formatMatches(result: SearchResult, { literalReason }: Matcher): string {
  const rows: string[] = [];
  let byteCount = 0;
  for (const hit of result.hits) {
    const row = `${hit.path}:${hit.lineNumber}: ${createExcerpt(hit)}`;
    byteCount += Buffer.byteLength(row) + 1;
    if (byteCount > MAX_ROW_BYTES) break;
    rows.push(row);
  }
  const notes = [
    ...(result.isTruncated || rows.length < result.hits.length
      ? ["There are more matches. Use a narrower pattern or path."]
      : []),
    ...formatPathList("Matches in binary or very large files", result.unshownMatches),
    ...listOmissions(result, result.failedPaths),
    ...(literalReason === "no-ripgrep" ? [LITERAL_NOTES[literalReason]] : []),
  ];
  return [...rows, ...notes.map((note) => `[${note}]`)].join("\n");
}

/** Claims that no file has the text only if every readable file was searched for the pattern as it was meant. */
function formatNoMatch(result: SearchResult, { literalReason }: Matcher, pattern: string): string {
  const caveats = [
    ...listOmissions(result, [...result.failedPaths, ...result.skippedPaths]),
    ...(result.isTruncated ? ["Not every file was searched. Use a narrower path."] : []),
    ...(literalReason ? [LITERAL_NOTES[literalReason]] : []),
    ...(pattern.includes("\\n") ? ["A pattern cannot span lines."] : []),
  ];
  const qualifier = result.hasProtectedPaths ? ", among those that this agent may read" : "";
  const summary = caveats.length > 0 ? ["No match found.", ...caveats].join(" ") : `No file has that text${qualifier}.`;
  return `[${summary} To find a file by name, use list_files.]`;
}

function listOmissions({ postponedPaths, hasScanErrors }: SearchResult, unsearchedPaths: string[]): string[] {
  return [
    ...formatPathList("Not searched", unsearchedPaths),
    ...formatPathList("Out of time; search again to cover", postponedPaths),
    ...(hasScanErrors ? ["Some files could not be opened."] : []),
  ];
}

/** Returns one sentence, or none if `paths` is empty. */
function formatPathList(label: string, paths: string[]): string[] {
  const uniquePaths = [...new Set(paths)];
  const remainingCount = uniquePaths.length - MAX_NAMED_PATHS;
  const named = uniquePaths.slice(0, MAX_NAMED_PATHS).join(", ");
  return named ? [`${label}: ${named}${remainingCount > 0 ? ` and ${remainingCount} more` : ""}.`] : [];
}

function createExcerpt({ line, offset }: Hit): string {
  if (line.length <= MAX_EXCERPT_LENGTH) return line.trim();
  const start = Math.max(0, offset - MAX_EXCERPT_LENGTH / 4);
  const end = start + MAX_EXCERPT_LENGTH;
  return `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
}
