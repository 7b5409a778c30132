import { hash } from "node:crypto";
import { join, posix } from "node:path";
import { isWithin, relativeTo } from "../files/paths.ts";
import { statIfExists } from "./file-tracker.ts";
import type { MaskContext } from "./hidden-blobs.ts";
import { HostGit } from "./host-git.ts";
import type { IndexEntry, IndexFile } from "./index-file.ts";
import { redactConfig, redactMetadata, restoreRedactedLines } from "./redact.ts";
import type { RepositoryScan } from "./repository-scan.ts";
import type { SubstituteStore, Substitutes } from "./substitute-store.ts";
import { escapeIgnorePattern } from "./system-config.ts";

/** Appended to `config` when objects are masked, so that git neither rewrites packs nor reads their derived files. */
const MASK_SETTINGS = `
[core]
\tmultiPackIndex = false
\tsplitIndex = false
[pack]
\tuseBitmaps = false
[fetch]
\tunpackLimit = 2147483647
[gc]
\tauto = 0
[sparse]
\texpectFilesOutsideOfPatterns = true
[extensions]
\tpreciousObjects = true
`;
/** Directories of a git directory that hold file contents with no record of their paths. */
const CONTENT_DIRECTORIES = ["rr-cache", "lost-found", "annex"];
const LFS_POINTER = /^version https:\/\/git-lfs.*?^oid sha256:(\w{64})$/ms;
const MAX_LFS_POINTER_BYTES = 1024;

/** Converts a command's version of a substitute to the bytes to store, or returns undefined to reject it. */
type Unmask = (bytes: Buffer) => Buffer | undefined;

/** The substitutes of one repository. */
export class RepositoryMask {
  readonly substitutes: Substitutes = new Map();
  readonly unmaskers = new Map<string, Unmask>();
  readonly #scan: RepositoryScan;
  readonly #context: MaskContext;
  readonly #store: SubstituteStore;
  #placeholders = new Map<string, Buffer>();

  constructor(scan: RepositoryScan, context: MaskContext, store: SubstituteStore) {
    this.#scan = scan;
    this.#context = context;
    this.#store = store;
  }

