import { chmodSync, lstatSync, readdirSync, rmdirSync, rmSync, type Stats, unlinkSync } from "node:fs";
import { basename, dirname, posix } from "node:path";
import { ignoreMissing, type OpenFile, statsAt, withFile, withFolder, withHandle, withName } from "./disk.ts";

const OWNER_ACCESS = 0o700;
const OWNER_READ = 0o400;

export function joinPath(directory: string, name: string): string {
  return directory === "." ? name : `${directory}/${name}`;
}

/** Sorts a directory before its entries, and the workspace first. */
export function comparePaths(a: { path: string }, b: { path: string }): number {
  if (a.path === "." || b.path === ".") return Number(b.path === ".") - Number(a.path === ".");
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

export function getMode({ mode }: Stats): number {
  return mode & 0o7777;
}

/** Identifies one version of a file. It omits ctime, which changes when another hard link is removed. */
export function getStatSignature(stats: Stats | undefined): string {
  if (!stats) return "";
  return stats.isDirectory()
    ? `${stats.ino}:${stats.mode}`
    : `${stats.ino}:${stats.mode}:${stats.size}:${stats.mtimeMs}`;
}

/**
 * Access to a directory tree in which a command may have withdrawn the owner's permissions. Directories get them back
 * as they are entered, and get their own modes again on disposal.
 */
export class FileTree implements Disposable {
  readonly root: string;
  /** The mode that each directory gets on disposal. */
  readonly #finalModes = new Map<string, number>();
  readonly #entered = new Set<string>();

  constructor(root: string) {
    this.root = root;
  }

  getStats(path: string): Stats | undefined {
    if (path !== "." && !this.#enter(posix.dirname(path))) return undefined;
    const stats = ignoreMissing(() => lstatSync(`${this.root}/${path}`, { throwIfNoEntry: false }));
    const mode = this.#finalModes.get(path);
    if (stats?.isDirectory() && mode !== undefined) stats.mode = (stats.mode & ~0o7777) | mode;
    return stats;
  }

  /** The paths of the entries of `directory`. */
  listChildren(directory: string): string[] {
    this.#enter(directory);
    return withFolder(this.root, directory, (pinned) => readdirSync(pinned)).map((name) => joinPath(directory, name));
  }

  /** Opens a file or directory for reading, also if its owner has withdrawn the read permission. */
  read<T>(path: string, stats: Stats, use: (file: OpenFile) => T): T {
    const isLocked = !(stats.mode & OWNER_READ) && isOwned(stats);
    if (isLocked && stats.isDirectory()) this.#enter(path);
    if (!isLocked || stats.isDirectory()) return withFile(this.root, path, use);
    this.#chmod(path, getMode(stats) | OWNER_READ);
    try {
      return withFile(this.root, path, use);
    } finally {
      this.#chmod(path, getMode(stats));
    }
  }

  /** Sets the mode of `directory` on disposal, so that entries can be created in it until then. */
  deferMode(directory: string, mode: number): void {
    if ((mode & OWNER_ACCESS) === OWNER_ACCESS) this.#finalModes.delete(directory);
    else this.#finalModes.set(directory, mode);
  }

  /** Removes `path` and all below it, and follows no symbolic link. */
  remove(path: string): void {
    const stats = this.getStats(path);
    if (!stats) return;
    if (stats.isDirectory()) for (const child of this.listChildren(path)) this.remove(child);
    withName(this.root, path, (name) => (stats.isDirectory() ? rmdirSync(name) : unlinkSync(name)));
    this.#entered.delete(path);
    this.#finalModes.delete(path);
  }

  [Symbol.dispose](): void {
    for (const [path, mode] of [...this.#finalModes].sort(([a], [b]) => getDepth(b) - getDepth(a))) {
      if (statsAt(this.root, path)?.isDirectory()) this.#chmod(path, mode);
    }
    this.#finalModes.clear();
  }

  /** Returns false unless `directory` and each path above it is a directory, and not a link to one. */
  #enter(directory: string): boolean {
    if (this.#entered.has(directory)) return true;
    const stats = this.getStats(directory);
    if (!stats?.isDirectory()) return false;
    this.#entered.add(directory);
    if ((stats.mode & OWNER_ACCESS) !== OWNER_ACCESS && isOwned(stats)) {
      this.#chmod(directory, getMode(stats) | OWNER_ACCESS);
      this.#finalModes.set(directory, getMode(stats));
    }
    return true;
  }

  #chmod(path: string, mode: number): void {
    withHandle(this.root, path, (pinned) => chmodSync(pinned, mode));
  }
}

function isOwned({ uid }: Stats): boolean {
  return uid === process.geteuid?.();
}

function getDepth(path: string): number {
  return path === "." ? 0 : path.split("/").length;
}

/** Removes the absolute path `directory`, which no process may be changing, whatever the modes of its entries. */
export function removeTree(directory: string): void {
  try {
    rmSync(directory, { recursive: true, force: true });
  } catch {
    new FileTree(dirname(directory)).remove(basename(directory));
  }
}
