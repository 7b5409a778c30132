import { join, posix } from "node:path";
import { isWithin } from "../files/paths.ts";
import type { Rules } from "../files/rules.ts";
import { HiddenBlobFinder, MaskContext } from "./hidden-blobs.ts";
import { BlobHasher, HiddenFiles } from "./hidden-files.ts";
import { History } from "./history.ts";
import { HostGit } from "./host-git.ts";
import { Repository } from "./repository.ts";
import { RepositoryMask } from "./repository-mask.ts";
import { RepositoryScan } from "./repository-scan.ts";
import { REFRESH_INTERVAL_MS, SubstituteStore, type Substitutes } from "./substitute-store.ts";

export interface GitMaskOptions {
  root: string;
  /** Its results are cached: create a new `GitMask` when the permissions change. */
  access: Rules;
  /** Private to the host, one for each workspace, and persistent. */
  cacheDirectory: string;
}

/**
 * Computes the files that commands see in place of git's own, so that git works but cannot produce a hidden file's
 * content or a credential. It never writes to a repository.
 */
export class GitMask {
  readonly #options: GitMaskOptions;
  readonly #hasher: BlobHasher;
  #state:
    | { context: MaskContext; hiddenFiles: HiddenFiles; store: SubstituteStore; finder: HiddenBlobFinder }
    | undefined;
  #scans = new Map<string, RepositoryScan>();
  #masks: RepositoryMask[] = [];
  /** The git directories that could not be scanned, and are hidden entirely. */
  #failedDirectories: string[] = [];
  #latest = { gitDirectories: "", hiddenPaths: "", updatedAt: 0, substitutes: new Map() as Substitutes };
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: GitMaskOptions) {
    this.#options = options;
    this.#hasher = new BlobHasher(options.root);
  }

  /**
   * Returns each workspace-relative path to mask, which need not exist, with the absolute path of an immutable
   * substitute file, or null if commands must not read it. Returns the same map while nothing has changed.
   *
   * @param gitDirectories Every `.git` directory and bare repository, relative to the workspace.
   * @param hiddenPaths The existing files that commands see as placeholders. Git is made to ignore the untracked ones.
   * @param hiddenDirectories The outermost hidden directories. The content of their files is hidden in git too.
   */
  update(gitDirectories: string[], hiddenPaths: string[] = [], hiddenDirectories: string[] = []): Promise<Substitutes> {
    const result = this.#queue.then(() => this.#update(gitDirectories, hiddenPaths, hiddenDirectories));
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Returns the bytes to store for a command's version of the substituted `path`, or undefined to reject it. */
  unmask(path: string, bytes: Buffer): Buffer | undefined {
    try {
      return this.#masks.find(({ unmaskers }) => unmaskers.has(path))?.unmaskers.get(path)?.(bytes);
    } catch {
      return undefined;
    }
  }

  /**
   * Whether a command must not create, change or delete `path`. If one does, reject all of its changes to that git
   * directory: its refs may refer to a rejected pack. Git also sets the mtime of these files, which is not a change.
   */
  isReadOnly(path: string): boolean {
    return (
      this.#failedDirectories.some((directory) => isWithin(path, directory)) ||
      this.#masks.some((mask) => mask.isReadOnly(path))
    );
  }

  async #update(gitDirectories: string[], hiddenPaths: string[], hiddenDirectories: string[]): Promise<Substitutes> {
    if (gitDirectories.length === 0 && this.#latest.gitDirectories === "") return this.#latest.substitutes;
    const inputs = {
      gitDirectories: gitDirectories.join("\0"),
      hiddenPaths: [...hiddenPaths, "", ...hiddenDirectories].join("\0"),
    };
    const isStale =
      Date.now() - this.#latest.updatedAt > REFRESH_INTERVAL_MS ||
      inputs.hiddenPaths !== this.#latest.hiddenPaths ||
      this.#state?.hiddenFiles.tracker.hasChanged();
    const currentScans = new Set(
      isStale ? [] : this.#scans.values().filter(({ repository }) => !repository.tracker.hasChanged()),
    );
    const isCurrent = !isStale && currentScans.size === this.#scans.size && this.#failedDirectories.length === 0;
    if (isCurrent && inputs.gitDirectories === this.#latest.gitDirectories) return this.#latest.substitutes;

    const { root, access, cacheDirectory } = this.#options;
    if (isStale || !this.#state) {
      const context = new MaskContext(access, hiddenPaths);
      const store = new SubstituteStore(join(cacheDirectory, "git-substitutes"));
      const hiddenFiles = new HiddenFiles(root, hiddenPaths, hiddenDirectories);
      const finder = new HiddenBlobFinder(root, context, store.directory, hiddenFiles, this.#hasher);
      this.#state = { context, hiddenFiles, store, finder };
    }
    const { context, store, finder } = this.#state;
    // If this update throws, the next one starts over.
    this.#latest.updatedAt = 0;
    using history = new History(cacheDirectory);

    const scans = new Map<string, RepositoryScan>();
    const failedDirectories: string[] = [];
    const pending = new Map<string, string | undefined>(gitDirectories.toSorted().map((path) => [path, undefined]));
    for (const [directory, defaultWorkTree] of pending) {
      if (context.isHidden(directory, true)) continue;
      try {
        const previous = this.#scans.get(directory);
        let scan = previous;
        if (!scan || !currentScans.has(scan)) {
          const repository = new Repository(root, directory, defaultWorkTree);
          using git = new HostGit(repository, store.directory);
          scan = new RepositoryScan(repository, context, git, previous);
          await scan.scanHistory(history, git);
        }
        scans.set(directory, scan);
        for (const [path, workTree] of scan.repository.submodules) pending.set(path, workTree);
      } catch {
        failedDirectories.push(directory);
      }
    }

    const masks: RepositoryMask[] = [];
    const hiddenBlobs = await finder.findBlobs([...scans.values()], history).catch(() => undefined);
    for (const [directory, scan] of scans) {
      const mask = new RepositoryMask(scan, context, store);
      const isBuilt =
        hiddenBlobs &&
        (await mask.build(hiddenBlobs).then(
          () => true,
          () => false,
        ));
      if (isBuilt) masks.push(mask);
      else failedDirectories.push(directory);
    }
    const isInFailedDirectory = (path: string) =>
      failedDirectories.some((directory) => isWithin(posix.dirname(path), directory));
    const entries = [
      ...masks.flatMap((mask) => [...mask.substitutes]),
      ...failedDirectories.map((path) => [path, null] as const),
    ];
    const substitutes: Substitutes = new Map(entries.filter(([path]) => !isInFailedDirectory(path)));
    [this.#scans, this.#masks, this.#failedDirectories] = [scans, masks, failedDirectories];
    this.#latest = { ...inputs, updatedAt: Date.now(), substitutes };
    return substitutes;
  }
}
