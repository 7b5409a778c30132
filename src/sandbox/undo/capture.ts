import { readlinkSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { type Owner, readXattrs } from "../files/attributes.ts";
import { withHandle, withName } from "../files/disk.ts";
import { type FileTree, getMode } from "../files/file-tree.ts";
import { fold, foldersAbove } from "../files/paths.ts";
import { hashFile } from "./contents.ts";
import type { State } from "./state.ts";

/** Reads the state of `path`, whose `stats` are current. It hashes a file's content, and saves nothing. */
export function captureState(tree: FileTree, path: string, stats: Stats | undefined): State | undefined {
  if (!stats) return undefined;
  const owner: Owner = [stats.uid, stats.gid];
  const mode = getMode(stats);
  if (stats.isSymbolicLink()) {
    return { kind: "link", target: withName(tree.root, path, (name) => readlinkSync(name)), owner };
  }
  if (stats.isDirectory()) {
    const xattrs = mode & 0o400 ? withHandle(tree.root, path, readXattrs) : undefined;
    return { kind: "directory", mode, owner, xattrs };
  }
  if (!stats.isFile()) return { kind: "other" };
  return tree.read(path, stats, (file) => {
    const xattrs = readXattrs(file.pinned);
    return { kind: "file", content: hashFile(file), mode, owner, xattrs, mtimeMs: stats.mtimeMs };
  });
}

/**
 * Returns a function that gets the stats of each of `paths`. On a case-insensitive file system, two of them can name
 * one entry, as after `mv a.txt A.txt`. The entry then exists only under its exact name.
 */
export function createStatsReader(tree: FileTree, paths: Iterable<string>): (path: string) => Stats | undefined {
  const spellings = Map.groupBy(paths, fold);
  const listings = new Map<string, Set<string>>();
  const isListed = (path: string) =>
    listings.getOrInsertComputed(posix.dirname(path), (directory) => new Set(tree.listChildren(directory))).has(path);
  return (path) => {
    const stats = tree.getStats(path);
    const isAmbiguous = stats && (spellings.get(fold(path))?.length ?? 0) > 1;
    return isAmbiguous && ![...foldersAbove(path), path].every(isListed) ? undefined : stats;
  };
}
