import { rmSync } from "node:fs";
import { listHistories } from "./history.ts";
import { tryKeepWritersOut } from "./tree-lock.ts";

/** Forgets a run, with every copy of a file that no other run needs. */
export function removeUndo(home: string, runId: string): void {
  for (const history of listHistories(home)) {
    const root = history.getRoot();
    if (!root || !history.listRuns().includes(runId)) continue;
    history.transaction(() => history.deleteRun(runId));
    history.sweep();
    // A run that is writing there has the database open.
    using lock = tryKeepWritersOut(home, root);
    if (!lock || history.listRuns().length > 0) continue;
    history[Symbol.dispose]();
    rmSync(history.directory, { recursive: true, force: true });
  }
}
