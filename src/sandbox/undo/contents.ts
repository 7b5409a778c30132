import { createHash, hash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import {
  checkFreeSpace,
  chunksOf,
  copyContent,
  getDiskUsage,
  type OpenFile,
  type OutputFile,
  withFile,
  withOutput,
} from "../files/disk.ts";

/** Up to this size a content is a row, which is several times quicker to save than a file. */
export const MAX_ROW_BYTES = 1 << 20;

export function hashFile({ descriptor, stats }: OpenFile): string {
  if (stats.size <= MAX_ROW_BYTES) return hash("sha256", fs.readFileSync(descriptor));
  const hasher = createHash("sha256");
  for (const chunk of chunksOf(descriptor)) hasher.update(chunk);
  return hasher.digest("hex");
}

/** File contents by their hash: small ones in the database, large ones as files beside it. */
export class Contents {
  readonly #directory: string;
  readonly #insert;
  readonly #select;
  readonly #selectType;

  constructor(database: DatabaseSync, directory: string) {
    this.#directory = directory;
    this.#insert = database.prepare(
      "INSERT INTO contents VALUES (?, ?) ON CONFLICT DO UPDATE SET bytes = excluded.bytes WHERE bytes IS NULL",
    );
    this.#select = database.prepare("SELECT bytes FROM contents WHERE hash = ?");
    this.#selectType = database.prepare("SELECT typeof(bytes) AS type FROM contents WHERE hash = ?");
  }

  saveBytes(bytes: Buffer): string {
    const content = hash("sha256", bytes);
    this.#insert.run(content, bytes);
    return content;
  }

  /** Lists a large `content` ahead of `saveLargeFile`, so that a sweep in another process keeps its file. */
  listLargeFile(content: string): void {
    this.#insert.run(content, null);
  }

  /**
   * Saves `file` under the hash `content`. With `movableName`, a name of the file that is about to be removed, it
   * takes a hard link where the file system allows, which needs no space. Returns the path of that link.
   */
  saveLargeFile(file: OpenFile, content: string, movableName?: string): string | undefined {
    if (this.has(content)) return undefined;
    fs.mkdirSync(this.#directory, { recursive: true });
    const [target, temporary] = [join(this.#directory, content), join(this.#directory, randomUUID())];
    if (movableName && tryLink(movableName, target)) return target;
    checkFreeSpace(this.#directory, getDiskUsage(file.stats));
    try {
      withOutput(temporary, "wx", (output) => {
        copyContent(file, output);
        fs.fchmodSync(output.descriptor, 0o600);
        fs.fsyncSync(output.descriptor);
      });
      fs.renameSync(temporary, target);
      return undefined;
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  }

  removeUnlistedFiles(): void {
    for (const name of fs.existsSync(this.#directory) ? fs.readdirSync(this.#directory) : []) {
      if (!this.#selectType.get(name)) fs.rmSync(join(this.#directory, name), { force: true });
    }
  }

  has(content: string): boolean {
    const type = this.#selectType.get(content)?.type;
    return type === "null" ? fs.existsSync(join(this.#directory, content)) : type !== undefined;
  }

  /** Returns undefined for a large content, and for one that was not saved. */
  read(content: string): Buffer | undefined {
    const bytes = this.#select.get(content)?.bytes;
    return bytes instanceof Uint8Array ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) : undefined;
  }

  /** Replaces the content of `output`, which was opened just now. */
  copyTo(output: OutputFile, content: string): void {
    const bytes = this.read(content);
    if (!bytes) {
      withFile(fs.realpathSync(this.#directory), content, (input) => copyContent(input, output));
      return;
    }
    fs.writeFileSync(output.descriptor, bytes);
    fs.ftruncateSync(output.descriptor, bytes.length);
  }
}

function tryLink(source: string, target: string): boolean {
  try {
    fs.linkSync(source, target);
    return true;
  } catch {
    return false;
  }
}
