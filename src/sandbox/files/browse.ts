import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { withFolder } from "./disk.ts";
import { isRebuildable } from "./rebuildable.ts";
import type { Workspace } from "./workspace.ts";

export interface Child {
  path: string;
  isFolder: boolean;
}

/** What the run may see of one folder, by name. A link counts as a file. */
export function childrenOf(workspace: Workspace, folder: string): Child[] {
  const prefix = folder === "." ? "" : `${folder}/`;
  return withFolder(workspace.root, folder, (pinned) => readdirSync(pinned, { withFileTypes: true }))
    .map((entry) => ({ path: prefix + entry.name, isFolder: entry.isDirectory() }))
    .filter(({ path, isFolder }) => workspace.access(path, isFolder).read)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** What is in a folder that was come upon and not asked for. Nothing, if it is git's, generated or unreadable. */
export function contentsOf(workspace: Workspace, folder: string): Child[] | undefined {
  if (posix.basename(folder) === ".git" || isRebuildable(workspace.root, folder)) return undefined;
  try {
    return childrenOf(workspace, folder);
  } catch {
    return undefined;
  }
}

/** Everything below a folder, nearest first. */
export function* descendantsOf(workspace: Workspace, folder: string): Generator<Child> {
  const queue = childrenOf(workspace, folder);
  for (const child of queue) {
    yield child;
    if (child.isFolder) for (const inner of contentsOf(workspace, child.path) ?? []) queue.push(inner);
  }
}
