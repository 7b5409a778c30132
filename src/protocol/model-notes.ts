// What the model is told of events that no tool result shows.
import type { StopReason } from "./events.ts";
import type { CommandStatus, FileChanges } from "./summary.ts";
import { formatCommand, formatFileChanges } from "./summary-text.ts";

const UNFINISHED_REASONS: Record<Exclude<StopReason, "answered">, string> = {
  cancelled: "The user cancelled this request before it was finished.",
  failed: "This request failed before it was finished.",
  limit: "This request was stopped at a limit before it was finished.",
  waiting: "The user sent the next message while this request waited for their reply.",
};

/** `stopReason` is absent when the process ended without logging a stop. */
export function formatUnfinishedReason(stopReason: StopReason | undefined): string {
  return stopReason && stopReason !== "answered"
    ? UNFINISHED_REASONS[stopReason]
    : "This request was interrupted before it was finished.";
}

export function formatClosingNote(stopReason: StopReason | undefined): string {
  return `[${formatUnfinishedReason(stopReason)} I will not continue it unless the user asks again.]`;
}

export function formatUndoNote(files: FileChanges): string {
  return `[The user ran undo or redo, so earlier results about these files are out of date. Do not repeat the undone work unless asked. Its effect: ${formatFileChanges(files).join("; ")}.]`;
}

export function formatCommandNote(status: CommandStatus): string {
  return `[The earlier command ${formatCommand(status).text}.]`;
}
