// Runs in a user and mount namespace of its own, outside the sandbox, and mounts the overlay that commands work on.
// Paths are relative to the stage directory. Its mounts on `workspace` propagate into the sandbox.
import { closeSync } from "node:fs";
import { messageOf } from "../../protocol/errors.ts";
import { libc } from "../libc.ts";

export type MountRequest =
  /** `binds` begins with ".", and lists outer paths first. */
  | { type: "mount"; options: string; binds: { path: string; isWritable: boolean }[] }
  | { type: "drop-caches" }
  | { type: "unmount" };

export interface MountResponse {
  error?: string;
}

const [MS_NOSUID, MS_NODEV, MS_REMOUNT, MS_PRIVATE, MNT_DETACH] = [2, 4, 32, 1 << 18, 2];
const [SYS_OPEN_TREE, SYS_MOVE_MOUNT, SYS_MOUNT_SETATTR] = [428, 429, 442];
const [AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH] = [-100, 0x100, 0x1000];
const [OPEN_TREE_CLONE, MOVE_MOUNT_F_EMPTY_PATH, MOUNT_ATTR_RDONLY] = [1, 4, 1n];

let mountPoints: string[] = [];

/** The flags are set before the mount is attached, because later changes do not propagate. */
function bind(path: string, isWritable: boolean): void {
  const tree = libc("syscall", SYS_OPEN_TREE, AT_FDCWD, `view/${path}`, OPEN_TREE_CLONE | AT_SYMLINK_NOFOLLOW);
  try {
    const attributes = BigUint64Array.of(isWritable ? 0n : MOUNT_ATTR_RDONLY, 0n, 0n, 0n);
    libc("syscall", SYS_MOUNT_SETATTR, tree, "", AT_EMPTY_PATH, attributes, attributes.byteLength);
    libc("syscall", SYS_MOVE_MOUNT, tree, "", AT_FDCWD, `workspace/${path}`, MOVE_MOUNT_F_EMPTY_PATH);
  } finally {
    closeSync(tree);
  }
}

function mount({ options, binds }: MountRequest & { type: "mount" }): void {
  libc("mount", "overlay", "view", "overlay", MS_NOSUID | MS_NODEV, options);
  mountPoints.push("view");
  libc("mount", null, "view", null, MS_PRIVATE, null);
  for (const { path, isWritable } of binds) {
    try {
      bind(path, isWritable);
      if (path === ".") mountPoints.push("workspace");
    } catch (error) {
      // An inner path may have been removed meanwhile. Changes to it are rejected in any case.
      if (path === ".") throw error;
    }
  }
}

function unmount(): void {
  for (const path of mountPoints) libc("umount2", path, MNT_DETACH);
  mountPoints = [];
}

function handleRequest(request: MountRequest): void {
  // A remount discards the overlay's unused directory entries, which may be stale after a change to the workspace.
  if (request.type === "drop-caches") libc("mount", null, "view", null, MS_REMOUNT | MS_NOSUID | MS_NODEV, null);
  else unmount();
  if (request.type === "mount") mount(request);
}

process.on("message", (request: MountRequest) => {
  const response: MountResponse = {};
  try {
    handleRequest(request);
  } catch (error) {
    response.error = messageOf(error);
  }
  process.send?.(response);
});
