import { hash, randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { statIfExists } from "./file-tracker.ts";

/** Workspace-relative path → absolute path of its substitute, or null if it must not be read. */
export type Substitutes = Map<string, string | null>;

const MAX_IDLE_MS = 2 * 24 * 3_600_000;
/** A substitute that has not been looked up for this long must be looked up again, or it will be evicted. */
export const REFRESH_INTERVAL_MS = 3_600_000;

/** Immutable files on disk, each named by the hash of a key that determines its content. Processes can share it. */
export class SubstituteStore {
  readonly directory: string;

  constructor(directory: string) {
    this.directory = directory;
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(directory)) {
      const path = join(directory, name);
      const idleMs = Date.now() - (statIfExists(path)?.mtimeMs ?? 0);
      if (idleMs > MAX_IDLE_MS) rmSync(path, { recursive: true, force: true });
    }
  }

  find(key: string): string | undefined {
    const path = this.#getPath(key);
    const stats = statIfExists(path);
    if (stats && Date.now() - stats.mtimeMs > REFRESH_INTERVAL_MS) utimesSync(path, new Date(), new Date());
    return stats && path;
  }

  getOrCreate(key: string, createContent: () => Buffer): string {
    const existingPath = this.find(key);
    if (existingPath) return existingPath;
    const temporaryPath = join(this.directory, `tmp-${randomUUID()}`);
    writeFileSync(temporaryPath, createContent());
    return this.moveFile(key, temporaryPath);
  }

  moveFile(key: string, sourcePath: string): string {
    const path = this.#getPath(key);
    renameSync(sourcePath, path);
    return path;
  }

  #getPath(key: string): string {
    return join(this.directory, hash("sha256", key));
  }
}
