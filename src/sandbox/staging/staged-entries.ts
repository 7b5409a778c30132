import type { Stats } from "node:fs";
import { codeOf } from "../../protocol/errors.ts";
import { isOpaque } from "../files/attributes.ts";
import { ignoreMissing } from "../files/disk.ts";
import type { FileTree } from "../files/file-tree.ts";
import { getIdentity, getStagedStats, type Layer } from "./layer.ts";

/**
 * Lists what commands may have changed: the stats of each entry in `staged`, and undefined for each path that the view
 * no longer has.
 */
export function listStagedEntries(layer: Layer, staged: FileTree, workspace: FileTree): Map<string, Stats | undefined> {
  const entries = new Map<string, Stats | undefined>();

  function visit(path: string, isCovering: boolean): void {
    const stats = staged.getStats(path);
    const regular = getStagedStats(stats);
    entries.set(path, regular);
    const isDirectory = stats?.isDirectory() === true;
    // An overlay's opaque directory replaces the workspace's, where any other is merged with it.
    const coversWorkspace = layer.kind === "overlay" && (isCovering || !isDirectory || tryIsOpaque(staged, path));
    if (isDirectory) for (const child of tryListChildren(staged, path)) visit(child, coversWorkspace);
    // What the workspace has below an entry that was committed already is new, and has never been in the view.
    const baseline = layer.baselines.get(path);
    const isCommitted = baseline !== undefined && baseline.stagedIdentity === getIdentity(regular);
    if (coversWorkspace && !isCommitted) addCoveredChildren(path);
  }

  function addCoveredChildren(directory: string): void {
    if (layer.mask.has(directory) || !workspace.getStats(directory)?.isDirectory()) return;
    for (const child of tryListChildren(workspace, directory)) {
      if (entries.has(child)) continue;
      entries.set(child, undefined);
      addCoveredChildren(child);
    }
  }

  visit(".", false);
  for (const path of layer.baselines.keys()) if (!entries.has(path)) entries.set(path, undefined);
  return entries;
}

/** A running job can remove a directory between two calls, and another user's may be unreadable. */
export function tryListChildren(tree: FileTree, directory: string): string[] {
  try {
    return ignoreMissing(() => tree.listChildren(directory)) ?? [];
  } catch (error) {
    if (codeOf(error) === "EACCES") return [];
    throw error;
  }
}

function tryIsOpaque(tree: FileTree, directory: string): boolean {
  const stats = tree.getStats(directory);
  return Boolean(stats && ignoreMissing(() => tree.read(directory, stats, ({ pinned }) => isOpaque(pinned))));
}
