import { dirname, join } from "node:path";
import { CallwrightError } from "../../protocol/errors.ts";
import { tryLock } from "../../system/lock.ts";
import { getDirectoryKey } from "./history.ts";

/**
 * One writer for a folder and all below it. The folders above are locked as shared, so that
 * a parent and its child exclude each other, and siblings do not. Nothing, when it is taken.
 */
export function tryLockTree(home: string, root: string): Disposable | undefined {
  using locks = new DisposableStack();
  for (let folder = root; ; folder = dirname(folder)) {
    const lock = tryLock(lockFile(home, folder), folder === root ? "exclusive" : "shared");
    if (!lock) return undefined;
    locks.use(lock);
    if (dirname(folder) === folder) return locks.move();
  }
}

/** Like `tryLockTree`, but throws BUSY when the lock is taken. */
export function lockTree(home: string, root: string): Disposable {
  const lock = tryLockTree(home, root);
  if (lock) return lock;
  throw new CallwrightError("BUSY", "Another run is changing this folder. Wait for it to end, or stop it.");
}

/** Nothing, while a run writes to this very workspace. Runs above and below it have histories of their own. */
export function tryKeepWritersOut(home: string, root: string): Disposable | undefined {
  return tryLock(lockFile(home, root), "shared");
}

function lockFile(home: string, folder: string): string {
  return join(home, "locks", `folder-${getDirectoryKey(folder)}`);
}
