import { readFileSync, rmSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { codeOf, messageOf, ToolError } from "../../protocol/errors.ts";
import { explainWriteFailure } from "../../system/home-files.ts";
import type { Owner } from "../files/attributes.ts";
import { statsAt, withName } from "../files/disk.ts";
import { comparePaths, type FileTree, getMode, getStatSignature } from "../files/file-tree.ts";
import { fold, foldersAbove } from "../files/paths.ts";
import { captureState } from "./capture.ts";
import { MAX_ROW_BYTES } from "./contents.ts";
import type { History } from "./history.ts";
import { hasAttributes, type State } from "./state.ts";
import { readSource, type SourcedChange, writeState } from "./write-state.ts";

const SET_GROUP_ID = 0o2000;

export interface PlannedChange extends SourcedChange {
  /** The stats that `before` was captured with. The change fails if the path differs from them. */
  stats?: Stats;
  /** The record whose `after` is this change's `before`. It is extended, so that a growing log is saved only once. */
  extendsRecord?: number;
  /** Called just before the write. If it returns true, the change is neither applied nor a failure. */
  isObsolete?(): boolean;
}

export interface AppliedChange extends PlannedChange {
  recordId: number;
  /** The stats of the path right after the write. */
  writtenStats?: Stats;
  /** The write failed and left the file changed, so its record must stay. */
  isPartial?: boolean;
}

export interface ApplyResult {
  applied: AppliedChange[];
  failed: { path: string; error: unknown }[];
}

export interface ApplyOptions {
  runId: string;
  request?: number;
  /** Saves the content of each small `source`, for diffs. */
  savesSources?: boolean;
  /** After a failed write, deletes nothing, since a deleted file may have been moved to that path. */
  isDeletionConditional?: boolean;
}

/**
 * The only path by which a workspace changes: records `changes` with the contents that they replace, then writes them.
 * A record whose write a crash prevented is harmless to undo.
 */
export function applyChanges(
  history: History,
  tree: FileTree,
  changes: PlannedChange[],
  options: ApplyOptions,
): ApplyResult {
  const result: ApplyResult = { applied: [], failed: [] };
  const planned = addOwners(tree, addParentDirectories(tree, changes).sort(comparePaths));
  const recorded = history.transaction(() => {
    history.addRun(tree.root, options.runId);
    return planned.flatMap((change) => {
      try {
        return recordChange(history, tree, change, options);
      } catch (error) {
        if (codeOf(error) === "ERR_SQLITE_ERROR") throw error;
        result.failed.push({ path: change.path, error });
        return [];
      }
    });
  });
  if (recorded.some(({ before }) => before?.kind === "file")) history.flush();

  const { obstructions, writes, deletions } = orderChanges(recorded);
  const applyEach = (batch: AppliedChange[], refusal?: Error) => {
    for (const change of batch) {
      try {
        if (refusal) throw refusal;
        if (change.isObsolete?.()) history.deleteRecord(change.recordId);
        else result.applied.push(writeChange(history, tree, change));
      } catch (error) {
        if (!change.isPartial) history.deleteRecord(change.recordId);
        result.failed.push({ path: change.path, error });
      }
    }
  };
  applyEach([...obstructions, ...writes]);
  const isDeletionUnsafe = options.isDeletionConditional && result.failed.length > 0;
  applyEach(deletions, isDeletionUnsafe ? new ToolError("SKIPPED", "another change failed") : undefined);
  return result;
}

/** Why a change failed, as a clause that names no absolute path. */
export function describeFailure(error: unknown): string {
  const code = codeOf(error);
  if (code === "SKIPPED") return messageOf(error);
  if (code === "ENOTEMPTY") return "other files are in it";
  if (codeOf(explainWriteFailure(error, "")) === "DISK_FULL") return "the disk is full";
  if (code === "EACCES" || code === "EPERM") return "the system denies permission";
  if (code === "ENOTDIR" || code === "ELOOP") return "a directory above it is now a link or a file";
  if (code === "CONFLICT") return "another program changed it just now";
  return `it could not be changed (${code ?? messageOf(error)})`;
}

function addParentDirectories(tree: FileTree, changes: PlannedChange[]): PlannedChange[] {
  const paths = new Set(changes.map(({ path }) => path));
  const parents = new Set(changes.flatMap(({ path, before, after }) => (after && !before ? foldersAbove(path) : [])));
  const missing = [...parents.difference(paths)].filter((path) => !statsAt(tree.root, path));
  const directories = missing.map((path): PlannedChange => {
    const inherited = (findNearestDirectory(tree, path)?.mode ?? 0) & SET_GROUP_ID;
    return { path, after: { kind: "directory", mode: (0o777 & ~process.umask()) | inherited } };
  });
  return [...directories, ...changes];
}

function findNearestDirectory(tree: FileTree, path: string): Stats | undefined {
  const parent = posix.dirname(path);
  const stats = statsAt(tree.root, parent);
  return stats?.isDirectory() || parent === "." ? stats : findNearestDirectory(tree, parent);
}

/** A path keeps its owner, and a new one gets its directory's, so that a run under sudo leaves the user's own files. */
function addOwners(tree: FileTree, changes: PlannedChange[]): PlannedChange[] {
  const directoryOwners = new Map<string, Owner | undefined>();
  const toOwner = (stats?: Stats): Owner | undefined => stats && [stats.uid, stats.gid];
  return changes.map((change) => {
    const { path, after, stats } = change;
    if (!after || after.kind === "other" || after.owner) return change;
    const getDirectoryOwner = () => toOwner(findNearestDirectory(tree, path));
    const owner = toOwner(stats) ?? directoryOwners.getOrInsertComputed(posix.dirname(path), getDirectoryOwner);
    return { ...change, after: { ...after, owner } };
  });
}

function recordChange(history: History, tree: FileTree, change: PlannedChange, options: ApplyOptions): AppliedChange {
  const { path, before, after, stats, source } = change;
  const { contents } = history;
  const isExtension = change.extendsRecord && after && history.hasRecord(change.extendsRecord, options.runId);
  if (before?.kind === "file" && stats && !isExtension && !contents.has(before.content)) {
    if (stats.size > MAX_ROW_BYTES) contents.listLargeFile(before.content);
    else tree.read(path, stats, ({ descriptor }) => contents.saveBytes(readFileSync(descriptor)));
  }
  if (options.savesSources && source && after?.kind === "file") {
    readSource(source, ({ descriptor, stats }) => {
      if (stats.size <= MAX_ROW_BYTES) contents.saveBytes(readFileSync(descriptor));
    });
  }
  const recordId = history.insertRecord(options.runId, { ...change, request: options.request });
  return { ...change, recordId, extendsRecord: isExtension ? change.extendsRecord : undefined };
}

/** Deletions come last, so that a crash during a move loses neither copy, unless they are in the way of a write. */
function orderChanges(sorted: AppliedChange[]) {
  const writes = sorted.filter(({ after }) => after);
  const writtenPaths = new Set(
    writes.filter(({ after, before }) => after?.kind !== before?.kind).map(({ path }) => fold(path)),
  );
  const isObstruction = ({ path }: AppliedChange) =>
    [...foldersAbove(path), path].some((ancestor) => writtenPaths.has(fold(ancestor)));
  const removals = sorted.filter(({ after }) => !after).reverse();
  const { true: obstructions = [], false: deletions = [] } = Object.groupBy(
    removals,
    (change) => `${isObstruction(change)}`,
  );
  return { obstructions, writes, deletions };
}

function writeChange(history: History, tree: FileTree, change: AppliedChange): AppliedChange {
  const { path, before, stats, extendsRecord, recordId } = change;
  const current = statsAt(tree.root, path);
  const isUnchanged = stats?.isDirectory()
    ? current?.ino === stats.ino
    : getStatSignature(current) === getStatSignature(stats);
  if (!isUnchanged) throw createConflict(path);

  const needsSaving = before?.kind === "file" && current && current.size > MAX_ROW_BYTES && !extendsRecord;
  const link = needsSaving ? saveLargeFile(history, tree, change, current, before.content) : undefined;
  if (before?.kind === "file" && !extendsRecord && !history.contents.has(before.content)) throw createConflict(path);
  try {
    writeState(tree, change, history.contents);
  } catch (error) {
    // The file stays in the workspace, where it may change, so the history must not share its inode.
    if (link) rmSync(link);
    if (change.inPlace && before?.kind === "file" && history.contents.has(before.content)) {
      revertInPlaceWrite(history, tree, change, stats);
    }
    throw error;
  }

  const writtenStats = change.after && tree.getStats(path);
  const after = withActualAttributes(change.after, writtenStats);
  if (after !== change.after || extendsRecord) history.updateRecord(extendsRecord ?? recordId, { path, after });
  if (extendsRecord) history.deleteRecord(recordId);
  return { ...change, after, writtenStats, recordId: extendsRecord ?? recordId };
}

/** A write in place can fail midway. If the old content cannot be written back, a record lets undo restore it. */
function revertInPlaceWrite(history: History, tree: FileTree, change: AppliedChange, stats: Stats | undefined): void {
  const { path, before, recordId } = change;
  if (getStatSignature(statsAt(tree.root, path)) === getStatSignature(stats)) return;
  try {
    writeState(tree, { path, after: before, inPlace: true }, history.contents);
  } catch {
    history.updateRecord(recordId, { path, after: captureState(tree, path, tree.getStats(path)) });
    change.isPartial = true;
  }
}

function createConflict(path: string): ToolError {
  return new ToolError("CONFLICT", `${path} has just changed. Read it, then try again.`);
}

function saveLargeFile(history: History, tree: FileTree, change: PlannedChange, stats: Stats, content: string) {
  const isMovable = stats.nlink === 1 && !change.inPlace && (stats.mode & 0o400) !== 0;
  return withName(tree.root, change.path, (name) =>
    tree.read(change.path, stats, (file) =>
      history.contents.saveLargeFile(file, content, isMovable ? name : undefined),
    ),
  );
}

/** FAT and WSL's Windows drives choose modes and owners themselves, which undo must not take for a user's change. */
function withActualAttributes(after: State | undefined, stats: Stats | undefined): State | undefined {
  if (!hasAttributes(after) || !stats) return after;
  const [mode, owner] = [getMode(stats), [stats.uid, stats.gid] satisfies Owner];
  return mode === after.mode && String(owner) === String(after.owner) ? after : { ...after, mode, owner };
}
