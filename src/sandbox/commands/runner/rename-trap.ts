// Passes each rename(2) of the sandbox to the runner first, with a seccomp user notification. This is a matter of
// compatibility only: the runner has no more rights than the command, and lets the call continue when in doubt.
import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { libc, loadFfi } from "../../libc.ts";
import { tryRead } from "../../try-read.ts";

/** Returns the errno for the caller, 0 if the rename is done, or undefined to let the kernel do it. */
export type RenameHandler = (source: string, target: string, mayReplace: boolean) => Promise<number | undefined>;

const ARCHITECTURES: Record<string, { audit: number; seccomp: number; rename?: number; renameat: number[] }> = {
  x64: { audit: 0xc000003e, seccomp: 317, rename: 82, renameat: [264, 316] },
  arm64: { audit: 0xc00000b7, seccomp: 277, renameat: [38, 276] },
};
const [BPF_LOAD, BPF_JUMP_IF_EQUAL, BPF_RETURN] = [0x20, 0x15, 0x06];
const [RETURN_ALLOW, RETURN_NOTIFY] = [0x7fff0000, 0x7fc00000];
const [PR_SET_NO_NEW_PRIVS, SET_MODE_FILTER, FLAG_NEW_LISTENER, FLAG_WAIT_KILLABLE] = [38, 1, 8, 32];
const [NOTIFY_RECEIVE, NOTIFY_SEND, FLAG_CONTINUE] = [0xc0502100, 0xc0182101, 1];
const [UV_POLL, UV_READABLE] = [8, 1];
const [AT_FDCWD, RENAME_NOREPLACE, PATH_MAX] = [-100, 1, 4096];

const architecture = ARCHITECTURES[process.arch];
/** libuv keeps a pointer to it. */
let pollHandle: Buffer | undefined;

/** Does nothing where the kernel refuses. Afterwards this thread must not call `renameSync`, which would deadlock. */
export function trapRenames(handle: RenameHandler): void {
  const listener = process.platform === "linux" ? installFilter() : undefined;
  if (listener === undefined) return;
  const { ffi, library } = loadFfi();
  const receive = () => {
    const notification = Buffer.alloc(80);
    // The ioctl fails if the caller was killed meanwhile.
    if (tryCall("ioctl", listener, NOTIFY_RECEIVE, notification) === undefined) return;
    setImmediate(async () =>
      respond(listener, notification, await dispatch(notification, handle).catch(() => undefined)),
    );
  };
  pollHandle = Buffer.alloc(libc("uv_handle_size", UV_POLL));
  libc("uv_poll_init", ffi.getCurrentEventLoop(), pollHandle, listener);
  libc("uv_poll_start", pollHandle, UV_READABLE, library.registerCallback(receive));
}

function tryCall(...args: Parameters<typeof libc>): number | undefined {
  return tryRead(() => libc(...args));
}

function installFilter(): number | undefined {
  if (!architecture) return undefined;
  const calls = [architecture.rename ?? [], architecture.renameat].flat();
  const instructions = [
    [BPF_LOAD, 0, 0, 4],
    [BPF_JUMP_IF_EQUAL, 0, calls.length + 1, architecture.audit],
    [BPF_LOAD, 0, 0, 0],
    ...calls.map((call, index) => [BPF_JUMP_IF_EQUAL, calls.length - index, 0, call]),
    [BPF_RETURN, 0, 0, RETURN_ALLOW],
    [BPF_RETURN, 0, 0, RETURN_NOTIFY],
  ];
  const filter = Buffer.alloc(instructions.length * 8);
  for (const [index, [code = 0, skipIfTrue = 0, skipIfFalse = 0, operand = 0]] of instructions.entries()) {
    filter.set([code, 0, skipIfTrue, skipIfFalse], index * 8);
    filter.writeUInt32LE(operand, index * 8 + 4);
  }
  const program = BigUint64Array.of(BigInt(instructions.length), loadFfi().ffi.getRawPointer(filter));
  tryCall("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  // Without FLAG_WAIT_KILLABLE (Linux 5.19), a signal could restart a rename that the runner has already done.
  return tryCall("syscall", architecture.seccomp, SET_MODE_FILTER, FLAG_NEW_LISTENER | FLAG_WAIT_KILLABLE, program);
}

async function dispatch(notification: Buffer, handle: RenameHandler): Promise<number | undefined> {
  const [pid, call] = [notification.readUInt32LE(8), notification.readInt32LE(16)];
  const getInteger = (index: number) => notification.readInt32LE(32 + index * 8);
  const getPath = (directory: number, index: number) => {
    const path = readString(pid, notification.readBigUInt64LE(32 + index * 8));
    if (path.startsWith("/")) return path;
    return `/proc/${pid}/${directory === AT_FDCWD ? "cwd" : `fd/${directory}`}/${path}`;
  };
  // The runner's own renames, from its thread pool, arrive here too.
  if (isOwnThread(pid)) return undefined;
  if (call === architecture?.rename) return handle(getPath(AT_FDCWD, 0), getPath(AT_FDCWD, 1), true);
  const flags = call === architecture?.renameat[1] ? getInteger(4) : 0;
  if (flags !== 0 && flags !== RENAME_NOREPLACE) return undefined;
  return handle(getPath(getInteger(0), 1), getPath(getInteger(2), 3), flags === 0);
}

function isOwnThread(pid: number): boolean {
  return existsSync(`/proc/self/task/${pid}`);
}

/** Throws for a string that is not UTF-8. */
function readString(pid: number, address: bigint): string {
  const memory = openSync(`/proc/${pid}/mem`, "r");
  try {
    const bytes = Buffer.alloc(PATH_MAX);
    readSync(memory, bytes, 0, PATH_MAX, address);
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes.subarray(0, bytes.indexOf(0)));
  } finally {
    closeSync(memory);
  }
}

function respond(listener: number, notification: Buffer, errno: number | undefined): void {
  const response = Buffer.alloc(24);
  notification.copy(response, 0, 0, 8);
  if (errno === undefined) response.writeUInt32LE(FLAG_CONTINUE, 20);
  else response.writeInt32LE(-errno, 16);
  tryCall("ioctl", listener, NOTIFY_SEND, response);
}
