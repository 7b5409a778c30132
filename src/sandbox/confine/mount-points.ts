import { randomUUID } from "node:crypto";
import { renameSync } from "node:fs";
import { FileTree } from "../files/file-tree.ts";
import { foldersAbove, isWithin, relativeTo } from "../files/paths.ts";
import type { Mount } from "./mounts.ts";

/**
 * Renames what an earlier sandbox left in a scratch directory on the way to a mount point. A back end creates mount
 * points with the host's files in reach, so it must not follow a link that a command made. `mounts` are in order.
 */
export function clearMountPoints(mounts: Mount[]): void {
  for (const [index, { path, kind }] of mounts.entries()) {
    const parent = mounts.slice(0, index).findLast((other) => isWithin(path, other.path));
    const relative = parent?.kind === "scratch" && relativeTo(parent.path, path);
    if (!relative || !parent.source) continue;
    using tree = new FileTree(parent.source);
    for (const entry of [...foldersAbove(relative), relative]) {
      const stats = tree.getStats(entry);
      const isMountPoint = stats?.isDirectory() || (entry === relative && kind !== "link" && stats?.isFile());
      if (stats && !isMountPoint) renameSync(`${tree.root}/${entry}`, `${tree.root}/${entry}.${randomUUID()}`);
    }
  }
}