  /** `hiddenBlobs` has the placeholder of each blob that is hidden in any repository. */
  async build(hiddenBlobs: Map<string, Buffer>): Promise<void> {
    const { repository, objects, indexes } = this.#scan;
    using git = new HostGit(repository, this.#store.directory);
    this.#placeholders = new Map(hiddenBlobs.entries().filter(([id]) => objects.has(id)));
    if (this.#placeholders.size > 0) {
      for (const [path, file] of await objects.maskBlobs(this.#placeholders, git, this.#store))
        this.substitutes.set(path, file);
      for (const name of CONTENT_DIRECTORIES) {
        const path = posix.join(repository.gitDirectory, name);
        if (statIfExists(join(repository.root, path))) this.substitutes.set(path, null);
      }
      await this.#maskLfsObjects(git);
    }
    this.#maskTextFiles();
    for (const index of indexes) this.#maskIndex(index, git);
    this.#excludeHiddenFiles();
  }

  /** A pack written under the mask may hold placeholders, and existing objects must outlive its rejection. */
  isReadOnly(path: string): boolean {
    const { objectDirectory } = this.#scan.repository;
    if (this.#placeholders.size === 0 || !isWithin(path, objectDirectory)) return false;
    const id = path.slice(objectDirectory.length).replaceAll("/", "");
    return (
      isWithin(path, `${objectDirectory}/pack`) || this.#scan.objects.looseIds.has(id) || this.#placeholders.has(id)
    );
  }

  #maskTextFiles(): void {
    const { repository } = this.#scan;
    const settings = this.#placeholders.size > 0 ? MASK_SETTINGS : "";
    for (const [path, bytes] of repository.configFiles) {
      this.#maskText(path, bytes, redactConfig, path === posix.join(repository.gitDirectory, "config") ? settings : "");
    }
    const redact = (text: string) => redactMetadata(text, (path) => this.#scan.isHiddenInHistory(path));
    for (const [path, bytes] of repository.metadataFiles) this.#maskText(path, bytes, redact);
  }

  /** Substitutes `path` if `redact` changes it or there is a `suffix` to append. */
  #maskText(path: string, bytes: Buffer, redact: (text: string) => string, suffix = ""): void {
    const original = bytes.toString("latin1");
    const redacted = redact(original);
    if ((redacted === original && !suffix) || this.#context.isHidden(path)) return;
    const content = redacted + suffix;
    this.substitutes.set(
      path,
      this.#store.getOrCreate(`text ${content}`, () => Buffer.from(content, "latin1")),
    );
    this.unmaskers.set(path, (changedBytes) => {
      const text = changedBytes.toString("latin1");
      if (!text.includes(suffix)) return undefined;
      const changed = text.replace(suffix, "");
      const restored = restoreRedactedLines(original, redacted, changed);
      // An edit must not move a secret to where it would no longer be redacted.
      if (restored === undefined || redact(restored) !== redact(changed)) return undefined;
      return Buffer.from(restored, "latin1");
    });
  }

  #maskIndex(index: IndexFile, git: HostGit): void {
    const workTreePath = index.workTree.path;
    if (workTreePath === undefined) return;
    const substitutedPaths = new Set(this.substitutes.keys().map((path) => posix.relative(workTreePath, path)));
    const hiddenEntries = new Set(this.#scan.getHiddenEntries(index));
    const entries = index.entries.filter(
      (entry) => entry.canSkip && (hiddenEntries.has(entry) || substitutedPaths.has(entry.path)),
    );
    if (entries.length === 0) return;
    const flaggedPaths = new Set(entries.map(({ rawPath }) => rawPath));
    const key = `index ${index.digest} ${hash("sha1", [...flaggedPaths].join("\0"))}`;
    this.substitutes.set(
      index.path,
      this.#store.getOrCreate(key, () => index.setSkipWorktree(git, entries)),
    );
    this.unmaskers.set(index.path, (bytes) => {
      using git = new HostGit(this.#scan.repository, this.#store.directory);
      return index.clearSkipWorktree(git, bytes, ({ rawPath }: IndexEntry) => flaggedPaths.has(rawPath));
    });
  }

  /** Makes git ignore hidden files that are untracked, which it would fail to add, or add as empty files. */
  #excludeHiddenFiles(): void {
    const { repository } = this.#scan;
    const patterns = repository.workTrees.flatMap(({ path }) =>
      path === undefined
        ? []
        : formatExcludePatterns(join(repository.root, path), repository.root, this.#context.hiddenPaths),
    );
    if (patterns.length === 0) return;
    const path = posix.join(repository.gitDirectory, "info/exclude");
    const suffix = Buffer.from(`\n${patterns.join("\n")}\n`).toString("latin1");
    this.#maskText(path, repository.metadataFiles.get(path) ?? Buffer.alloc(0), (text) => text, suffix);
  }

  /** If a hidden file is stored in LFS, hides every LFS object but those of the readable files in an index. */
  async #maskLfsObjects(git: HostGit): Promise<void> {
    const { repository, indexes } = this.#scan;
    const lfsDirectory = posix.join(repository.gitDirectory, "lfs");
    const findLfsIds = async (blobIds: string[]) => {
      const blobs = await git.readBlobs(blobIds, MAX_LFS_POINTER_BYTES);
      return new Set(blobs.values().flatMap((content) => LFS_POINTER.exec(content)?.slice(1) ?? []));
    };
    if (repository.listPaths(lfsDirectory).length === 0) return;
    if ((await findLfsIds([...this.#placeholders.keys()])).size === 0) return;
    const indexIds = indexes.flatMap(({ entries }) => entries.map(({ id }) => id));
    const readableIds = await findLfsIds(indexIds.filter((id) => !this.#placeholders.has(id)));
    const listChildren = (directories: string[]) => directories.flatMap((path) => repository.listPaths(path));
    const objectPaths = listChildren(listChildren(listChildren([`${lfsDirectory}/objects`])));
    for (const path of [...objectPaths, ...listChildren([`${lfsDirectory}/tmp`, `${lfsDirectory}/incomplete`])]) {
      if (!readableIds.has(posix.basename(path))) this.substitutes.set(path, null);
    }
  }
}

/** Returns gitignore patterns that match exactly those of the workspace-relative `paths` that lie in `workTree`. */
function formatExcludePatterns(workTree: string, root: string, paths: Iterable<string>): string[] {
  return [...paths]
    .flatMap((path) => relativeTo(workTree, join(root, path)) ?? [])
    .map((path) => `/${escapeIgnorePattern(path)}`);
}
