import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { tryRead } from "../try-read.ts";
import { DirectoryWatcher } from "./directory-watcher.ts";
import { joinPath } from "./file-tree.ts";

export type EntryType = "file" | "directory" | "link" | "special";

export interface ScanListener {
  /** Called for a new or changed entry. For a directory, it returns whether to scan its entries. */
  onEntry(path: string, type: EntryType, parent: string): boolean;
  onRemoved(path: string): void;
  /** `entries` is undefined if the directory cannot be listed. */
  onDirectory(path: string, stats: Stats, entries: ReadonlyMap<string, EntryType> | undefined): void;
}

interface DirectoryRecord {
  inode: number;
  mode: number;
  entries: Map<string, EntryType>;
  watch?: number;
}

/** A ctime this recent may stay the same through another change. File systems with whole seconds round to two. */
export function isRecent({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs <= (ctimeMs % 1000 === 0 ? 2000 : 20);
}

/** Scans a directory tree once, and afterwards only what changed: by inotify, or else by each directory's ctime. */
export class TreeScanner implements Disposable {
  readonly #root: string;
  readonly #listener: ScanListener;
  readonly #directories = new Map<string, DirectoryRecord>();
  /** The ctime of each directory that has no watch, or undefined if it must be listed again. */
  readonly #polled = new Map<string, number | undefined>();
  readonly #unlisted = new Set(["."]);
  #changes = new Set<string>();
  #watcher: DirectoryWatcher | undefined;

  constructor(root: string, listener: ScanListener) {
    this.#root = root;
    this.#listener = listener;
    this.#watcher = DirectoryWatcher.open(root);
  }

  /** Lists one directory that is due. Returns false if there was none. */
  scanNext(): boolean {
    const [directory] = this.#unlisted;
    if (directory === undefined) return false;
    this.#unlisted.delete(directory);
    this.#listDirectory(directory);
    return true;
  }

  /** Reports every change so far to the listener. */
  refresh(): void {
    const { paths = [], isComplete = true } = this.#watcher?.readChanges() ?? {};
    for (const path of paths) this.#updatePath(path);
    if (!isComplete) for (const directory of this.#directories.keys()) this.#unlisted.add(directory);
    for (const [directory, ctimeMs] of this.#polled) {
      if (ctimeMs === undefined || tryLstat(this.#root, directory)?.ctimeMs !== ctimeMs) this.#unlisted.add(directory);
    }
    for (const directory of this.#unlisted) {
      this.#unlisted.delete(directory);
      this.#listDirectory(directory);
    }
  }

  /** The paths that changed since the last call. `DIRECTORY/.` stands for the attributes of a directory. */
  takeChanges(): Set<string> {
    const changes = this.#changes;
    this.#changes = new Set();
    return changes;
  }

  listFiles(): IteratorObject<string> {
    return this.#directories
      .entries()
      .flatMap(([directory, { entries }]) =>
        entries.entries().flatMap(([name, type]) => (type === "file" ? [joinPath(directory, name)] : [])),
      );
  }

  /** Later refreshes poll. */
  [Symbol.dispose](): void {
    this.#watcher?.[Symbol.dispose]();
    this.#watcher = undefined;
    for (const directory of this.#directories.keys()) this.#polled.set(directory, undefined);
  }

  #listDirectory(path: string): void {
    const stats = tryLstat(this.#root, path);
    if (!stats?.isDirectory()) return;
    const previous = this.#directories.get(path);
    if (previous && previous.inode !== stats.ino) this.#changes.add(path);
    else if (previous && previous.mode !== stats.mode) this.#changes.add(`${path}/.`);
    // The watch comes first, so that no change falls between it and the listing.
    const watch = this.#watcher?.addWatch(path);
    const listing = tryRead(() => readdirSync(`${this.#root}/${path}`, { withFileTypes: true }));
    const entries = new Map(listing?.map((entry) => [entry.name, getEntryType(entry)]));
    this.#directories.set(path, { inode: stats.ino, mode: stats.mode, entries, watch });
    if (watch === undefined) this.#polled.set(path, isRecent(stats) ? undefined : stats.ctimeMs);
    else this.#polled.delete(path);

    for (const [name, type] of previous?.entries ?? []) {
      if (entries.get(name) !== type) this.#removeEntry(joinPath(path, name));
    }
    this.#listener.onDirectory(path, stats, listing && entries);
    for (const [name, type] of entries) {
      const child = joinPath(path, name);
      if (previous && !previous.entries.has(name)) this.#changes.add(child);
      if (this.#listener.onEntry(child, type, path) && !this.#directories.has(child)) this.#unlisted.add(child);
    }
  }

  #updatePath(path: string): void {
    const stats = tryLstat(this.#root, path);
    if (stats?.isDirectory() && this.#directories.get(path)?.inode === stats.ino) {
      this.#changes.add(`${path}/.`);
      this.#unlisted.add(path);
      return;
    }
    const [parent, name] = [posix.dirname(path), posix.basename(path)];
    const record = this.#directories.get(parent);
    if (!record || path === ".") return;
    this.#removeEntry(path);
    record.entries.delete(name);
    if (!stats) return;
    const type = getEntryType(stats);
    record.entries.set(name, type);
    if (this.#listener.onEntry(path, type, parent)) this.#unlisted.add(path);
  }

  #removeEntry(path: string, isTopmost = true): void {
    if (isTopmost) this.#changes.add(path);
    this.#listener.onRemoved(path);
    const record = this.#directories.get(path);
    if (!record) return;
    this.#directories.delete(path);
    this.#polled.delete(path);
    if (record.watch !== undefined) this.#watcher?.forgetWatch(record.watch, path);
    for (const name of record.entries.keys()) this.#removeEntry(joinPath(path, name), false);
  }
}

/** Several times quicker than `statsAt`, but it follows links in the directories above `path`. */
export function tryLstat(root: string, path: string): Stats | undefined {
  return tryRead(() => lstatSync(`${root}/${path}`, { throwIfNoEntry: false }));
}

function getEntryType(entry: Dirent | Stats): EntryType {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "directory";
  return entry.isSymbolicLink() ? "link" : "special";
}
