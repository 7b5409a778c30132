import { join, posix } from "node:path";
import type { Rules } from "../files/rules.ts";
import { statIfExists } from "./file-tracker.ts";
import { type BlobHasher, EMPTY_BLOB_IDS, type HiddenFiles } from "./hidden-files.ts";
import type { History } from "./history.ts";
import { HostGit } from "./host-git.ts";
import { redactConfig } from "./redact.ts";
import type { RepositoryScan } from "./repository-scan.ts";

const MAX_CONFIG_BYTES = 20e6;

/** Which workspace-relative paths are hidden: those that `access` denies, and the existing files in `hiddenPaths`. */
export class MaskContext {
  readonly hiddenPaths: ReadonlySet<string>;
  readonly #access: Rules;
  readonly #results = new Map<string, boolean>();

  constructor(access: Rules, hiddenPaths: Iterable<string>) {
    this.#access = access;
    this.hiddenPaths = new Set(hiddenPaths);
  }

  isHidden(path: string, isDirectory = false): boolean {
    if (this.hiddenPaths.has(path)) return true;
    if (isDirectory) return !this.#access(path, true).read;
    return this.#results.getOrInsertComputed(path, () => !this.#access(path).read);
  }
}

/**
 * Decides which blobs are hidden, in all of a workspace's repositories at once:
 * - each version of a hidden path, and its earlier versions under other paths;
 * - each version of a path that a hidden one was renamed to, unless the work tree has that path;
 * - the content of a hidden file, whatever path it was committed at;
 * - a blob that has no known path, as `git add .env && git reset` leaves.
 *
 * A blob that is the content of a readable file is exempt.
 */
export class HiddenBlobFinder {
  readonly #root: string;
  readonly #context: MaskContext;
  readonly #temporaryDirectory: string;
  readonly #hiddenFiles: HiddenFiles;
  readonly #hasher: BlobHasher;
  /** The blob ids of the hidden files of each size that some blob has. */
  readonly #hiddenFileIds = new Map<number, string[]>();
  readonly #exemptIds = new Set(EMPTY_BLOB_IDS);
  /** The blobs that have been compared with the modified and untracked files. */
  readonly #comparedIds = new Set<string>();
  /** The redacted content of each version of `.gitmodules`, or undefined if it has no credentials. */
  readonly #redactedConfigs = new Map<string, Buffer | undefined>();

  constructor(
    root: string,
    context: MaskContext,
    temporaryDirectory: string,
    hiddenFiles: HiddenFiles,
    hasher: BlobHasher,
  ) {
    this.#root = root;
    this.#context = context;
    this.#temporaryDirectory = temporaryDirectory;
    this.#hiddenFiles = hiddenFiles;
    this.#hasher = hasher;
  }

