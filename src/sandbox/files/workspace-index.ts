import type { Stats } from "node:fs";
import { posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { DEFAULT_AGENT, type Permissions } from "../../protocol/agent-profile.ts";
import { type HardLinkGroup, InodeIndex } from "./inode-index.ts";
import {
  createNameRules,
  getAccessThroughLinks,
  listCopyPaths,
  type ProtectedLink,
  resolveProtectedLinks,
} from "./link-rules.ts";
import { isDirectoryAt } from "./real-path.ts";
import { isInRebuildable, isRebuildable } from "./rebuildable.ts";
import { getLevel, type Restriction, reduceRestrictions } from "./restrictions.ts";
import { type Access, createRules, isGitState, isPackagePath, type Rules, stricter } from "./rules.ts";
import { type EntryType, TreeScanner, tryLstat } from "./tree-scanner.ts";

const DEFAULT_RULES = createRules({ permissions: DEFAULT_AGENT.permissions });
const UNRESTRICTED: Access = { read: true, write: "yes" };
const LINKED_OUTSIDE: Access = { read: false, write: "no", why: "is a hard link to a file that is out of reach" };
const GIT_OBJECTS = /\.git\/(?:modules\/.+\/)?(?:objects|lfs)$/;
/** A scan in the background yields to the event loop this often. */
const SLICE_MS = 4;

/**
 * The paths of a workspace that need more than the rules for their names: symbolic and hard links, repositories,
 * files of other owners, and whatever differs from its directory. It is built on first use, and then kept current.
 */
export class WorkspaceIndex implements Disposable {
  /** `.git` directories and bare repositories. */
  readonly repositories = new Set<string>();
  readonly inodes: InodeIndex;
  readonly #root: string;
  readonly #rules: Rules;
  readonly #nameRules: Rules;
  /** By default, no name inside a package is protected. */
  readonly #scansPackages: boolean;
  readonly #directories = new Map<string, { level: Restriction["level"]; isRebuildable: boolean }>();
  /** Whether each path that may need a restriction is a directory. */
  readonly #candidates = new Map([[".", true]]);
  /** Special files, and directories that cannot be listed. */
  readonly #unreadable = new Set<string>();
  readonly #symbolicLinks = new Set<string>();
  #protectedLinks: ProtectedLink[] = [];
  #hardLinkRules: { groups: HardLinkGroup[]; accessByPath: Map<string, Access> } | undefined;
  #restrictions: { key: string; list: Restriction[] } | undefined;
  #isChanged = false;
  #scanner: TreeScanner | undefined;
  #prefetching: Promise<void> | undefined;
  #isPrefetchCancelled = false;

  constructor(root: string, rules: Rules, permissions: Permissions) {
    this.#root = root;
    this.#rules = rules;
    this.inodes = new InodeIndex(root);
    this.#nameRules = createNameRules(permissions);
    this.#scansPackages = !permissions.read.includes("**") || permissions.read.some((glob) => glob.startsWith("!"));
  }

  /** The rules for `path`, and for each protected symbolic link to it as of the last refresh. */
  getAccess(path: string, isDirectory?: boolean): Access {
    return getAccessThroughLinks(this.#protectedLinks, this.#rules, path, isDirectory);
  }

  /** The strictest access among the names of the hard-linked file `path`. */
  getHardLinkAccess(path: string): Access {
    if (isInRebuildable(this.#root, path)) return UNRESTRICTED;
    // A link that was made outside the workspace raises no event here.
    this.inodes.addFile(path);
    return this.#getHardLinkRules().get(path) ?? LINKED_OUTSIDE;
  }

  /** Begins with the workspace itself. The same array is returned until something changes. */
  listRestrictions(): Restriction[] {
    const hardLinkAccess = this.#getHardLinkRules();
    // The access to a repository depends on who changed it last.
    const key = [...this.repositories].map((path) => this.#rules(path, true).write).join();
    if (this.#restrictions?.key === key) return this.#restrictions.list;
    const paths = new Map(this.#candidates);
    for (const path of this.repositories) paths.set(path, true);
    for (const path of hardLinkAccess.keys()) paths.set(path, false);
    for (const { target, isHidden } of this.#protectedLinks) {
      for (const path of [target, ...(isHidden ? listCopyPaths(this.#root, target) : [])]) {
        const stats = tryLstat(this.#root, path);
        if (stats) paths.set(path, stats.isDirectory());
      }
    }
    const candidates = [...paths].map(([path, isDirectory]): Restriction => {
      const access = hardLinkAccess.get(path) ?? this.getAccess(path, isDirectory);
      return { path, isDirectory, level: this.#unreadable.has(path) ? "hidden" : getLevel(access) };
    });
    this.#restrictions = { key, list: reduceRestrictions(candidates) };
    return this.#restrictions.list;
  }

  /** Brings `getAccess` up to date. It reads directories, and the status of no file. */
  refreshNames(): void {
    this.#getScanner().refresh();
    if (!this.#isChanged) return;
    this.#isChanged = false;
    this.#restrictions = this.#hardLinkRules = undefined;
    this.#protectedLinks = resolveProtectedLinks(this.#root, this.#symbolicLinks, [this.#nameRules, this.#rules]);
  }

  /** The paths that changed since the last call. `DIRECTORY/.` stands for the attributes of a directory. */
  takeChanges(): Set<string> {
    this.refreshNames();
    return this.#getScanner().takeChanges();
  }

  /** Does the first scan without blocking the event loop, so that it overlaps with inference and the sandbox's start. */
  prefetch(): Promise<void> {
    this.#prefetching ??= (async () => {
      for (let hasWork = true; hasWork; ) {
        await setImmediate();
        if (this.#isPrefetchCancelled) return;
        const deadline = performance.now() + SLICE_MS;
        do hasWork = this.#getScanner().scanNext() || this.inodes.statNext();
        while (hasWork && performance.now() < deadline);
      }
    })();
    return this.#prefetching;
  }

  cancelPrefetch(): void {
    this.#isPrefetchCancelled = true;
  }

  [Symbol.dispose](): void {
    this.cancelPrefetch();
    this.#scanner?.[Symbol.dispose]();
  }

  #getScanner(): TreeScanner {
    this.#scanner ??= new TreeScanner(this.#root, {
      onEntry: (path, type, parent) => this.#addEntry(path, type, parent),
      onRemoved: (path) => this.#removeEntry(path),
      onDirectory: (path, stats, entries) => this.#addDirectory(path, stats, entries),
    });
    return this.#scanner;
  }

  #addDirectory(path: string, stats: Stats, entries: ReadonlyMap<string, EntryType> | undefined): void {
    const parent = path === "." ? undefined : this.#directories.get(posix.dirname(path));
    const level = getLevel(this.#rules(path, true));
    this.#directories.set(path, { level, isRebuildable: parent?.isRebuildable || isRebuildable(this.#root, path) });
    this.#isChanged = true;
    this.inodes.update(path, stats);
    if (entries) this.#unreadable.delete(path);
    else this.#addUnreadable(path, true);
    if (["HEAD", "objects", "refs"].every((name) => entries?.has(name))) this.repositories.add(path);
  }

  #addEntry(path: string, type: EntryType, parentPath: string): boolean {
    const parent = this.#directories.get(parentPath);
    const isDirectory = type === "directory";
    const level = getLevel(this.#rules(path, isDirectory));
    this.#isChanged = true;
    if (type === "file" && parent?.level !== "hidden" && !parent?.isRebuildable) this.inodes.addFile(path);
    if (type === "special") this.#addUnreadable(path, false);
    if (type === "link") this.#addSymbolicLink(path);
    else if (level !== parent?.level) this.#candidates.set(path, isDirectory);
    if (!isDirectory || GIT_OBJECTS.test(path)) return false;
    if (path.endsWith(".git") && isGitState(path)) this.repositories.add(path);
    // A directory of keys is scanned for its links.
    if (level === "hidden") return !DEFAULT_RULES(path, true).read;
    return this.#scansPackages || !isPackagePath(path);
  }

  /** A mount on a link would land on its target, so a link can only be hidden. */
  #addSymbolicLink(path: string): void {
    this.#symbolicLinks.add(path);
    const isHidden = !this.#rules(path, false).read && !this.#rules(path, isDirectoryAt(`${this.#root}/${path}`)).read;
    if (isHidden) this.#addUnreadable(path, false);
  }

  #addUnreadable(path: string, isDirectory: boolean): void {
    this.#unreadable.add(path);
    this.#candidates.set(path, isDirectory);
  }

  #removeEntry(path: string): void {
    this.#isChanged = true;
    this.inodes.update(path, undefined);
    for (const paths of [
      this.repositories,
      this.#directories,
      this.#candidates,
      this.#unreadable,
      this.#symbolicLinks,
    ]) {
      paths.delete(path);
    }
  }

  #getHardLinkRules(): Map<string, Access> {
    this.refreshNames();
    const groups = this.inodes.listHardLinkGroups(() =>
      this.#getScanner()
        .listFiles()
        .filter((path) => !this.#directories.get(posix.dirname(path))?.isRebuildable),
    );
    if (this.#hardLinkRules?.groups === groups) return this.#hardLinkRules.accessByPath;
    const entries = groups.flatMap(({ paths, isComplete }) => {
      const access = isComplete ? paths.map((path) => this.getAccess(path)).reduce(stricter) : LINKED_OUTSIDE;
      return paths.map((path) => [path, access] as const);
    });
    this.#restrictions = undefined;
    this.#hardLinkRules = { groups, accessByPath: new Map(entries) };
    return this.#hardLinkRules.accessByPath;
  }
}
