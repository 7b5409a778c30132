import { posix } from "node:path";
import type { MaskContext } from "./hidden-blobs.ts";
import type { History } from "./history.ts";
import type { HostGit } from "./host-git.ts";
import { type IndexEntry, IndexFile } from "./index-file.ts";
import { ObjectStore } from "./object-store.ts";
import type { Repository } from "./repository.ts";

/** A snapshot of one repository's objects and indexes, and of which of its paths are hidden. */
export class RepositoryScan {
  readonly repository: Repository;
  readonly objects: ObjectStore;
  readonly indexes: IndexFile[];
  /** The paths in the repository's history that are hidden, relative to a work tree. */
  readonly hiddenHistoryPaths: string[] = [];
  /** Every path in the history that is named `.gitmodules` or `.lfsconfig`. */
  readonly configHistoryPaths: string[] = [];
  readonly #context: MaskContext;
  /** The work trees whose access rules apply to the history. */
  readonly #workTreePaths: string[];
  #lastPathRowId = 0;

  /** Reuses what is still valid of `previous`, an earlier scan of the same repository. */
  constructor(repository: Repository, context: MaskContext, git: HostGit, previous?: RepositoryScan) {
    this.repository = repository;
    this.#context = context;
    // Git writes objects before the index that refers to them, so this order finds every object of an index.
    this.indexes = repository.workTrees.flatMap(
      (workTree) => IndexFile.read(repository, workTree, git, previous?.indexes ?? []) ?? [],
    );
    this.objects = new ObjectStore(repository, previous?.objects);
    // A linked work tree in a hidden directory does not hide the history that it shares with the main one.
    this.#workTreePaths = repository.workTrees.flatMap(({ path }, index) =>
      path && (index === 0 || !context.isHidden(path, true)) ? path : [],
    );
    if (previous && previous.#context === context && previous.#workTreePaths.join() === this.#workTreePaths.join()) {
      this.hiddenHistoryPaths = previous.hiddenHistoryPaths;
      this.configHistoryPaths = previous.configHistoryPaths;
      this.#lastPathRowId = previous.#lastPathRowId;
    }
  }

  async scanHistory(history: History, git: HostGit): Promise<void> {
    const { gitDirectory } = this.repository;
    await history.scanObjects(this.repository, this.objects, git);
    const orphanIds = new Set(history.listOrphans(gitDirectory));
    history.addVersions(
      gitDirectory,
      this.indexes.flatMap(({ entries }) => entries.filter(({ id }) => orphanIds.has(id))),
    );
    for (const { rowId, path } of history.listPaths(gitDirectory, this.#lastPathRowId)) {
      if (this.isHiddenInHistory(path)) this.hiddenHistoryPaths.push(path);
      else if (/(?:^|\/)\.(?:gitmodules|lfsconfig)$/.test(path)) this.configHistoryPaths.push(path);
      this.#lastPathRowId = rowId;
    }
  }

  isHiddenInHistory(path: string): boolean {
    return this.#workTreePaths.some((workTreePath) => this.#context.isHidden(joinPath(workTreePath, path)));
  }

  getHiddenEntries({ entries, workTree }: IndexFile): IndexEntry[] {
    const workTreePath = workTree.path;
    if (workTreePath === undefined) return entries.filter(({ path }) => this.isHiddenInHistory(path));
    return entries.filter(({ path, isSubmodule }) => this.#context.isHidden(joinPath(workTreePath, path), isSubmodule));
  }
}

function joinPath(directory: string, path: string): string {
  return directory === "." ? path : posix.join(directory, path);
}
