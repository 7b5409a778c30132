import { type Dirent, lstatSync, readdirSync, readFileSync, realpathSync, type Stats } from "node:fs";
import { codeOf } from "../../protocol/errors.ts";

/** A file that changed this recently can change again without getting a new timestamp. */
const TIMESTAMP_GRANULARITY_MS = 10;

/** Reads files and directories, never through a symbolic link, and detects later changes to what it read. */
export class FileTracker {
  readonly #stats = new Map<string, Stats | undefined>();
  #isRacy = false;

  hasChanged(): boolean {
    if (this.#isRacy) return true;
    return this.#stats.entries().some(([path, before]) => {
      const after = statIfExists(path);
      return after?.ctimeMs !== before?.ctimeMs || after?.ino !== before?.ino || after?.size !== before?.size;
    });
  }

  stat(path: string): Stats | undefined {
    const stats = statIfExists(path);
    this.#stats.getOrInsert(path, stats);
    if (stats && Math.abs(Date.now() - stats.ctimeMs) < TIMESTAMP_GRANULARITY_MS) this.#isRacy = true;
    return stats;
  }

  readFile(path: string): Buffer | undefined {
    return this.stat(path)?.isFile() && isRealPath(path) ? readFileSync(path) : undefined;
  }

  listDirectory(path: string): Dirent[] {
    return this.stat(path)?.isDirectory() && isRealPath(path) ? readdirSync(path, { withFileTypes: true }) : [];
  }
}

export function statIfExists(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function isRealPath(path: string): boolean {
  return realpathSync.native(path) === path;
}
