import type { RunLog } from "../protocol/journal.ts";
import type { RunState } from "../protocol/run-state.ts";
import type { FileChanges, RequestSummary, ToolCallCounts } from "../protocol/summary.ts";

/** Logs what happens in an agent's workspace beside its calls' results. */
export interface RequestMonitor {
  /** The tools whose effects `endRequest` and the `command.updated` events account for. */
  readonly trackedTools: ReadonlySet<string>;
  /** Called before a new request is logged, or before the current one is resumed. */
  beginRequest(run: RunLog, isResuming: boolean): Promise<void>;
  /** Called before each `run.stopped`. Returns the request's file changes, unless they cannot be read. */
  endRequest(run: RunLog): Promise<FileChanges | undefined>;
  /** Called once the run's lock has been released, also when the request could not begin or be logged. */
  releaseLog(): void;
}

export function summarizeRequest(
  { task, commands }: RunState,
  files: FileChanges | undefined,
  trackedTools?: ReadonlySet<string>,
): RequestSummary {
  const countsByTool = new Map<string, ToolCallCounts>();
  for (const { call, effect, approval, outcome } of task.calls) {
    // A denied call never started, so only its approval request shows that it was not a read.
    const canHaveEffect = effect ? effect !== "read" : approval !== undefined;
    // A command that was interrupted by a crash has no `command.updated` event.
    const isTracked = trackedTools?.has(call.name) && (outcome?.ok || outcome?.error.code !== "OUTCOME_UNKNOWN");
    if (!outcome || !canHaveEffect || isTracked) continue;
    const counts = countsByTool.getOrInsert(call.name, { tool: call.name, succeeded: 0, failed: 0 });
    counts[outcome.ok ? "succeeded" : "failed"]++;
  }
  return {
    request: task.number,
    ...(files && { files }),
    commands: [...commands.values()].filter(({ id, status }) => status === "running" || task.commandIds.has(id)),
    calls: [...countsByTool.values()],
    warnings: [...task.warnings],
  };
}
