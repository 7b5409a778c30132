import type { LoggedEvent, ProposedCall, Stop } from "../protocol/events.ts";
import { printableLine } from "../protocol/printable.ts";
import type { RunState } from "../protocol/run-state.ts";
import { countFileChanges } from "../protocol/summary.ts";
import {
  formatCommand,
  formatFileChanges,
  formatSummary,
  formatUndoTitle,
  type SummaryLine,
} from "../protocol/summary-text.ts";

function callText({ name, arguments: args }: ProposedCall): string {
  const values = Object.values(args).map((value) =>
    printableLine(typeof value === "string" ? value : JSON.stringify(value), 60),
  );
  return `${printableLine(name)}(${values.slice(0, 2).join(", ")}${values.length > 2 ? ", …" : ""})`;
}

export function repairsText({ repairs }: ProposedCall): string {
  return repairs.length ? `repaired: ${[...new Set(repairs.map(({ kind }) => kind))].join(", ")}` : "";
}

function markLine({ text, isWarning }: SummaryLine): string {
  return `${isWarning ? "!" : "="} ${text}`;
}

function describeStop(stop: Stop): string {
  const { why, claims, reason, summary } = stop;
  const hasEffects =
    summary &&
    (summary.commands.length || summary.warnings.length || (summary.files && countFileChanges(summary.files)));
  return [
    ...(why !== "waiting" || hasEffects ? formatSummary(stop).map(markLine) : []),
    claims === "unverified" && "! Unverified: the answer reports or promises something that the log does not show.",
    why !== "answered" && `Stopped (${why})${reason ? `: ${printableLine(reason)}` : "."}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** Printable lines on what the host did, or nothing for an event that needs none. `state` has folded the event. */
export function describeEvent(event: LoggedEvent, state: RunState): string | undefined {
  switch (event.type) {
    case "turn.attempted": {
      const [problem] = event.attempt.problems;
      return problem && `! reply refused (${problem.code}): ${printableLine(problem.message, 160)}`;
    }
    case "aid.said":
      return event.quiet ? undefined : `! ${event.aid}: ${printableLine(event.text, 160)}`;
    case "call.settled": {
      const { call, commandId = "" } = state.calls.get(event.callId) ?? {};
      if (!call) return undefined;
      const successMark = state.commands.get(commandId)?.status === "running" ? "…" : "✓";
      const { outcome } = event;
      const result = outcome.ok ? outcome.content : `${outcome.error.code}: ${outcome.detail ?? outcome.error.message}`;
      const notes = [`${Math.round(event.durationMs)} ms`, repairsText(call)].filter(Boolean).join("; ");
      return `${outcome.ok ? successMark : "✗"} ${callText(call)} → ${printableLine(result.trim(), outcome.ok ? 80 : 240)} (${notes})`;
    }
    case "context.compacted":
      return `· context compacted: ${event.shrunk.length} results shrunk, ${event.dropped.length} messages ${event.summary ? "summarized" : "dropped"}`;
    // During a request, its summary reports these two.
    case "command.updated":
      return state.stop && markLine(formatCommand(event.command));
    case "sandbox.warned":
      return state.stop && `! ${printableLine(event.text)}`;
    case "undo.applied": {
      const { files, operation } = event;
      const changes = formatFileChanges(files);
      if (!operation && !changes.length) return undefined;
      const { skipped = [], skippedCount = 0 } = operation ?? {};
      const omittedCount = skippedCount - skipped.length;
      return [
        `= ${formatUndoTitle(operation)}. ${changes.join("; ") || "No files were restored."}`,
        ...skipped.map(({ path, reason }) => `! Not restored: ${printableLine(`${path}: ${reason}`)}`),
        ...(omittedCount ? [`! ${omittedCount} more paths were not restored`] : []),
      ].join("\n");
    }
    case "run.stopped":
      return state.stop && describeStop(state.stop);
    default:
      return undefined;
  }
}
