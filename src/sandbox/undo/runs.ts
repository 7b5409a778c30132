import { existsSync } from "node:fs";
import { CallwrightError } from "../../protocol/errors.ts";
import { unifiedDiff } from "../files/diff.ts";
import { decodeText } from "../files/text.ts";
import { realPath } from "../files/workspace.ts";
import { type FileChange, getNetChanges, omitDirectory, summarizeChanges } from "./file-changes.ts";
import { getBaseRunId, getHistoryDirectory, History, isUndoId, listHistories, undoOf } from "./history.ts";
import { refreshNewRepositories, saveRepositoryFingerprints } from "./repositories.ts";
import { type Restoration, type RestoreOptions, restoreRun } from "./restore.ts";
import type { State } from "./state.ts";
import { lockTree } from "./tree-lock.ts";

/** Computing and showing more diffs than this would stall the app. */
const MAX_DIFFS = 500;

export interface UndoRunOptions extends RestoreOptions {
  home: string;
  /** A whole id, or the start or end of one. By default, the latest run that changed `workspace`. */
  runId?: string;
  workspace: string;
}

export interface UndoReport extends Restoration {
  runId: string;
  root: string;
  /** Undo this to get back what was replaced. */
  undoId: string;
}

export async function undoRun(options: UndoRunOptions): Promise<UndoReport> {
  const { home } = options;
  const named = options.runId === undefined ? undefined : findRun(home, options.runId);
  const root = named?.root ?? realPath(options.workspace);
  const nothing = new CallwrightError("NOT_FOUND", `There is nothing to undo in ${root}. Name a run or a --workspace.`);
  if (!existsSync(getHistoryDirectory(home, root))) throw nothing;
  if (!existsSync(root)) throw new CallwrightError("NOT_FOUND", `The workspace ${root} is gone. Put it back first.`);

  using _lock = lockTree(home, root);
  using history = new History(getHistoryDirectory(home, root));
  const runId = named?.runId ?? history.findLatestRun();
  if (runId === undefined) throw nothing;
  const { request } = options;
  if (typeof request === "number" && !history.listRecords(runId).some((record) => record.request === request)) {
    throw new CallwrightError("NOT_FOUND", `Run ${runId} has no request ${request} that changed files.`);
  }
  // A repository stays the run's own through an undo of part of the run.
  const location = { workspace: { root, newRepositories: new Set<string>() }, home, runId: getBaseRunId(runId) };
  refreshNewRepositories(location);
  const restoration = restoreRun(history, root, runId, options);
  if (location.workspace.newRepositories.size > 0) saveRepositoryFingerprints(location);
  return { runId, root, undoId: undoOf(runId), ...restoration };
}

function findRun(home: string, given: string): { runId: string; root: string } {
  const known = [...listHistories(home).flatMap((history) => runsOf(history))];
  const isShortFor = (runId: string) =>
    given !== "" && !isUndoId(runId) && (runId.startsWith(given) || runId.endsWith(given));
  const exact = known.filter(({ runId }) => runId === given);
  const [found, another] = exact.length > 0 ? exact : known.filter(({ runId }) => isShortFor(runId));
  if (!found) throw new CallwrightError("NOT_FOUND", `No run "${given}" has changed files. See \`callwright runs\`.`);
  if (another) throw new CallwrightError("USAGE", `"${given}" fits more than one run. Give more of its id.`);
  return found;
}

function runsOf(history: History): { runId: string; root: string }[] {
  const root = history.getRoot();
  return root === undefined ? [] : history.listRuns().map((runId) => ({ runId, root }));
}

/** Whether the run changed something, and all of it has been undone. It takes no lock. */
export function isUndone(home: string, root: string, runId: string): boolean {
  using history = openStoredHistory(home, root);
  const records = history?.listRecords(runId) ?? [];
  return records.length > 0 && records.every((record) => record.isUndone);
}

function openStoredHistory(home: string, root: string): History | undefined {
  const directory = getHistoryDirectory(home, realPath(root));
  return existsSync(directory) ? new History(directory) : undefined;
}

export interface ChangedFile extends FileChange {
  /** Absent for a directory, and for a binary or large file. */
  diff?: string;
}

/** The net effect of the run's changes that have not been undone. It takes no lock. */
export async function changedFiles(home: string, root: string, runId: string): Promise<ChangedFile[]> {
  using history = openStoredHistory(home, root);
  if (!history) return [];
  const changes = getNetChanges(history.listRecords(runId).filter((record) => !record.isUndone));
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const files: ChangedFile[] = summarizeChanges(changes);
  for (const file of files.slice(0, MAX_DIFFS)) {
    const change = byPath.get(file.path);
    const [before, after] = [omitDirectory(change?.before), omitDirectory(change?.after)];
    const [oldText, newText] = [readText(history, before), readText(history, after)];
    const isText = change && (!before || oldText !== undefined) && (!after || newText !== undefined);
    if (isText) file.diff = await unifiedDiff(file.path, oldText, newText);
  }
  return files;
}

/** The net effect of the changes of one request that have not been undone, sorted by path. It takes no lock. */
export function listRequestChanges(home: string, root: string, runId: string, request: number): FileChange[] {
  using history = openStoredHistory(home, root);
  return summarizeChanges(
    history?.listRecords(runId).filter((record) => record.request === request && !record.isUndone) ?? [],
  );
}

/** The net effect of the undos and redos of `runId` after the cursor `afterId`, and the next cursor. It takes no lock. */
export function listUndoChanges(home: string, root: string, runId: string, afterId = 0) {
  using history = openStoredHistory(home, root);
  const related = history?.listRecordsWithUndos(runId) ?? [];
  const records = related.filter((record) => record.runId !== runId && record.id > afterId);
  return { lastId: records.at(-1)?.id ?? afterId, changes: summarizeChanges(records) };
}

function readText(history: History, state: State | undefined): string | undefined {
  if (state?.kind === "link") return `link to ${state.target}\n`;
  const bytes = state?.kind === "file" ? history.contents.read(state.content) : undefined;
  return bytes && decodeText(bytes)?.text;
}
