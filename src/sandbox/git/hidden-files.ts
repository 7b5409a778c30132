import { createHash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { isPackagePath } from "../files/rules.ts";
import { isRecent } from "../files/tree-scanner.ts";
import { tryRead } from "../try-read.ts";
import { FileTracker, isRealPath, statIfExists } from "./file-tracker.ts";

const OBJECT_FORMATS = ["sha1", "sha256"];
const CHUNK_BYTES = 2 ** 20;

export const EMPTY_BLOB_IDS = OBJECT_FORMATS.map((format) => createHash(format).update("blob 0\0").digest("hex"));

/** A snapshot of the hidden files, including those in hidden directories, except for packages and git directories. */
export class HiddenFiles {
  /** Detects entries that are added to or removed from the hidden directories. */
  readonly tracker = new FileTracker();
  readonly pathsBySize = new Map<number, string[]>();

  /** `filePaths` and `directories` are relative to `root`. */
  constructor(root: string, filePaths: string[], directories: string[]) {
    const addFile = (path: string) => {
      const stats = tryRead(() => statIfExists(join(root, path)));
      if (stats?.isFile()) this.pathsBySize.getOrInsert(stats.size, []).push(path);
    };
    for (const path of filePaths) addFile(path);
    const pending = [...directories];
    for (const directory of pending) {
      if (isPackagePath(directory) || /(?:^|\/)\.git$/.test(directory)) continue;
      for (const entry of tryRead(() => this.tracker.listDirectory(join(root, directory))) ?? []) {
        if (entry.isDirectory()) pending.push(`${directory}/${entry.name}`);
        else addFile(`${directory}/${entry.name}`);
      }
    }
  }
}

/** Computes the blob ids of files, and caches them by stat signature. */
export class BlobHasher {
  readonly #root: string;
  readonly #cache = new Map<string, { signature: string; ids: string[] }>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Returns the blob ids of the regular file `path`, or none if `acceptsSize` is false or it cannot be read. */
  hashFile(path: string, acceptsSize: (size: number) => boolean = () => true): string[] {
    const absolutePath = join(this.#root, path);
    try {
      const stats = statIfExists(absolutePath);
      if (!stats?.isFile() || !acceptsSize(stats.size)) return [];
      const signature = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
      const cached = this.#cache.get(path);
      if (cached?.signature === signature) return cached.ids;
      const isCacheable = !isRecent(stats);
      const ids = isRealPath(absolutePath) ? computeBlobIds(absolutePath, stats.size) : [];
      if (isCacheable) this.#cache.set(path, { signature, ids });
      return ids;
    } catch {
      return [];
    }
  }
}

function computeBlobIds(path: string, size: number): string[] {
  const hashes = OBJECT_FORMATS.map((format) => createHash(format).update(`blob ${size}\0`));
  const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
  using resources = new DisposableStack();
  const fd = resources.adopt(openSync(path, "r"), closeSync);
  for (let length = readSync(fd, buffer); length > 0; length = readSync(fd, buffer)) {
    for (const hash of hashes) hash.update(buffer.subarray(0, length));
  }
  return hashes.map((hash) => hash.digest("hex"));
}
