import { randomUUID } from "node:crypto";
import { accessSync, constants, linkSync, lstatSync, mkdirSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { rename } from "node:fs/promises";
import { constants as system } from "node:os";
import { dirname, join, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import { codeOf } from "../../../protocol/errors.ts";
import { ACL_SOURCE_XATTR, readXattrs, separateAcls, setAttributes } from "../../files/attributes.ts";

/**
 * An unprivileged overlay cannot rename a directory of a lower layer, and fails with EXDEV. This rebuilds such a
 * directory in the upper layer, from hard links, and renames that. It is a `RenameHandler`.
 */
export async function renameDirectory(
  source: string,
  target: string,
  mayReplace: boolean,
): Promise<number | undefined> {
  const stats = lstatSync(source.replace(/(?<=.)\/+$/, ""), { throwIfNoEntry: false });
  if (!stats?.isDirectory() || (!mayReplace && lstatSync(target, { throwIfNoEntry: false }))) return undefined;
  const code = await rename(source, target).then(() => "done", codeOf);
  if (code === "done") return 0;
  if (code !== "EXDEV" || lstatSync(realpathSync(dirname(target))).dev !== stats.dev) return undefined;

  const directory = realpathSync(source);
  // With EXDEV, `mv` would copy what it can. This error makes it fail without a trace.
  if (!isMovable(directory)) return system.errno.EBUSY;
  const rebuilt = join(dirname(directory), `.callwright-${randomUUID()}.tmp`);
  try {
    await linkTree(directory, rebuilt);
    await rename(rebuilt, target);
  } catch (error) {
    rmSync(rebuilt, { recursive: true, force: true });
    return codeOf(error) === "ENOTEMPTY" ? system.errno.ENOTEMPTY : undefined;
  }
  rmSync(directory, { recursive: true });
  return 0;
}

/** False if `directory` holds a hidden or protected entry. */
function isMovable(directory: string): boolean {
  const { R_OK, W_OK, X_OK } = constants;
  try {
    accessSync(directory, R_OK | W_OK | X_OK);
    return readdirSync(directory, { withFileTypes: true }).every((entry) => {
      const path = join(directory, entry.name);
      if (entry.isDirectory()) return isMovable(path);
      return entry.isSymbolicLink() || isMovableFile(path);
    });
  } catch {
    return false;
  }
}

function isMovableFile(path: string): boolean {
  accessSync(path, constants.R_OK);
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch (error) {
    return codeOf(error) !== "EROFS";
  }
}

async function linkTree(source: string, target: string): Promise<void> {
  const { mode, mtimeMs } = lstatSync(source);
  mkdirSync(target, 0o700);
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    if (entry.isDirectory()) await linkTree(join(source, entry.name), join(target, entry.name));
    else linkSync(join(source, entry.name), join(target, entry.name));
  }
  const { acls, others } = separateAcls(readXattrs(source));
  if (Object.keys(acls).length > 0)
    others[ACL_SOURCE_XATTR] = Buffer.from(relative(process.cwd(), source)).toString("base64");
  setAttributes(target, { mode: mode & 0o7777, xattrs: others, mtimeMs });
  // The runner has other jobs to serve.
  await setImmediate();
}
