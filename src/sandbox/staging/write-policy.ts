import { join, posix } from "node:path";
import { CODE_DIRECTORY } from "../confine/backend.ts";
import { relativeTo } from "../files/paths.ts";
import { createRules, isGitState } from "../files/rules.ts";
import type { Workspace } from "../files/workspace.ts";
import { findGitDirectory } from "../undo/repositories.ts";
import type { Change } from "../undo/state.ts";

/** The lines of a git configuration that name no program and no other file. */
const HARMLESS_GIT_LINE =
  /^\s*(?:\[(?:core|user|init|extensions|(?:remote|branch) "[\w./-]+")\]|(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|objectformat|refstorage|defaultbranch|name|email|fetch|merge)\s*=[^\\]*|(?:url|remote)\s*=\s*(?!.*::)[\w@:./~-]+)?\s*$/i;
const RUNS_PROGRAM = "could make git run a program";

const withGitGranted = createRules({ permissions: { read: ["**"], write: ["**", "**/.git"] } });

/** The workspace as it would be with the commands' changes. */
export interface ChangedTree {
  exists(path: string): boolean;
  /** Undefined unless `path` is a small regular file. */
  readText(path: string): string | undefined;
}

/** Why a command may not make `change`, as a predicate whose subject is the path. Undefined if it may. */
export function findViolation(workspace: Workspace, change: Change, tree: ChangedTree): string | undefined {
  const { path, before, after } = change;
  if (relativeTo(CODE_DIRECTORY, join(workspace.root, path))) return "is part of the Callwright that is running";
  const git = findGitDirectory(path);
  if (git && workspace.newRepositories.has(git) && workspace.access(git, true).write === "yes") {
    return isHarmlessGitState(change, tree) ? undefined : RUNS_PROGRAM;
  }
  for (const state of [before, after].filter((state) => state !== undefined)) {
    const { write, why = "is read-only" } = workspace.access(path, state.kind === "directory");
    if (write !== "yes") return write === "ask" && after ? `${why}; write_file can ask the user` : why;
  }
  if (git && !isHarmlessGitState(change, tree)) return RUNS_PROGRAM;
  // Git takes any directory with these entries for a repository, whatever its name.
  const isRepositoryPart = after && ["HEAD", "config", "commondir"].includes(posix.basename(path));
  return isRepositoryPart && !git && isUnsafeRepository(posix.dirname(path), tree) ? RUNS_PROGRAM : undefined;
}

/** Hooks and settings are the part of git's state that no grant opens. */
function isGitSetting(path: string): boolean {
  return withGitGranted(path).write === "no";
}

function isHarmlessGitState({ path, after }: Change, tree: ChangedTree): boolean {
  if (!after || after.kind === "directory") return true;
  if (after.kind === "link" || !isGitState(posix.dirname(path))) return false;
  if (!isGitSetting(path)) return true;
  return posix.basename(path) === "config" ? isHarmlessConfig(path, tree) : /\/hooks\/[^/]+\.sample$/.test(path);
}

function isHarmlessConfig(path: string, tree: ChangedTree): boolean {
  const lines = tree.readText(path)?.split("\n");
  return lines?.every((line) => HARMLESS_GIT_LINE.test(line)) ?? false;
}

function isUnsafeRepository(directory: string, tree: ChangedTree): boolean {
  const has = (name: string) => tree.exists(posix.join(directory, name));
  return (
    has("HEAD") && (has("commondir") || (has("config") && !isHarmlessConfig(posix.join(directory, "config"), tree)))
  );
}
