import type { Stats } from "node:fs";
import { posix } from "node:path";
import { codeOf } from "../../protocol/errors.ts";
import { comparePaths, FileTree } from "../files/file-tree.ts";
import { captureState, createStatsReader } from "./capture.ts";
import { type ChangeRecord, type History, isUndoId, undoOf } from "./history.ts";
import { applyChanges, describeFailure, type PlannedChange } from "./recorder.ts";
import { findGitDirectory, listGitFiles, VOLATILE_GIT_FILES } from "./repositories.ts";
import { type Change, hasAttributes, isSame, isUnmodified, type State } from "./state.ts";

/** A path that an undo did not restore. */
export interface Left {
  path: string;
  why: string;
  /** The option `all` would restore it. */
  forceable?: true;
  /** Reading or writing it failed, and another attempt may succeed. */
  retryable?: true;
  /** It is a directory of the run's that holds other files, so nothing is missing. */
  isOccupied?: true;
}

export interface Restoration {
  /** From what was there to what is there now. */
  restored: Change[];
  left: Left[];
  /** The number of the request that `options.request` selected. */
  request?: number;
}

export interface RestoreOptions {
  /** Also restore what changed after the run. */
  all?: boolean;
  /** Undo only the request with this 1-based number, or the latest one that has a change left to undo. */
  request?: number | "last";
  /** Only say what would be done. */
  dryRun?: boolean;
}

interface PathPlan {
  path: string;
  change?: PlannedChange;
  /** The records that are reversed once `change` is applied. */
  reversed: ChangeRecord[];
  left?: Left;
}

/** Reverses the changes of `runId`. What that replaces is saved, as one operation of the run `undoOf(runId)`. */
export function restoreRun(history: History, root: string, runId: string, options: RestoreOptions): Restoration {
  const related = history.listRecordsWithUndos(runId);
  const pending = related.filter((record) => record.runId === runId && !record.isUndone);
  const requested = options.request ?? (isUndoId(runId) ? "last" : undefined);
  const request = requested === "last" ? pending.at(-1)?.request : requested;
  const selected = pending.filter((record) => requested === undefined || record.request === request);

  using tree = new FileTree(root);
  const chains = Map.groupBy(selected.toSorted(comparePaths), ({ path }) => path);
  const getStats = createStatsReader(tree, chains.keys());
  const pathPlans = [...chains].map(([path, chain]): PathPlan => {
    try {
      return planPath(history, tree, path, getStats(path), chain, options.all || isVolatileGitFile(path));
    } catch (error) {
      return { path, reversed: [], left: { path, why: describeFailure(error), retryable: true } };
    }
  });
  const plans = options.all ? pathPlans : skipModifiedRepositories(root, pathPlans, selected, related);
  const changes = plans.flatMap(({ change }) => change ?? []);
  const left = plans.flatMap(({ left }) => left ?? []);
  const selection = options.request === undefined ? {} : { request };
  if (options.dryRun) return { restored: changes, left, ...selection };

  const operation = (related.findLast((record) => record.runId === undoOf(runId))?.request ?? 0) + 1;
  const { applied, failed } = applyChanges(history, tree, changes, { runId: undoOf(runId), request: operation });
  for (const { path, error } of failed) {
    const cause = codeOf(error) === "ENOTEMPTY" && !chains.get(path)?.[0]?.before ? "isOccupied" : "retryable";
    left.push({ path, why: describeFailure(error), [cause]: true });
  }

  // While another attempt could do more, this stays the latest run, so that repeating an undo cannot reach an earlier one.
  const isComplete = !left.some(({ forceable, retryable }) => forceable || retryable);
  const undoRecordIds = new Map(applied.map(({ path, recordId }) => [path, recordId]));
  history.transaction(() => {
    for (const { path, change, reversed } of plans) {
      const isReversed = !change || undoRecordIds.has(path);
      const records = isComplete ? chains.get(path) : isReversed ? reversed : [];
      for (const { id } of records ?? []) history.markReversed(id, undoRecordIds.get(path));
    }
  });
  return { restored: applied.map(({ path, before, after }) => ({ path, before, after })), left, ...selection };
}

