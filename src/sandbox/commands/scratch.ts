import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { tryLock } from "../../system/lock.ts";
import { removeTree } from "../files/file-tree.ts";
import { tryLstat } from "../files/tree-scanner.ts";
import { tryRead } from "../try-read.ts";
import { getScratchDirectory } from "./scratch-path.ts";

/** What commands call each directory. */
const NAMES = { home: "~", tmp: "/tmp", shm: "/dev/shm" };
/** The directories that tools fill on their own. */
const CACHE_DIRECTORY =
  /^(?:home\/(?:\.(?:cache\/[^/]+|npm|node-gyp|gradle|m2|rustup|pyenv|java|config\/go)|Library\/Caches)|tmp\/(?:node-compile-cache|(?:v8-compile-cache-|pytest-of-|hsperfdata_|jest_|tsx-)\w+|go-build\d+))$/;
const MAX_EXAMINED_ENTRIES = 500;

/** A file that commands wrote outside the workspace. */
export interface ScratchFile {
  /** As commands name it. */
  name: string;
  /** Where it is stored. */
  path: string;
}

/**
 * The private home, /tmp and /dev/shm of a run's sandbox. They are directories in Callwright's home, and outlast the
 * sandbox if they hold a file, because a command may have moved its only copy there. A follow-up gets them back.
 */
export class Scratch implements Disposable {
  readonly directories: Record<keyof typeof NAMES, string>;
  readonly #root: string;
  readonly #lock: Disposable | undefined;
  readonly #reported = new Set<string>();
  #conflictDirectory: string | undefined;

  constructor(home: string, runId: string) {
    const directory = getScratchDirectory(home, runId);
    this.#lock = tryLock(join(home, "locks", `scratch-${basename(directory)}`));
    // Another process has a sandbox for the same run.
    const root = this.#lock ? directory : join(directory, randomUUID());
    this.#root = root;
    this.directories = { home: join(root, "home"), tmp: join(root, "tmp"), shm: join(root, "shm") };
    for (const path of Object.values(this.directories)) mkdirSync(path, { recursive: true, mode: 0o700 });
    this.takeNewFiles();
  }

  /** The files that have appeared since the last call, and still exist. */
  takeNewFiles(): ScratchFile[] {
    const files = this.#listFiles().filter(({ path }) => !this.#reported.has(path));
    for (const { path } of files) this.#reported.add(path);
    return files;
  }

  /** Moves `source`, a command's version of the workspace file `path`, here. Returns where it is. */
  keepConflict(source: string, path: string): string {
    this.#conflictDirectory ??= join(this.#root, "conflicts", randomUUID().slice(0, 8));
    const target = join(this.#conflictDirectory, path);
    mkdirSync(dirname(target), { recursive: true });
    renameSync(source, target);
    return target;
  }

  /** Until this is called, a path's latest version in conflict replaces the one before. */
  beginCommand(): void {
    this.#conflictDirectory = undefined;
  }

  /** No process of the sandbox may be left. */
  [Symbol.dispose](): void {
    using _lock = this.#lock;
    const hasOtherEntries = tryRead(() => readdirSync(this.#root))?.some((name) => !(name in NAMES));
    if (!hasOtherEntries && this.#listFiles().length === 0) removeTree(this.#root);
  }

  /** Nearest first. Mount points are empty, and so are not listed. */
  #listFiles(): ScratchFile[] {
    const files: ScratchFile[] = [];
    const queue = Object.entries(NAMES);
    for (const [path, name] of queue) {
      const stats = tryLstat(this.#root, path);
      if (stats?.isDirectory() && CACHE_DIRECTORY.test(path)) continue;
      const absolute = join(this.#root, path);
      // A directory that cannot be examined may hold files.
      const children =
        stats?.isDirectory() && queue.length < MAX_EXAMINED_ENTRIES ? tryRead(() => readdirSync(absolute)) : undefined;
      if (!children && stats && stats.size > 0 && !stats.isSymbolicLink()) files.push({ name, path: absolute });
      for (const child of children ?? []) {
        queue.push([`${path}/${child}`, `${name}/${child}`]);
      }
    }
    return files.slice(0, MAX_EXAMINED_ENTRIES);
  }
}