  /** Returns the placeholder content of each hidden blob. */
  async findBlobs(scans: RepositoryScan[], history: History): Promise<Map<string, Buffer>> {
    const secretIds = scans.flatMap((scan) => [
      ...scan.hiddenHistoryPaths.flatMap((path) => history.listVersions(scan.repository.gitDirectory, path)),
      ...this.#listRenamedVersions(scan, history),
      ...scan.indexes.flatMap((index) =>
        scan.getHiddenEntries(index).flatMap(({ id, isSubmodule }) => (isSubmodule ? [] : id)),
      ),
    ]);
    const orphanIds = scans.flatMap(({ repository }) => history.listOrphans(repository.gitDirectory));
    const hiddenFileIds = this.#hashHiddenFiles(history);
    const findIds = () => {
      const ids = new Set([...secretIds, ...hiddenFileIds, ...orphanIds].filter((id) => !this.#exemptIds.has(id)));
      for (const id of ids) {
        for (const predecessor of history.listPredecessors(id))
          if (!this.#exemptIds.has(predecessor)) ids.add(predecessor);
      }
      return new Set(ids.values().filter((id) => scans.some(({ objects }) => objects.has(id))));
    };
    const candidateIds = findIds();
    const placeholders = new Map<string, Buffer>();
    for (const scan of scans) {
      using git = new HostGit(scan.repository, this.#temporaryDirectory);
      await this.#exemptReadableFiles(scan, candidateIds, history, git);
      for (const [id, content] of await this.#redactConfigVersions(scan, history, git)) placeholders.set(id, content);
    }
    for (const id of candidateIds) this.#comparedIds.add(id);
    const hiddenIds = findIds();
    history.addMasked(hiddenIds);
    // Each placeholder is different, so a merge of two versions conflicts instead of committing the placeholder.
    for (const id of hiddenIds)
      placeholders.set(id, Buffer.from(`[${id.slice(0, 12)}: content hidden by Callwright]\n`));
    return placeholders;
  }

  #listRenamedVersions({ repository, hiddenHistoryPaths }: RepositoryScan, history: History): string[] {
    const { gitDirectory, workTrees } = repository;
    return history.listRenameTargets(gitDirectory, hiddenHistoryPaths).flatMap((target) => {
      const isPresent = workTrees.some(({ path }) => path && statIfExists(join(this.#root, path, target)));
      // A command can check a masked version out, which must not reveal it.
      return history.listVersions(gitDirectory, target).filter((id) => !isPresent || history.wasMasked(id));
    });
  }

  /** Reads only the files that have the size of some blob. */
  #hashHiddenFiles(history: History): string[] {
    return [...this.#hiddenFiles.pathsBySize].flatMap(([size, paths]) =>
      history.hasBlobSize(size)
        ? this.#hiddenFileIds.getOrInsertComputed(size, () => paths.flatMap((path) => this.#hasher.hashFile(path)))
        : [],
    );
  }

  async #exemptReadableFiles(
    scan: RepositoryScan,
    candidateIds: Set<string>,
    history: History,
    git: HostGit,
  ): Promise<void> {
    const newIds = [...candidateIds.difference(this.#comparedIds)];
    const sizes = new Set((await git.describeObjects(newIds)).map(({ size }) => size));
    for (const index of scan.indexes) {
      const workTreePath = index.workTree.path;
      if (workTreePath === undefined || this.#context.isHidden(workTreePath, true)) continue;
      for (const { id, path: entryPath } of index.entries.filter(({ id }) => candidateIds.has(id))) {
        const path = posix.join(workTreePath, entryPath);
        if (this.#context.isHidden(path) || !statIfExists(join(this.#root, path))) continue;
        // A command can check a masked blob out at a readable path, so then the index alone proves nothing.
        if (!history.wasMasked(id) || this.#hasher.hashFile(path).includes(id)) this.#exemptIds.add(id);
      }
      if (newIds.length === 0 || !statIfExists(join(this.#root, workTreePath))) continue;
      // Otherwise `git stash && git stash pop` would replace such a file with a placeholder.
      for (const changedPath of await index.listChangedPaths(git)) {
        const path = posix.join(workTreePath, changedPath);
        if (this.#context.isHidden(path)) continue;
        for (const id of this.#hasher.hashFile(path, (size) => sizes.has(size))) this.#exemptIds.add(id);
      }
    }
  }

  async #redactConfigVersions(scan: RepositoryScan, history: History, git: HostGit): Promise<Map<string, Buffer>> {
    const ids = scan.configHistoryPaths.flatMap((path) => history.listVersions(scan.repository.gitDirectory, path));
    for (const [id, content] of await git.readBlobs(
      ids.filter((id) => !this.#redactedConfigs.has(id)),
      MAX_CONFIG_BYTES,
    )) {
      const redacted = redactConfig(content);
      this.#redactedConfigs.set(id, redacted === content ? undefined : Buffer.from(redacted, "latin1"));
    }
    const placeholders = new Map<string, Buffer>();
    for (const id of ids) {
      const content = this.#redactedConfigs.get(id);
      if (content) placeholders.set(id, content);
    }
    return placeholders;
  }
}
