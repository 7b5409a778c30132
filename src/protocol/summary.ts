const MAX_LISTED_PATHS = 20;

export interface PathList {
  count: number;
  /** At most 20 of them, those nearest the workspace's root first. */
  paths: string[];
}

export interface FileChanges {
  created: PathList;
  changed: PathList;
  deleted: PathList;
}

/** The latest known state of one command line. */
export interface CommandStatus {
  id: string;
  /** The start of the command line, with secrets redacted. */
  command: string;
  /** `unknown`: the process that ran the command did not log its end. */
  status: "running" | "exited" | "stopped" | "unknown";
  exitCode?: number;
  /** With `stopped`: the limit or sandbox restart that ended it. Absent when it was stopped on request. */
  cause?: string;
  /** Whether it outlived the call that started it. */
  isBackground?: boolean;
  /** Whether it is the user's check command. */
  isCheck?: boolean;
}

export interface ToolCallCounts {
  tool: string;
  succeeded: number;
  failed: number;
}

/** What the log shows of one request, independently of the model's answer. */
export interface RequestSummary {
  /** The 1-based number of the request within its run. */
  request: number;
  /** Absent for an agent without a workspace. */
  files?: FileChanges;
  commands: CommandStatus[];
  /** Calls whose effect is not `read`, except those that `files` and `commands` account for. */
  calls: ToolCallCounts[];
  warnings: string[];
}

/** An undo or redo that was requested from within the conversation. */
export interface UndoOperation {
  /** The `undoId` of the operation that this one reverses. Absent when it reverses the run's own changes. */
  reverses?: string;
  request?: number;
  /** Whether it also overwrote files that had changed since. */
  all?: boolean;
  /** The id to undo in order to reverse this operation. */
  undoId: string;
  /** The first of the `skippedCount` paths that were not restored. */
  skipped: { path: string; reason: string }[];
  skippedCount: number;
  /** Whether `all` would restore any of them. */
  isForceable: boolean;
}

export function summarizeFileChanges(
  changes: readonly { path: string; kind: "added" | "modified" | "deleted" }[],
): FileChanges {
  const byKind = Object.groupBy(changes, ({ kind }) => kind);
  const listPaths = (group: typeof changes = []): PathList => ({
    count: group.length,
    paths: group
      .map(({ path }) => ({ path, depth: path.split("/").length }))
      .sort((a, b) => a.depth - b.depth)
      .slice(0, MAX_LISTED_PATHS)
      .map(({ path }) => path),
  });
  return { created: listPaths(byKind.added), changed: listPaths(byKind.modified), deleted: listPaths(byKind.deleted) };
}

export function countFileChanges({ created, changed, deleted }: FileChanges): number {
  return created.count + changed.count + deleted.count;
}
