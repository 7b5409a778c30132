import type { Stats } from "node:fs";
import { tryLstat } from "./tree-scanner.ts";

/** The names that one file has in the workspace. */
export interface HardLinkGroup {
  paths: string[];
  stats: Stats;
  /** False if the file has a name elsewhere. */
  isComplete: boolean;
}

const CLOCK_TOLERANCE_MS = 20;
const [USER_ID, GROUP_ID] = [process.geteuid?.() ?? 0, process.getegid?.() ?? 0];

/** Whether the owner or group is not this process's, and so is not mapped in the sandbox. */
export function isForeign({ uid, gid }: Stats): boolean {
  return uid !== USER_ID || gid !== GROUP_ID;
}

/** The part of a workspace's index that needs the status of each file: hard links and owners. */
export class InodeIndex {
  /** Files and directories whose owner or group is not this process's. */
  readonly foreignEntries = new Map<string, Stats>();
  readonly #root: string;
  readonly #hardLinks = new Map<string, Stats>();
  readonly #unexamined: string[] = [];
  #groups: HardLinkGroup[] | undefined;
  /** A link that is older than this, in milliseconds since the epoch, has been seen under all its names. */
  #examinedAtMs = Date.now() - CLOCK_TOLERANCE_MS;

  constructor(root: string) {
    this.#root = root;
  }

  /** Queues `path` for `statNext`. */
  addFile(path: string): void {
    this.#unexamined.push(path);
  }

  /** Reads the status of one queued file. Returns false if there was none. */
  statNext(): boolean {
    const path = this.#unexamined.pop();
    if (path !== undefined) this.update(path, tryLstat(this.#root, path));
    return path !== undefined;
  }

  update(path: string, stats: Stats | undefined): void {
    if (stats && isForeign(stats)) this.foreignEntries.set(path, stats);
    else this.foreignEntries.delete(path);
    const linked = stats?.isFile() && stats.nlink > 1 ? stats : undefined;
    const previous = this.#hardLinks.get(path);
    if (previous?.ino !== linked?.ino || previous?.nlink !== linked?.nlink) this.#groups = undefined;
    if (linked) this.#hardLinks.set(path, linked);
    else this.#hardLinks.delete(path);
  }

  /** The same array is returned until something changes. `listFiles` gives every file that could be in a group. */
  listHardLinkGroups(listFiles: () => Iterable<string> = () => []): HardLinkGroup[] {
    while (this.statNext());
    if (this.#groups) return this.#groups;
    // Adding or removing a link raises no event for the file's other names, so they are examined again.
    let groups = this.#groupAfterExamining([...this.#hardLinks.keys()]);
    const isNew = ({ stats }: HardLinkGroup) => stats.ctimeMs >= this.#examinedAtMs;
    if (groups.some((group) => !group.isComplete && isNew(group))) {
      this.#examinedAtMs = Date.now() - CLOCK_TOLERANCE_MS;
      groups = this.#groupAfterExamining(listFiles());
    }
    this.#groups = groups;
    return groups;
  }

  #groupAfterExamining(paths: Iterable<string>): HardLinkGroup[] {
    for (const path of paths) this.update(path, tryLstat(this.#root, path));
    const groups = new Map<string, HardLinkGroup>();
    for (const [path, stats] of this.#hardLinks) {
      const group = groups.getOrInsert(`${stats.dev}:${stats.ino}`, { paths: [], stats, isComplete: false });
      group.isComplete = group.paths.push(path) >= stats.nlink;
    }
    return [...groups.values()];
  }
}
