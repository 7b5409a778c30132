import { posix } from "node:path";
import { ToolError } from "../../protocol/errors.ts";
import { checkFreeSpace, getDiskUsage, statsAt } from "../files/disk.ts";
import { FileTree, getStatSignature } from "../files/file-tree.ts";
import { describeSize } from "../files/text.ts";
import { tryLstat } from "../files/tree-scanner.ts";
import { findGitDirectory } from "../undo/repositories.ts";
import { getStagedSignature, getStagedStats, type Layer } from "./layer.ts";
import type { Mask } from "./mask.ts";
import { tryListChildren } from "./staged-entries.ts";

/** An overlay shows a larger file without a copy. Its watchers then get no event. */
const MAX_NOTIFIED_BYTES = 1 << 20;

/** The paths whose mask entries differ. */
export function listMaskChanges(previous: Mask, next: Mask): string[] {
  if (previous === next) return [];
  const paths = new Set([...previous.keys(), ...next.keys()]);
  return [...paths].filter((path) => JSON.stringify(previous.get(path)) !== JSON.stringify(next.get(path)));
}

/** Whether the view lacks a change of the workspace at `path`, and can get it without losing one of a command's. */
export function isOutdated(layer: Layer, path: string): boolean {
  const { kind, workspace, stagedRoot, viewRoot, baselines, mask } = layer;
  if (mask.has(path)) return false;
  const baseline = baselines.get(path);
  const current = statsAt(workspace.root, path);
  if (baseline?.workspaceSignature === getStatSignature(current)) return false;
  // A command has removed the directory above it.
  if (!statsAt(viewRoot, posix.dirname(path))?.isDirectory()) return false;
  const staged = statsAt(stagedRoot, path);
  if (current?.isDirectory() && staged?.isDirectory()) return baseline !== undefined;
  if (staged?.isDirectory() && hasUncommittedFiles(layer, path)) return false;
  if (baseline) return baseline.stagedSignature === getStagedSignature(getStagedStats(staged));
  if (staged) return false;
  const needsEvent = !findGitDirectory(path) && (current?.size ?? 0) <= MAX_NOTIFIED_BYTES;
  if (kind === "copy" || needsEvent) return true;
  // The overlay goes on showing a replaced or deleted file for as long as a job has it open.
  const shown = statsAt(viewRoot, path);
  return !shown || (shown.isFile() && (shown.size !== current?.size || shown.mtimeMs !== current.mtimeMs));
}

/** Whether a command has written a file below the staged `directory` since the last commit. */
function hasUncommittedFiles({ stagedRoot, baselines }: Layer, directory: string): boolean {
  using tree = new FileTree(stagedRoot);
  const isUncommitted = (path: string): boolean => {
    const stats = getStagedStats(tree.getStats(path));
    if (stats?.isDirectory()) return tryListChildren(tree, path).some(isUncommitted);
    return stats !== undefined && baselines.get(path)?.stagedSignature !== getStagedSignature(stats);
  };
  return isUncommitted(directory);
}

/** The paths that have a baseline and have changed in the workspace since. For a copy, also the new ones. */
export function listStalePaths({ kind, workspace: { root }, baselines, mask, stagedRoot }: Layer): string[] {
  const isStale = (path: string, stats = tryLstat(root, path)) =>
    !mask.has(path) && baselines.get(path)?.workspaceSignature !== getStatSignature(stats);
  if (kind === "overlay") return [...baselines.keys()].filter((path) => isStale(path));

  using tree = new FileTree(root);
  const stale: string[] = [];
  const visited = new Set<string>();
  let bytes = 0;
  const visit = (path: string): void => {
    const stats = mask.has(path) ? undefined : tryLstat(root, path);
    if (!stats) return;
    visited.add(path);
    if (isStale(path, stats)) stale.push(path);
    if (!baselines.has(path)) bytes += getDiskUsage(stats);
    if (stats.isDirectory()) for (const child of tryListChildren(tree, path)) visit(child);
  };
  visit(".");
  for (const path of baselines.keys()) if (!visited.has(path) && isStale(path)) stale.push(path);
  try {
    checkFreeSpace(stagedRoot, bytes);
  } catch {
    const cause = `Commands need a copy of this workspace (${describeSize(bytes)}), because no overlay can be mounted on it`;
    throw new ToolError("LIMIT_EXCEEDED", `${cause}, and the disk of Callwright's home has no space for one.`);
  }
  return stale;
}
