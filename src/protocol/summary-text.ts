// The wording of a request's summary, shared by the terminal, the app and the notes that the model reads.
import type { Stop } from "./events.ts";
import { printableLine } from "./printable.ts";
import type { CommandStatus, FileChanges, PathList, ToolCallCounts, UndoOperation } from "./summary.ts";

const MAX_PATH_LENGTH = 200;

/** One printable line. */
export interface SummaryLine {
  text: string;
  isWarning?: boolean;
}

function formatPaths({ count, paths }: PathList): string {
  const formatPath = (path: string) =>
    printableLine(/^[\p{L}\p{N}_./@+-]+$/u.test(path) ? path : JSON.stringify(path), MAX_PATH_LENGTH);
  const omitted = count > paths.length ? ` and ${(count - paths.length).toLocaleString("en")} more` : "";
  return paths.map(formatPath).join(", ") + omitted;
}

/** Returns one line for each kind of change that occurred. */
export function formatFileChanges({ created, changed, deleted }: FileChanges): string[] {
  return Object.entries({ Created: created, Changed: changed, Deleted: deleted })
    .filter(([, { count }]) => count > 0)
    .map(([label, list]) => `${label}: ${formatPaths(list)}`);
}

export function formatCommandOutcome({ status, exitCode, cause, isBackground }: CommandStatus): string {
  if (status === "running") return "is still running";
  if (status === "unknown") return "was still running, and its outcome is unknown";
  if (status === "stopped") return cause ? `was stopped (${cause})` : "was still running and has been stopped";
  return `${exitCode === 0 ? "ended" : "failed"}${isBackground ? " in the background" : ""} with exit code ${exitCode}`;
}

export function formatCommand(status: CommandStatus): SummaryLine {
  return {
    text: `${status.isCheck ? "The check " : ""}\`${printableLine(status.command)}\` ${formatCommandOutcome(status)}`,
    isWarning: status.exitCode !== 0,
  };
}

function formatCallCounts({ tool, succeeded, failed }: ToolCallCounts): SummaryLine {
  const counts = [succeeded && `${succeeded} succeeded`, failed && `${failed} did not succeed`].filter(Boolean);
  return { text: `Calls of ${printableLine(tool)}: ${counts.join(", ")}`, isWarning: failed > 0 };
}

/** Returns no lines for a stop without a summary, such as one in a log of format 1. */
export function formatSummary({ summary, claims }: Stop): SummaryLine[] {
  if (!summary) return [];
  const { files, commands, calls, warnings } = summary;
  const changes = files ? formatFileChanges(files) : [];
  // Another tool, such as an MCP server's, may have written files that the undo history does not record.
  if (files && !changes.length)
    changes.push(`No files were created, changed or deleted${calls.length ? " by the file tools or commands" : ""}`);
  if (!files && !calls.length) changes.push("No tool was called that can change anything");
  const hasUnlistedCheck = claims === "verified" && !commands.some(({ isCheck }) => isCheck);
  return [
    ...changes.map((text) => ({ text })),
    ...commands.map(formatCommand),
    ...calls.map(formatCallCounts),
    ...(hasUnlistedCheck ? [{ text: "The check passed" }] : []),
    ...warnings.map((warning) => ({ text: printableLine(warning), isWarning: true })),
  ];
}

/** `operation` is absent for an undo that another process made. */
export function formatUndoTitle(operation?: UndoOperation): string {
  if (!operation) return "Files were restored by an undo";
  const { reverses, request, skippedCount } = operation;
  const subject = reverses ? "an earlier undo or redo" : request ? `request ${request}` : "the whole run";
  return skippedCount ? `Could not undo all of ${subject}` : `Undid ${subject}`;
}
