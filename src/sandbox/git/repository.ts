import { basename, dirname, join, posix, resolve } from "node:path";
import { relativeTo } from "../files/paths.ts";
import { realPath } from "../files/workspace.ts";
import { FileTracker } from "./file-tracker.ts";

/** Directories of a git directory that hold no credentials or diffs, or that are scanned separately. */
const SKIPPED_DIRECTORIES = new Set(["objects", "refs", "reftable", "lfs", "annex", "modules", "rr-cache"]);
const BINARY_FILE = /^(?:index|sharedindex\..*|packed-refs)$/;
const MAX_METADATA_BYTES = 50e6;

export interface WorkTree {
  /** Undefined if it lies outside the workspace. */
  path: string | undefined;
  /** The directory that holds this work tree's `index`. */
  gitDirectory: string;
}

/** A snapshot of one repository's layout. All paths are relative to the workspace. */
export class Repository {
  readonly tracker = new FileTracker();
  readonly root: string;
  readonly gitDirectory: string;
  readonly objectDirectory: string;
  readonly objectFormat: "sha1" | "sha256";
  /** The main work tree comes first. That of a bare repository is taken to be the workspace. */
  readonly workTrees: WorkTree[] = [];
  /** Files in git's configuration format, with their contents. */
  readonly configFiles = new Map<string, Buffer>();
  /** Reflogs, `FETCH_HEAD`, saved patches and the like, with their contents. */
  readonly metadataFiles = new Map<string, Buffer>();
  /** The git directories of submodules, each with its default work tree. */
  readonly submodules = new Map<string, string>();

  constructor(root: string, gitDirectory: string, defaultWorkTree?: string) {
    this.root = root;
    this.gitDirectory = gitDirectory;
    this.objectDirectory = posix.join(gitDirectory, "objects");
    this.#readConfig(posix.join(gitDirectory, "config"));
    const config = this.configFiles.get(posix.join(gitDirectory, "config"))?.toString() ?? "";
    this.objectFormat = findConfigValues(config, "objectformat").includes("sha256") ? "sha256" : "sha1";

    const [configuredPath] = findConfigValues(config, "worktree");
    const defaultPath = defaultWorkTree ?? (basename(gitDirectory) === ".git" ? dirname(gitDirectory) : ".");
    const mainPath = (configuredPath && this.#resolvePath(gitDirectory, configuredPath)) || defaultPath;
    this.workTrees.push({ path: mainPath, gitDirectory });
    for (const directory of this.listPaths(posix.join(gitDirectory, "worktrees"))) {
      const gitFile = this.readFile(`${directory}/gitdir`)?.toString().trim();
      const path = gitFile && this.#resolvePath(directory, dirname(gitFile));
      this.workTrees.push({ path, gitDirectory: directory });
    }
    for (const { path, gitDirectory: directory } of this.workTrees) {
      this.#readConfig(posix.join(directory, "config.worktree"));
      this.#findSubmodules(posix.join(directory, "modules"), path ?? mainPath);
      if (path) for (const name of [".gitmodules", ".lfsconfig"]) this.#readConfig(posix.join(path, name));
    }
    this.#readMetadata(gitDirectory);
  }

  readFile(path: string): Buffer | undefined {
    return this.tracker.readFile(join(this.root, path));
  }

  listPaths(directory: string): string[] {
    return this.tracker.listDirectory(join(this.root, directory)).map(({ name }) => posix.join(directory, name));
  }

  #resolvePath(directory: string, path: string): string | undefined {
    return relativeTo(this.root, realPath(resolve(this.root, directory, path)));
  }

  /** Also reads the files that `path` includes, and those that `credential-store` keeps passwords in. */
  #readConfig(configuredPath: string): void {
    this.tracker.stat(join(this.root, configuredPath));
    const path = this.#resolvePath(".", configuredPath);
    const bytes = path && !this.configFiles.has(path) && this.readFile(path);
    if (!bytes) return;
    this.configFiles.set(path, bytes);
    const text = bytes.toString();
    for (const section of text.match(/^\s*\[include(?:if [^\n]*)?\][^[]*/gim) ?? []) {
      for (const included of findConfigValues(section, "path")) {
        this.#readConfig(relativeTo(this.root, resolve(this.root, dirname(path), included)) ?? path);
      }
    }
    for (const [, file = ""] of text.matchAll(/\bstore +--file[= ]+['"]?([^\s'"]+)/g)) {
      this.#readConfig(relativeTo(this.root, resolve(this.root, dirname(this.gitDirectory), file)) ?? path);
    }
  }

  #findSubmodules(directory: string, workTree: string): void {
    for (const path of this.listPaths(directory)) {
      const defaultWorkTree = posix.join(workTree, basename(path));
      if (this.tracker.stat(join(this.root, path, "HEAD"))) this.submodules.set(path, defaultWorkTree);
      else this.#findSubmodules(path, defaultWorkTree);
    }
  }

  #readMetadata(directory: string): void {
    // There can be thousands of these reflogs. A fetch, which changes them, also changes FETCH_HEAD.
    const tracker = directory.includes("/logs/refs/remotes/") ? new FileTracker() : this.tracker;
    const isGitDirectory = this.workTrees.some(({ gitDirectory }) => gitDirectory === directory);
    for (const entry of tracker.listDirectory(join(this.root, directory))) {
      const path = posix.join(directory, entry.name);
      if (isGitDirectory && (SKIPPED_DIRECTORIES.has(entry.name) || BINARY_FILE.test(entry.name))) continue;
      if (entry.isDirectory()) this.#readMetadata(path);
      if (!entry.isFile() || entry.name.endsWith(".sample") || this.configFiles.has(path)) continue;
      const size = tracker.stat(join(this.root, path))?.size ?? 0;
      const bytes = size <= MAX_METADATA_BYTES && tracker.readFile(join(this.root, path));
      if (bytes && !bytes.includes(0)) this.metadataFiles.set(path, bytes);
    }
  }
}

function findConfigValues(config: string, key: string): string[] {
  const matches = config.matchAll(new RegExp(`(?:^|\\])[ \\t]*${key}[ \\t]*=[ \\t]*"?([^"\\r\\n]*)`, "gim"));
  return Array.from(matches, ([, value = ""]) => value.trim());
}
