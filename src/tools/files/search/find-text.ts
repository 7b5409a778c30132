import { setImmediate } from "node:timers/promises";
import { codeOf } from "../../../protocol/errors.ts";
import { DocumentConverter, documentKind } from "../../../sandbox/files/documents.ts";
import type { Workspace } from "../../../sandbox/files/workspace.ts";
import { createRedactingReader } from "../../../sandbox/git/redacting-reader.ts";
import type { Scope } from "../scope.ts";
import { type Scan, scanFiles } from "./candidates.ts";
import { decodeLines, splitLines } from "./decode-lines.ts";
import { type Inventory, listScope } from "./inventory.ts";
import type { Matcher } from "./matcher.ts";

const MAX_HITS = 500;
/** Files are matched in batches of about this many lines, since a regular expression costs one process per batch. */
const BATCH_LINE_COUNT = 10_000;
const CONVERSION_TIMEOUT_MS = 30_000;
const DOCUMENT_NAME = /\.(?:pdf|docx)$/i;
/** A lead byte without a continuation byte, or the reverse. */
const INVALID_UTF8 = String.raw`(?-u:[\xC0-\xFF](?:[^\x80-\xBF\r\n]|$)|(?:^|[\x20-\x7F])[\x80-\xBF])`;

export interface Hit {
  path: string;
  lineNumber: number;
  line: string;
  offset: number;
}

export interface SearchResult extends Omit<Inventory, "files"> {
  /** Sorted by path. */
  hits: Hit[];
  /** Whether the search stopped at a limit on matches. */
  isTruncated: boolean;
  /** Files that match and have no lines to show: binary, or too large to open. */
  unshownMatches: string[];
  /** Files that could not be opened or converted. */
  failedPaths: string[];
  /** Documents that were not converted within the timeout. A later search continues with them. */
  postponedPaths: string[];
  /** Whether ripgrep could not open a file. */
  hasScanErrors: boolean;
}

/** ripgrep selects the candidate files. Each is then read under the rules, decoded and matched. */
export async function findText(workspace: Workspace, scope: Scope, matcher: Matcher, signal: AbortSignal) {
  const { program, expressions } = matcher;
  const result: SearchResult = {
    hits: [],
    isTruncated: false,
    unshownMatches: [],
    failedPaths: [],
    postponedPaths: [],
    skippedPaths: [],
    hasProtectedPaths: false,
    hasScanErrors: false,
  };
  const read = createRedactingReader(workspace);
  await using converter = new DocumentConverter();
  const conversionSignal = AbortSignal.any([signal, AbortSignal.timeout(CONVERSION_TIMEOUT_MS)]);

  let needsEveryFile = !program;

  async function scan(options: Partial<Scan>): Promise<string[]> {
    if (!program) return [];
    const { paths, status } = await scanFiles(program, workspace, scope, { expressions, ...options }, signal);
    result.isTruncated ||= status === "stopped";
    if (status !== "incomplete") return paths;
    // A regular expression can fail on a protected file's content, which the result must not reveal.
    // Matching every readable file instead reports only their failures.
    if (matcher.isRegex) needsEveryFile = true;
    else result.hasScanErrors = true;
    return paths;
  }

  /** Returns no lines for a file that cannot be searched, and records why in `result`. */
  async function readLines(path: string, isKnownMatch: boolean): Promise<string[]> {
    // ripgrep has searched the binary and very large files, if it is installed.
    const unshownList = isKnownMatch ? result.unshownMatches : program ? [] : result.skippedPaths;
    try {
      const bytes = read({ path, access: workspace.access(path) })?.bytes;
      const kind = bytes && documentKind(path, bytes);
      if (bytes && kind) {
        const text = await converter.convert(kind, bytes, conversionSignal);
        // A scanned page is an image.
        if (!text.trim()) result.skippedPaths.push(path);
        return splitLines(text);
      }
      const lines = bytes && decodeLines(bytes);
      if (!lines) (bytes ? unshownList : result.failedPaths).push(path);
      return lines ?? [];
    } catch (error) {
      signal.throwIfAborted();
      // A hard link to a protected file must leave no trace of whether it matched.
      if (codeOf(error) === "NOT_AUTHORIZED") return [];
      if (error === conversionSignal.reason) result.postponedPaths.push(path);
      else (codeOf(error) === "LIMIT_EXCEEDED" ? unshownList : result.failedPaths).push(path);
      return [];
    }
  }

  async function matchFiles(paths: string[], knownMatches: ReadonlySet<string>): Promise<void> {
    const queue = [...new Set(paths)].sort().reverse();
    while (queue.length > 0 && result.hits.length < MAX_HITS) {
      const files: { path: string; startIndex: number }[] = [];
      const lines: string[] = [];
      for (let path = queue.pop(); path; path = lines.length < BATCH_LINE_COUNT ? queue.pop() : undefined) {
        await setImmediate(undefined, { signal });
        files.push({ path, startIndex: lines.length });
        for (const line of await readLines(path, knownMatches.has(path))) lines.push(line);
      }
      for (const { lineIndex, offset } of await matcher.matchLines(lines, MAX_HITS - result.hits.length)) {
        const { path = "", startIndex = 0 } = files.findLast((file) => file.startIndex <= lineIndex) ?? {};
        result.hits.push({ path, lineNumber: lineIndex - startIndex + 1, line: lines[lineIndex] ?? "", offset });
      }
    }
    result.isTruncated ||= result.hits.length >= MAX_HITS;
  }

  const patternText = expressions.join("");
  // Other patterns match the same bytes in Latin-1 as in UTF-8.
  const dependsOnEncoding = matcher.isRegex || /\P{ASCII}/u.test(patternText);
  const [utf8Matches, latin1Matches] = await Promise.all([
    scan({}),
    dependsOnEncoding ? scan({ encoding: "windows-1252" }) : [],
  ]);
  const { files = [], ...omissions } = result.isTruncated ? {} : await listScope(workspace, scope, signal);
  Object.assign(result, omissions);
  const unscannedFiles = needsEveryFile ? files : files.filter((path) => DOCUMENT_NAME.test(path));
  await matchFiles([...utf8Matches, ...latin1Matches, ...unscannedFiles], new Set(utf8Matches));
  if (result.hits.length > 0) return result;

  // Rare encodings cost a scan each, so they are tried only before reporting that nothing matches.
  const [littleEndianMatches, bigEndianMatches, legacyEncodedFiles] = await Promise.all([
    scan({ encoding: "utf-16le" }),
    scan({ encoding: "utf-16be" }),
    /[^\0-\xff]/.test(patternText.normalize()) ? scan({ expressions: [INVALID_UTF8], skipsBinaryFiles: true }) : [],
  ]);
  await matchFiles([...littleEndianMatches, ...bigEndianMatches], new Set());
  result.skippedPaths.push(...legacyEncodedFiles.filter((path) => !DOCUMENT_NAME.test(path)));
  return result;
}
