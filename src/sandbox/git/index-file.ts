import { hash } from "node:crypto";
import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { decodePath, type HostGit } from "./host-git.ts";
import type { Repository, WorkTree } from "./repository.ts";

const SUBMODULE_MODE = "160000";

export interface IndexEntry {
  id: string;
  /** Relative to the work tree. */
  path: string;
  /** `path` as git's bytes, in Latin-1. */
  rawPath: string;
  isSubmodule: boolean;
  /** False if the entry is unmerged, or has the skip-worktree flag already. */
  canSkip: boolean;
}

/** A snapshot of a work tree's index. */
export class IndexFile {
  readonly path: string;
  readonly workTree: WorkTree;
  readonly digest: string;
  entries: IndexEntry[] = [];
  readonly #repository: Repository;
  readonly #bytes: Buffer;

  private constructor(repository: Repository, workTree: WorkTree, bytes: Buffer) {
    this.path = posix.join(workTree.gitDirectory, "index");
    this.workTree = workTree;
    this.digest = hash("sha1", bytes);
    this.#repository = repository;
    this.#bytes = bytes;
  }

  /** Returns undefined if `workTree` has no index. Reuses the entries of an equal index in `previous`. */
  static read(repository: Repository, workTree: WorkTree, git: HostGit, previous: IndexFile[]): IndexFile | undefined {
    const bytes = repository.readFile(posix.join(workTree.gitDirectory, "index"));
    if (!bytes) return undefined;
    const index = new IndexFile(repository, workTree, bytes);
    index.entries = previous.find(({ digest }) => digest === index.digest)?.entries ?? index.#listEntries(git, bytes);
    return index;
  }

  /** Returns the work tree's modified files, and its untracked files that no `.gitignore` excludes. */
  async listChangedPaths(git: HostGit): Promise<string[]> {
    const args = ["ls-files", "-z", "--modified", "--others", "--exclude-per-directory=.gitignore"];
    const output = await git.run(args, [], this.#copyIndex(git, this.#bytes));
    return output.split("\0").slice(0, -1).map(decodePath);
  }

  /** Returns this index with the skip-worktree flag set on `entries`, so that git does not look at those files. */
  setSkipWorktree(git: HostGit, entries: IndexEntry[]): Buffer {
    return this.#updateIndex(git, this.#bytes, "--skip-worktree", entries);
  }

  /** Returns the index `bytes` without the skip-worktree flag on the entries that `shouldClear` selects. */
  clearSkipWorktree(git: HostGit, bytes: Buffer, shouldClear: (entry: IndexEntry) => boolean): Buffer {
    const entries = this.#listEntries(git, bytes, "S").filter(shouldClear);
    return entries.length > 0 ? this.#updateIndex(git, bytes, "--no-skip-worktree", entries) : bytes;
  }

  #listEntries(git: HostGit, bytes: Buffer, tag = ""): IndexEntry[] {
    const output = git.runSync(["ls-files", "-z", "--stage", "-t"], "", this.#copyIndex(git, bytes));
    const records = output.split("\0").slice(0, -1);
    return records
      .filter((record) => record.startsWith(tag))
      .map((record) => {
        const tabOffset = record.indexOf("\t");
        const [status, mode, id = ""] = record.slice(0, tabOffset).split(" ");
        const rawPath = record.slice(tabOffset + 1);
        return {
          id,
          path: decodePath(rawPath),
          rawPath,
          isSubmodule: mode === SUBMODULE_MODE,
          canSkip: status === "H",
        };
      });
  }

  #updateIndex(git: HostGit, bytes: Buffer, option: string, entries: IndexEntry[]): Buffer {
    const input = entries.map(({ rawPath }) => `${rawPath}\0`).join("");
    git.runSync(["update-index", option, "-z", "--stdin"], input, this.#copyIndex(git, bytes));
    return readFileSync(join(git.directory, "index"));
  }

  /** Makes `bytes` the index of the temporary git directory, and returns the environment for its work tree. */
  #copyIndex(git: HostGit, bytes: Buffer): NodeJS.ProcessEnv {
    const { root, tracker } = this.#repository;
    const copyPath = join(git.directory, "index");
    writeFileSync(copyPath, bytes);
    // Git trusts an entry's timestamp only if the index is newer.
    const stats = bytes === this.#bytes ? tracker.stat(join(root, this.path)) : undefined;
    if (stats) utimesSync(copyPath, stats.atime, stats.mtime);
    for (const path of this.#repository.listPaths(this.workTree.gitDirectory)) {
      const sharedIndex = basename(path).startsWith("sharedindex.") && this.#repository.readFile(path);
      if (sharedIndex) writeFileSync(join(git.directory, basename(path)), sharedIndex);
    }
    return { GIT_WORK_TREE: this.workTree.path ? join(root, this.workTree.path) : git.directory };
  }
}
