import { posix } from "node:path";
import { statsAt } from "../files/disk.ts";
import { FileTree, getStatSignature } from "../files/file-tree.ts";
import { isRecent } from "../files/tree-scanner.ts";
import { type AppliedChange, describeFailure } from "../undo/recorder.ts";
import type { Undo } from "../undo/undo.ts";
import { ChangePlanner } from "./change-planner.ts";
import { getIdentity, getStagedSignature, type Layer } from "./layer.ts";
import { type Plan, type Rejection, rejectDependentChanges } from "./plan.ts";

/** The new contents of a commit with more changes than this are not saved, so the app shows no diffs for them. */
const MAX_CHANGES_WITH_DIFFS = 500;

export interface CommitResult {
  applied: AppliedChange[];
  rejections: Rejection[];
}

/** Applies what commands changed in `layer` to the workspace. `isFinal` means that none of their processes is left. */
export function commitLayer(layer: Layer, undo: Undo, isFinal: boolean): CommitResult {
  undo.checkNewRepositories();
  using staged = new FileTree(layer.stagedRoot);
  using target = new FileTree(layer.workspace.root);
  const plan = rejectDependentChanges(
    new ChangePlanner({ layer, staged, target, isFinal }).createPlan(),
    layer.workspace,
  );
  // Removing an entry that the workspace lacks leaves no whiteout, so applying it afterwards would show it again.
  const removedPaths = new Set<string>();
  const isRemovedFromLayer = (path: string) => {
    const isRemoved = getIdentity(statsAt(staged.root, path)) !== getIdentity(plan.examined.get(path)?.stats);
    if (isRemoved || removedPaths.has(posix.dirname(path))) removedPaths.add(path);
    return removedPaths.has(path);
  };
  const changes = plan.changes.map((change) => {
    if (!isFinal && !change.before && layer.kind === "overlay")
      return { ...change, isObsolete: () => isRemovedFromLayer(change.path) };
    const record = layer.baselines.get(change.path)?.record;
    return record && record.request === undo.request ? { ...change, extendsRecord: record.id } : change;
  });
  const savesSources =
    changes.length <= MAX_CHANGES_WITH_DIFFS && (isFinal || !changes.some((change) => change.extendsRecord));
  const { applied, failed } =
    changes.length > 0 ? undo.applyCommandChanges(target, changes, savesSources) : { applied: [], failed: [] };
  const rejections = plan.rejections.concat(
    failed.map(({ path, error }) => ({ path, reason: `failed: ${describeFailure(error)}`, isWrite: true })),
  );
  for (const path of removedPaths) plan.examined.delete(path);
  if (!isFinal || layer.kind === "copy") updateBaselines(layer, target, plan, applied, isFinal ? undefined : undo);
  return { applied, rejections };
}

/** `liveUndo` is given while jobs run, whose next changes extend these records. */
function updateBaselines(layer: Layer, target: FileTree, plan: Plan, applied: AppliedChange[], liveUndo?: Undo): void {
  const appliedByPath = new Map(applied.map((change) => [change.path, change]));
  for (const [path, { stats, state }] of plan.examined) {
    const previous = layer.baselines.get(path);
    const change = appliedByPath.get(path);
    const id = change?.recordId;
    const current = change ? change.writtenStats : target.getStats(path);
    // A path that only the workspace changed keeps its old signature, so that it is still copied into the view.
    const isStale =
      id === undefined && previous && previous.state && previous.workspaceSignature !== getStatSignature(current);
    const record = id === undefined ? previous?.record : { id, request: liveUndo?.request };
    layer.baselines.set(path, {
      stagedSignature: liveUndo && stats && isRecent(stats) ? undefined : getStagedSignature(stats),
      stagedIdentity: getIdentity(stats),
      workspaceSignature: isStale ? previous.workspaceSignature : getStatSignature(current),
      owner: previous?.stagedIdentity === getIdentity(stats) ? previous?.owner : undefined,
      state,
      record: liveUndo && state ? record : undefined,
      isContested: previous?.isContested,
    });
  }
}
