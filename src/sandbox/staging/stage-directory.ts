import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "../../system/lock.ts";
import { removeTree } from "../files/file-tree.ts";

/** A conversation's directory under `staging/` in Callwright's home. Its lock tells it from one that a crash left. */
export function createStageDirectory(home: string, root: string, resources: AsyncDisposableStack): string {
  const parent = join(home, "staging");
  for (const name of existsSync(parent) ? readdirSync(parent).filter((name) => name.endsWith(".lock")) : []) {
    using lock = tryLock(join(parent, name));
    if (lock) removeStageDirectory(join(parent, name.replace(/\.lock$/, "")));
  }
  const directory = join(parent, randomUUID());
  resources.use(tryLock(`${directory}.lock`));
  resources.defer(() => removeStageDirectory(directory));
  for (const name of ["workspace", "view", "temporary"]) mkdirSync(join(directory, name), { recursive: true });
  // Mount options cannot hold every character of a path.
  symlinkSync(root, join(directory, "lower"));
  return directory;
}

function removeStageDirectory(directory: string): void {
  removeTree(directory);
  rmSync(`${directory}.lock`, { force: true });
}
