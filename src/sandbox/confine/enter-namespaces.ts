// Runs as the first process of new namespaces: builds the sandbox's view of the machine, then becomes the runner.
import { closeSync, existsSync, mkdirSync, realpathSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { json } from "node:stream/consumers";
import { libc } from "../libc.ts";
import type { Entry } from "./landlock.ts";
import type { Mount } from "./mounts.ts";

const [MS_BIND, MS_REC, MNT_DETACH] = [0x1000, 0x4000, 2];
const [READ_ONLY, NO_SUID, NO_DEVICES] = [1n, 2n, 4n];
const [SYS_MOUNT_SETATTR, AT_FDCWD, AT_RECURSIVE] = [442, -100, 0x8000];
const [AF_INET, SOCK_DGRAM, SIOCSIFFLAGS, IFF_UP] = [2, 2, 0x8914, 1];
const [CHANNEL_FD, F_SETFD] = [3, 2];

/** While the view is built, the machine's root is at OLD and the sandbox's at NEW. */
const [OLD, NEW] = ["/old", "/new"];

function restrict(path: string, attributes: bigint, flags = 0): void {
  const change = BigUint64Array.of(attributes, 0n, 0n, 0n);
  libc("syscall", SYS_MOUNT_SETATTR, AT_FDCWD, NEW + path, flags, change, change.byteLength);
}

function mountNew(type: string, path: string, options: string | null = null): void {
  mkdirSync(path, { recursive: true });
  libc("mount", type, path, type, 0, options);
}

function bind(source: string, path: string, attributes: bigint): void {
  const target = NEW + path;
  if (!existsSync(target)) {
    const isFolder = statSync(OLD + source).isDirectory();
    mkdirSync(isFolder ? target : dirname(target), { recursive: true });
    if (!isFolder) writeFileSync(target, "");
  }
  libc("mount", OLD + source, target, null, MS_BIND | MS_REC, null);
  restrict(path, attributes | NO_SUID, AT_RECURSIVE);
}

function apply(mount: Mount, source: string): void {
  const { kind, path } = mount;
  if (kind === "link") {
    mkdirSync(dirname(NEW + path), { recursive: true });
    symlinkSync(mount.target, NEW + path);
  } else if (kind === "hidden-folder") mountNew("tmpfs", NEW + path);
  else
    bind(
      kind === "hidden-file" ? "/dev/null" : source,
      path,
      ["write", "scratch", "workspace"].includes(kind) ? NO_DEVICES : NO_DEVICES | READ_ONLY,
    );
}

function makeDevices(): void {
  for (const name of ["null", "zero", "full", "random", "urandom"]) bind(`/dev/${name}`, `/dev/${name}`, READ_ONLY);
  mountNew("devpts", `${NEW}/dev/pts`, "newinstance,ptmxmode=0666");
  symlinkSync("pts/ptmx", `${NEW}/dev/ptmx`);
  symlinkSync("/proc/self/fd", `${NEW}/dev/fd`);
  for (const [fd, name] of ["stdin", "stdout", "stderr"].entries()) symlinkSync(`fd/${fd}`, `${NEW}/dev/${name}`);
}

function raiseLoopback(): void {
  const request = Buffer.alloc(40);
  request.write("lo");
  request.writeUInt16LE(IFF_UP, 16);
  const socket = libc("socket", AF_INET, SOCK_DGRAM, 0);
  libc("ioctl", socket, SIOCSIFFLAGS, request);
  closeSync(socket);
}

const { mounts, sealed, cwd, argv } = (await json(process.stdin)) as Entry;
// Links can be followed only while the machine's root is still the root.
const sources = new Map(
  mounts.filter(({ kind }) => kind === "read").map(({ path, source = path }) => [path, realpathSync(source)]),
);

raiseLoopback();
mountNew("tmpfs", "/tmp");
mkdirSync(`/tmp${OLD}`);
libc("pivot_root", "/tmp", `/tmp${OLD}`);
mountNew("tmpfs", NEW);
mountNew("proc", `${NEW}/proc`);
makeDevices();
for (const mount of mounts) apply(mount, sources.get(mount.path) ?? mount.source ?? mount.path);
for (const path of sealed) restrict(path, READ_ONLY);

process.chdir(NEW);
libc("pivot_root", ".", ".");
libc("umount2", ".", MNT_DETACH);
process.chdir(cwd);
libc("fcntl", CHANNEL_FD, F_SETFD, 0);
process.execve?.(argv[0], argv, { NODE_CHANNEL_FD: String(CHANNEL_FD) });
