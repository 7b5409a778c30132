import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { searchPath } from "../confine/toolchains.ts";
import type { Repository } from "./repository.ts";

const TIMEOUT_MS = 600_000;

export interface ObjectInfo {
  id: string;
  /** `missing` if there is no such object. */
  type: string;
  size: number;
}

/**
 * Runs git on a repository's objects from a temporary git directory. Git reads no configuration, hooks or refs of the
 * repository's or the user's, so it runs no other program and fetches nothing.
 *
 * Input and output are Latin-1 strings, which preserve paths that are not UTF-8.
 */
export class HostGit implements Disposable {
  readonly #repository: Repository;
  readonly #cacheDirectory: string;
  #directory: string | undefined;

  constructor(repository: Repository, cacheDirectory: string) {
    this.#repository = repository;
    this.#cacheDirectory = cacheDirectory;
  }

  /** The temporary git directory, created on first use. */
  get directory(): string {
    if (this.#directory) return this.#directory;
    const directory = mkdtempSync(join(this.#cacheDirectory, "tmp-"));
    const extensions = this.#repository.objectFormat === "sha256" ? "[extensions]\nobjectFormat = sha256\n" : "";
    for (const name of ["refs", "objects/pack"]) mkdirSync(join(directory, name), { recursive: true });
    writeFileSync(join(directory, "HEAD"), "ref: refs/heads/main\n");
    writeFileSync(
      join(directory, "config"),
      `[core]\nrepositoryFormatVersion = 1\nsplitIndex = false\ncommitGraph = false\n${extensions}`,
    );
    this.#directory = directory;
    return directory;
  }

  async run(args: string[], input: string[] = [], env?: NodeJS.ProcessEnv): Promise<string> {
    const result = promisify(execFile)("git", args, this.#getOptions(env));
    // If git exits before it has read its input, the exit status reports the failure.
    result.child.stdin?.on("error", () => {}).end(input.map((line) => `${line}\n`).join(""), "latin1");
    return (await result).stdout;
  }

  runSync(args: string[], input = "", env?: NodeJS.ProcessEnv): string {
    return execFileSync("git", args, { ...this.#getOptions(env), input: Buffer.from(input, "latin1"), stdio: "pipe" });
  }

  /** Returns one result for each of `revisions`. */
  async describeObjects(revisions: string[]): Promise<ObjectInfo[]> {
    if (revisions.length === 0) return [];
    const lines = (await this.run(["cat-file", "--batch-check", "--buffer"], revisions)).trimEnd().split("\n");
    return lines.map((line) => line.split(" ")).map(([id = "", type = "", size]) => ({ id, type, size: Number(size) }));
  }

  /** Returns the contents of those of `ids` that are blobs of at most `maxBytes`. */
  async readBlobs(ids: string[], maxBytes: number): Promise<Map<string, string>> {
    const blobs = (await this.describeObjects(ids)).filter(({ type, size }) => type === "blob" && size <= maxBytes);
    if (blobs.length === 0) return new Map();
    const output = await this.run(
      ["cat-file", "--batch=", "--buffer"],
      blobs.map(({ id }) => id),
    );
    let offset = 0;
    return new Map(
      blobs.map(({ id, size }) => {
        offset += size + 2;
        return [id, output.slice(offset - size - 1, offset - 1)];
      }),
    );
  }

  [Symbol.dispose](): void {
    if (this.#directory) rmSync(this.#directory, { recursive: true, force: true });
  }

  #getOptions(overrides?: NodeJS.ProcessEnv) {
    const { root, objectDirectory } = this.#repository;
    const env = {
      PATH: searchPath(root).join(delimiter),
      GIT_DIR: this.directory,
      GIT_WORK_TREE: this.directory,
      GIT_OBJECT_DIRECTORY: join(root, objectDirectory),
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      ...overrides,
    };
    return { cwd: this.directory, env, encoding: "latin1", maxBuffer: Infinity, timeout: TIMEOUT_MS } as const;
  }
}

/** Converts a path in git's output to the string that the file system and the access rules use. */
export function decodePath(path: string): string {
  return /^[ -~]*$/.test(path) ? path : Buffer.from(path, "latin1").toString();
}

export function splitIntoChunks<T>(items: T[], chunkSize: number): T[][] {
  const chunkCount = Math.ceil(items.length / chunkSize);
  return Array.from({ length: chunkCount }, (_, index) => items.slice(index * chunkSize, (index + 1) * chunkSize));
}
