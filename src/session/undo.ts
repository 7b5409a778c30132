import { CallwrightError } from "../protocol/errors.ts";
import type { WorkspaceEvent } from "../protocol/events.ts";
import { countFileChanges, summarizeFileChanges, type UndoOperation } from "../protocol/summary.ts";
import { undoOf } from "../sandbox/undo/history.ts";
import { listUndoChanges, type UndoReport, undoRun } from "../sandbox/undo/runs.ts";
import type { Store } from "../store/store.ts";

type UndoEvent = Extract<WorkspaceEvent, { type: "undo.applied" }>;

const MAX_LISTED_SKIPS = 20;

export interface UndoTarget extends Pick<UndoOperation, "reverses" | "request" | "all"> {
  home: string;
  workspace: string;
  runId: string;
}

/** Returns the net effect of the run's undos and redos after `cursor`, or nothing if there were none. */
export function readUndoEvent(home: string, root: string, runId: string, cursor: number): UndoEvent | undefined {
  const { lastId, changes } = listUndoChanges(home, root, runId, cursor);
  return lastId === cursor ? undefined : { type: "undo.applied", cursor: lastId, files: summarizeFileChanges(changes) };
}

export async function restoreFiles({ reverses, runId, ...options }: UndoTarget, dryRun: boolean): Promise<UndoReport> {
  if (reverses !== undefined && reverses.replaceAll(undoOf(""), "") !== runId)
    throw new CallwrightError("USAGE", `${JSON.stringify(reverses)} is not the id of an undo of run ${runId}.`);
  return await undoRun({ ...options, runId: reverses ?? runId, dryRun });
}

/** Whether the run's latest operation overwrote the files that the undo before it had skipped. */
export function isUndoInTwoSteps(store: Store, runId: string): boolean {
  const undos = store.runs.events(runId).filter((event) => event.type === "undo.applied");
  const [first, second] = undos
    .slice(-2)
    .map(({ files, operation }) => (countFileChanges(files) && !operation?.reverses ? operation : undefined));
  return Boolean(first?.isForceable && second?.all && first.request === second.request);
}

/** Restores the files and logs the operation in the run, from where the model and the user's views read it. Throws BUSY while the run is live. */
export async function undoAndLog(store: Store, target: UndoTarget) {
  const { home, workspace, runId, reverses, request, all } = target;
  using _lock = store.runs.acquireLock(runId);
  const cursor = store.runs.events(runId).findLast((event) => event.type === "undo.applied")?.cursor ?? 0;
  const external = readUndoEvent(home, workspace, runId, cursor);
  const report = await restoreFiles(target, false);
  const { undoId, left } = report;
  const operation: UndoOperation = {
    reverses,
    request,
    all,
    undoId,
    skipped: left.slice(0, MAX_LISTED_SKIPS).map(({ path, why }) => ({ path, reason: why })),
    skippedCount: left.length,
    isForceable: left.some(({ forceable }) => forceable),
  };
  const { lastId, changes } = listUndoChanges(home, workspace, runId, external?.cursor ?? cursor);
  const event: UndoEvent = { type: "undo.applied", cursor: lastId, files: summarizeFileChanges(changes), operation };
  return { report, events: store.runs.appendEvents(runId, external ? [external, event] : [event]) };
}
