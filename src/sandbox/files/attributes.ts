import { chmodSync, chownSync, statSync, utimesSync } from "node:fs";
import { codeOf } from "../../protocol/errors.ts";
import { libc } from "../libc.ts";

/** Extended attributes by name, with base64 values. POSIX ACLs are among them. */
export type Xattrs = Record<string, string>;

export type Owner = [uid: number, gid: number];

/** The metadata of a file or directory. An absent field is unknown, and is left as it is. */
export interface Attributes {
  mode: number;
  owner?: Owner;
  xattrs?: Xattrs;
  mtimeMs?: number;
}

/** On a directory that the sandbox rebuilt: the workspace-relative path of the directory whose ACLs it should have. */
export const ACL_SOURCE_XATTR = "user.callwright.acl-source";

/** Security labels and capabilities are left to the kernel. */
const PRESERVED_XATTR = /^(?:user|system)\./;
const OVERLAY_XATTR = /^user\.overlay\./;
/** The kernel's limit on a value, and on the list of names. */
const buffer = Buffer.alloc(65_536);

function listXattrNames(file: string): string[] {
  if (process.platform !== "linux") return [];
  try {
    const length = libc("listxattr", file, buffer, buffer.length);
    return buffer
      .toString("utf8", 0, length)
      .split("\0")
      .filter((name) => PRESERVED_XATTR.test(name));
  } catch (error) {
    if (codeOf(error) === "ENOTSUP") return [];
    throw error;
  }
}

function readXattr(file: string, name: string): Buffer {
  return buffer.subarray(0, libc("getxattr", file, name, buffer, buffer.length));
}

/** The extended attributes of `file`, without those that overlayfs keeps for itself. */
export function readXattrs(file: string): Xattrs {
  const names = listXattrNames(file).filter((name) => !OVERLAY_XATTR.test(name));
  return Object.fromEntries(names.sort().map((name) => [name, readXattr(file, name).toString("base64")]));
}

/** Whether `directory`, in an overlay layer, hides the entries of the layers below it. */
export function isOpaque(directory: string): boolean {
  const name = "user.overlay.opaque";
  return listXattrNames(directory).includes(name) && readXattr(directory, name).toString() === "y";
}

export function setOpaque(directory: string): void {
  libc("setxattr", directory, "user.overlay.opaque", "y", 1, 0);
}

function replaceXattrs(file: string, xattrs: Xattrs): void {
  const obsolete = listXattrNames(file).filter((name) => !(name in xattrs));
  if (obsolete.length + Object.keys(xattrs).length === 0) return;
  // Changing a `user.` attribute needs write permission, which an ACL may withdraw, so those come first.
  chmodSync(file, 0o700);
  for (const name of obsolete) libc("removexattr", file, name);
  addXattrs(file, xattrs);
}

export function addXattrs(file: string, xattrs: Xattrs): void {
  for (const name of Object.keys(xattrs).sort().reverse()) {
    const value = Buffer.from(xattrs[name] ?? "", "base64");
    libc("setxattr", file, name, value, value.length, 0);
  }
}

/** An ACL that names another user or group cannot be set through an overlay in a user namespace. */
export function separateAcls(xattrs: Xattrs): { acls: Xattrs; others: Xattrs } {
  const { true: acls = [], false: others = [] } = Object.groupBy(
    Object.entries(xattrs),
    ([name]) => `${name.startsWith("system.")}`,
  );
  return { acls: Object.fromEntries(acls), others: Object.fromEntries(others) };
}

/** Sets the attributes of `file`, following a symbolic link. The mode comes late, because chown clears setuid. */
export function setAttributes(file: string, { mode, owner, xattrs, mtimeMs }: Attributes): void {
  const current = statSync(file);
  const changesOwner = owner && (current.uid !== owner[0] || current.gid !== owner[1]);
  if (changesOwner) trySetOwner(chownSync, file, owner);
  if (xattrs) replaceXattrs(file, xattrs);
  chmodSync(file, mode);
  if (mtimeMs !== undefined && mtimeMs !== current.mtimeMs) utimesSync(file, current.atimeMs / 1000, mtimeMs / 1000);
}

export function trySetOwner(chown: typeof chownSync, file: string, [uid, gid]: Owner): void {
  try {
    chown(file, uid, gid);
  } catch {
    // Only root may change the uid, and some file systems have no owners.
  }
}
