import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join, posix } from "node:path";
import { codeOf, ToolError } from "../../protocol/errors.ts";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
/** Linux names each open file under /proc, which stands in for the `openat` that Node lacks. */
const HANDLES = process.platform === "linux" ? "/proc/self/fd" : undefined;
/** macOS can refuse a link in any part of a path. */
const NO_LINKS = process.platform === "darwin" ? 0x20000000 : (O_NOFOLLOW ?? 0);
const O_PATH = 0o10000000;
/** The prefix of a path in another mount namespace. The path of an open file does not include it. */
const NAMESPACE_ROOT = /^\/proc\/\d+\/root(?=\/)/;
const CHUNK_BYTES = 1 << 20;
const DISK_RESERVE_BYTES = 2 ** 29;

/**
 * Opens what a checked path names, and makes sure that no link was swapped in since the check.
 * On Linux, `pinned` goes on naming that very file or folder, whatever is renamed meanwhile.
 */
function withOpen<T>(absolute: string, flags: number, use: (descriptor: number, pinned: string) => T): T {
  const descriptor = fs.openSync(absolute, O_RDONLY | (O_NONBLOCK ?? 0) | NO_LINKS | flags);
  try {
    const pinned = HANDLES ? `${HANDLES}/${descriptor}` : absolute;
    const actual = HANDLES ? fs.readlinkSync(pinned) : fs.realpathSync.native(absolute);
    if (actual !== absolute.replace(NAMESPACE_ROOT, ""))
      throw new ToolError("CONFLICT", "That path changed while it was being opened.");
    return use(descriptor, pinned);
  } finally {
    fs.closeSync(descriptor);
  }
}

export interface OpenFile {
  descriptor: number;
  pinned: string;
  stats: fs.Stats;
}

export function withFile<T>(root: string, path: string, use: (file: OpenFile) => T): T {
  return withOpen(join(root, path), 0, (descriptor, pinned) =>
    use({ descriptor, pinned, stats: fs.fstatSync(descriptor) }),
  );
}

export function withFolder<T>(root: string, path: string, use: (pinned: string) => T): T {
  return withOpen(join(root, path), O_DIRECTORY ?? 0, (_, pinned) => use(pinned));
}

/** Gives a name for `path` whose folder is pinned, for calls that do not follow a link at the end. */
export function withName<T>(root: string, path: string, use: (name: string, folder: string) => T): T {
  return withFolder(root, posix.dirname(path), (folder) => use(`${folder}/${posix.basename(path)}`, folder));
}

/** Like `withFile`, for reading or changing metadata: on Linux it needs no read permission on `path`. */
export function withHandle<T>(root: string, path: string, use: (pinned: string) => T): T {
  return HANDLES ? withOpen(join(root, path), O_PATH, (_, pinned) => use(pinned)) : withName(root, path, use);
}

/** Returns undefined if `read` fails because its path, or a directory above it, is missing or has become something else. */
export function ignoreMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP", "CONFLICT"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** What is at a path itself. Nothing is, when a folder above it is missing or has become a link or a file. */
export function statsAt(root: string, path: string): fs.Stats | undefined {
  return ignoreMissing(() => withName(root, path, (name) => fs.lstatSync(name, { throwIfNoEntry: false })));
}

/** Has `make` build a file or link beside `path`, then renames it into place: nobody sees half of it. */
export function replaceAtomically(root: string, path: string, make: (temporary: string) => void): void {
  withName(root, path, (name, folder) => {
    const temporary = join(folder, `.callwright-${randomUUID()}.tmp`);
    try {
      make(temporary);
      fs.renameSync(temporary, name);
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  });
}

export type OutputFile = Omit<OpenFile, "stats">;

/** Opens `name` for writing. The flags "wx" create a file, and never follow a symbolic link. */
export function withOutput(name: string, flags: "wx" | "r+", write: (file: OutputFile) => void): void {
  const descriptor = fs.openSync(name, flags, 0o600);
  try {
    write({ descriptor, pinned: HANDLES ? `${HANDLES}/${descriptor}` : name });
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Replaces the content of `output` with that of `input`. It clones where possible, and keeps a sparse file sparse. */
export function copyContent(input: OpenFile, output: OutputFile): void {
  if (getDiskUsage(input.stats) >= input.stats.size / 2) {
    fs.copyFileSync(input.pinned, output.pinned, fs.constants.COPYFILE_FICLONE);
    return;
  }
  fs.ftruncateSync(output.descriptor);
  const zeros = Buffer.alloc(CHUNK_BYTES);
  let offset = 0;
  for (const chunk of chunksOf(input.descriptor)) {
    const isHole = chunk.equals(zeros.subarray(0, chunk.length));
    for (let written = 0; !isHole && written < chunk.length; ) {
      written += fs.writeSync(output.descriptor, chunk, written, chunk.length - written, offset + written);
    }
    offset += chunk.length;
  }
  fs.ftruncateSync(output.descriptor, offset);
}

/** The bytes that a copy of the file needs, which is less than its size if it is sparse. */
export function getDiskUsage({ size, blocks }: fs.Stats): number {
  return Math.min(size, blocks * 512);
}

/** Throws ENOSPC unless `directory` can take `bytes` and keep as much again, up to 512 MiB, free. */
export function checkFreeSpace(directory: string, bytes: number): void {
  const { bavail, bsize } = fs.statfsSync(directory);
  if (bytes + Math.min(bytes, DISK_RESERVE_BYTES) <= bavail * bsize) return;
  throw Object.assign(new Error(`The disk of ${directory} has no space for ${bytes} bytes.`), { code: "ENOSPC" });
}

/** Reads from the start, through one buffer: use each chunk before asking for the next. */
export function* chunksOf(descriptor: number): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let position = 0; ; ) {
    const length = fs.readSync(descriptor, buffer, 0, buffer.length, position);
    if (length === 0) return;
    position += length;
    yield buffer.subarray(0, length);
  }
}
