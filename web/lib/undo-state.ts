import type { UndoOperation } from "../../src/protocol/summary.ts";

/** What a run's `undo.applied` events say can still be undone or reversed. */
export class UndoState {
  /** The latest undo or redo that restored or skipped a path, unless another process has made one since. */
  latest: (UndoOperation & { restoredCount: number }) | undefined;
  /** The `undoId` of the latest operation that overwrote the user's files, while it can still be reversed. */
  overwriteUndoId: string | undefined;
  readonly undoneRequests = new Set<number>();

  /** `operation` is absent for an undo by another process. `requestCount` is the number of requests so far. */
  apply(operation: UndoOperation | undefined, restoredCount: number, requestCount: number): void {
    if (!operation || operation.reverses) this.undoneRequests.clear();
    else if (!operation.skippedCount) {
      const { request } = operation;
      for (let number = request ?? 1; number <= (request ?? requestCount); number++) this.undoneRequests.add(number);
    }
    if (operation && !restoredCount && !operation.skippedCount && !this.latest?.skippedCount) return;
    this.latest = operation && { ...operation, restoredCount };
    if (!operation || !restoredCount) return;
    // Only the latest operation under an `undoId` can be reversed.
    if (operation.all) this.overwriteUndoId = operation.undoId;
    else if ([operation.undoId, operation.reverses].includes(this.overwriteUndoId)) this.overwriteUndoId = undefined;
  }
}
