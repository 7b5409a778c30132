import type { Stats } from "node:fs";
import { posix } from "node:path";
import { foldersAbove } from "../files/paths.ts";
import type { Workspace } from "../files/workspace.ts";
import type { PlannedChange } from "../undo/recorder.ts";
import { findGitDirectory } from "../undo/repositories.ts";
import type { State } from "../undo/state.ts";

/** A change of a command's that does not reach the workspace. */
export interface Rejection {
  path: string;
  /** A predicate whose subject is the path. Absent when another rejection explains this one. */
  reason: string | undefined;
  /** False for a deletion. */
  isWrite: boolean;
  /** Somebody else changed the path while the command ran. */
  isConflict?: boolean;
  /** The command's other changes to the same repository may depend on this one. */
  breaksRepository?: boolean;
  /** The command's version of a file in conflict. */
  source?: string;
}

export interface Plan {
  changes: PlannedChange[];
  rejections: Rejection[];
  /** The staged stats and state of each path that was compared. */
  examined: Map<string, { stats?: Stats; state?: State }>;
}

/** Rejects the changes that would lose data, or make no sense, without the ones that were rejected already. */
export function rejectDependentChanges(plan: Plan, workspace: Workspace): Plan {
  const rejections = [...plan.rejections];
  let { changes } = plan;
  const rejectWhere = (isDependent: (change: PlannedChange) => boolean, reason?: string) => {
    const { true: dependent = [], false: independent = [] } = Object.groupBy(
      changes,
      (change) => `${isDependent(change)}`,
    );
    for (const { path, after } of dependent) rejections.push({ path, reason, isWrite: after !== undefined });
    changes = independent;
  };

  // A repository is consistent only with all of a command's changes or none, and the user's own is never deleted.
  const isDeletedHead = ({ path, after }: PlannedChange) => {
    const git = findGitDirectory(path);
    return !after && path === `${git}/HEAD` && !workspace.newRepositories.has(posix.dirname(path));
  };
  rejectWhere(isDeletedHead, "belongs to a repository that has the user's work");
  const isRepositoryBroken = ({ isConflict, isWrite, breaksRepository }: Rejection) =>
    isConflict || !isWrite || breaksRepository;
  const repositories = new Set(
    rejections.filter(isRepositoryBroken).flatMap(({ path }) => findGitDirectory(path) ?? []),
  );
  if (repositories.size > 0) rejectWhere(({ path }) => repositories.has(findGitDirectory(path) ?? ""));

  const unwritten = new Set(rejections.filter(({ isWrite }) => isWrite).map(({ path }) => path));
  if (unwritten.size > 0) {
    rejectWhere(({ path, before }) => !before && foldersAbove(path).some((directory) => unwritten.has(directory)));
    const replaced = new Set(
      changes.filter(({ after }) => after && after.kind !== "directory").map(({ path }) => path),
    );
    const isReplaced = (path: string) => foldersAbove(path).some((directory) => replaced.has(directory));
    const reason = "was not deleted, because its data may have been moved to a rejected path";
    // Git renames its lock files within its directory, and one that remains blocks every later git command.
    const isGitLock = (path: string) => path.endsWith(".lock") && findGitDirectory(path) !== undefined;
    rejectWhere(({ path, after }) => !after && !isReplaced(path) && !isGitLock(path), reason);
  }

  const occupied = new Set(rejections.filter(({ isWrite }) => !isWrite).flatMap(({ path }) => foldersAbove(path)));
  if (occupied.size > 0) rejectWhere(({ path, after }) => !after && occupied.has(path));
  return { ...plan, changes, rejections };
}