function planPath(
  history: History,
  tree: FileTree,
  path: string,
  stats: Stats | undefined,
  chain: ChangeRecord[],
  isForced: boolean,
): PathPlan {
  const current = captureState(tree, path, stats);
  const original = chain[0]?.before;
  const { target, reversed, why } =
    isForced || isSame(current, original) ? { target: original, reversed: chain } : rewindChain(current, chain);
  const left: Left | undefined = why ? { path, why, forceable: true } : undefined;
  if (isSame(current, target)) return { path, reversed, left };
  if (target?.kind === "other" || (target?.kind === "file" && !history.contents.has(target.content))) {
    return { path, reversed: [], left: { path, why: "its earlier content was not saved" } };
  }
  const inPlace = current?.kind === "file" && target?.kind === "file" && reversed.some(({ inPlace }) => inPlace);
  const after = current ? mergeAttributes(target, current, chain) : target;
  return { path, reversed, left, change: { path, before: current, after, stats, inPlace: inPlace || undefined } };
}

/** Steps back through the records of one path, until one whose result somebody else has modified. */
function rewindChain(current: State | undefined, chain: ChangeRecord[]) {
  const reversed: ChangeRecord[] = [];
  let target = current;
  let why: string | undefined;
  for (const record of chain.toReversed()) {
    const { before, after, isUncertain } = record;
    if (isUnmodified(target, after)) {
      // Restoring a deleted file is harmless, whoever deleted it.
      if (isUncertain && after) why = "it changed while a server ran or after a crash, perhaps by your hand";
      else target = before;
    } else if (!isUnmodified(target, before)) {
      why = target === current ? "it changed after the run" : "it was edited during the run, and that version is kept";
    }
    if (why) break;
    reversed.push(record);
  }
  return { target, reversed, why } as { target?: State; reversed: ChangeRecord[]; why?: string };
}

/** Keeps extended attributes that were added after the run. The modification time is new, so that builds notice. */
function mergeAttributes(target: State | undefined, current: State, chain: ChangeRecord[]): State | undefined {
  if (!hasAttributes(target)) return target;
  const written = chain.at(-1)?.after;
  const currentXattrs = hasAttributes(current) && current.kind === target.kind ? current.xattrs : undefined;
  const isAdded = (name: string) =>
    !target.xattrs || (name.startsWith("user.") && !(hasAttributes(written) && written.xattrs?.[name] !== undefined));
  const added = Object.entries(currentXattrs ?? {}).filter(([name]) => isAdded(name));
  const xattrs = (target.xattrs ?? currentXattrs) && { ...Object.fromEntries(added), ...target.xattrs };
  return { ...target, xattrs, mtimeMs: undefined };
}

function isVolatileGitFile(path: string): boolean {
  return findGitDirectory(path) === posix.dirname(path) && VOLATILE_GIT_FILES.includes(posix.basename(path));
}

/** A repository is restored completely or not at all: a later commit depends on the objects and refs of the run. */
function skipModifiedRepositories(root: string, plans: PathPlan[], selected: ChangeRecord[], related: ChangeRecord[]) {
  const recordedPaths = new Set(related.map(({ path }) => path));
  const startedAtMs = selected[0]?.at ?? 0;
  const isForeign = ([path, stats]: [string, Stats]) => stats.ctimeMs > startedAtMs && !recordedPaths.has(path);
  const hasForeignFiles = (git: string) => {
    try {
      return listGitFiles(root, git, VOLATILE_GIT_FILES).some(isForeign);
    } catch (error) {
      return codeOf(error) !== "ENOENT" && codeOf(error) !== "ENOTDIR";
    }
  };
  return [...Map.groupBy(plans, ({ path }) => findGitDirectory(path))].flatMap(([git, group]): PathPlan[] => {
    const changesRepository = git && group.some(({ change }) => change);
    if (!changesRepository || !(group.some(({ left }) => left?.forceable) || hasForeignFiles(git))) return group;
    return [
      { path: git, reversed: [], left: { path: git, why: "the repository changed after the run", forceable: true } },
    ];
  });
}
