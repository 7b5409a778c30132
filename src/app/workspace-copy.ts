import { constants, type Stats } from "node:fs";
import { copyFile, mkdir, readlink, symlink } from "node:fs/promises";
import { isAbsolute, join, posix } from "node:path";
import { formatBytes } from "../models/bytes.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { descendantsOf } from "../sandbox/files/browse.ts";
import { relativeTo } from "../sandbox/files/paths.ts";
import { isRebuildable } from "../sandbox/files/rebuildable.ts";
import { isGitState } from "../sandbox/files/rules.ts";
import { tryLstat } from "../sandbox/files/tree-scanner.ts";
import type { Workspace } from "../sandbox/files/workspace.ts";

const MOST_BYTES = 500e6;

/** Copies what the agent may read: no secrets, and no `.git`, dependency folders or links that lead outside. */
export async function copyWorkspace(workspace: Workspace, target: string, signal: AbortSignal): Promise<void> {
  const { root } = workspace;
  const entries = listCopiedEntries(workspace);
  const bytes = entries.reduce((sum, { stats }) => sum + stats.size, 0);
  if (bytes > MOST_BYTES) {
    const sizes = `${formatBytes(bytes)}, and at most ${formatBytes(MOST_BYTES)} are copied`;
    throw new CallwrightError("WORKSPACE_REFUSED", `${root} holds ${sizes}. Choose a smaller folder.`);
  }
  await mkdir(target, { recursive: true });
  for (const { path, stats } of entries) {
    signal.throwIfAborted();
    const [from, to] = [join(root, path), join(target, path)];
    if (stats.isDirectory()) await mkdir(to, { recursive: true });
    else if (stats.isFile()) await copyFile(from, to, constants.COPYFILE_FICLONE);
    else {
      const link = await readlink(from);
      if (!isAbsolute(link) && relativeTo(target, join(posix.dirname(path), link))) await symlink(link, to);
    }
  }
}

function listCopiedEntries(workspace: Workspace): { path: string; stats: Stats }[] {
  const { root, index } = workspace;
  const hidden = new Set(index.listRestrictions().flatMap(({ path, level }) => (level === "hidden" ? [path] : [])));
  return [...descendantsOf(workspace, ".")].flatMap(({ path, isFolder }) => {
    const isSkipped = hidden.has(path) || isGitState(path) || (isFolder && isRebuildable(root, path));
    const stats = isSkipped ? undefined : tryLstat(root, path);
    return stats ? [{ path, stats }] : [];
  });
}
