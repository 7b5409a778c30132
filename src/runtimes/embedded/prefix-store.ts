import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { LlamaContextSequence, Token } from "node-llama-cpp";
import { shortHash } from "../raw.ts";

const MAX_BYTES = 2e9;
/** A server meets new tools all day, and saving each set would cost more than it gains. */
const MAX_SAVES = 4;
const STATE_FILE = /^[0-9a-f]{32}-[0-9a-f-]+\.(state|partial)$/;

async function checksum(path: string): Promise<string> {
  let sum = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 22 })) sum = crc32(chunk, sum);
  return sum.toString(16);
}

/** Evaluated prompt prefixes on disk, each in KEY-CHECKSUM.state. Any failure here only costs an evaluation. */
export class PrefixStore {
  readonly #folder: string;
  readonly #identity: string;
  #saves = 0;

  /** `identity` names the model and the engine: another's state can crash the process. */
  constructor(folder: string, identity: string) {
    this.#folder = folder;
    this.#identity = identity;
  }

  /** Replaces the sequence's state with that of `tokens`, if it was saved. */
  async restore(sequence: LlamaContextSequence, tokens: Token[]): Promise<void> {
    const key = this.#key(tokens);
    const names = await readdir(this.#folder).catch(() => []);
    const name = names.find((entry) => entry.startsWith(key) && entry.endsWith(".state"));
    if (!name) return;

    const path = join(this.#folder, name);
    await sequence.clearHistory();
    try {
      if (name !== `${key}-${await checksum(path)}.state`) throw new Error("The saved state is damaged.");
      await sequence.loadStateFromFile(path, { acceptRisk: true });
      await utimes(path, new Date(), new Date()).catch(() => {});
    } catch {
      await rm(path, { force: true }).catch(() => {});
    }
  }

  async save(sequence: LlamaContextSequence): Promise<void> {
    if (this.#saves++ >= MAX_SAVES) return;
    const stem = join(this.#folder, this.#key(sequence.contextTokens));
    const partial = `${stem}-${randomUUID()}.partial`;
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await sequence.saveStateToFile(partial);
      await rename(partial, `${stem}-${await checksum(partial)}.state`);
      await this.#trim();
    } catch {
      await rm(partial, { force: true }).catch(() => {});
    }
  }

  #key(tokens: Token[]): string {
    return shortHash(`${this.#identity} ${tokens.join()}`);
  }

  /** Keeps the most recently used files that fit the cap. */
  async #trim(): Promise<void> {
    const names = (await readdir(this.#folder)).filter((name) => STATE_FILE.test(name));
    const paths = names.map((name) => join(this.#folder, name));
    const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path) })));
    let total = 0;
    for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
      if (total + stats.size > MAX_BYTES) await rm(path, { force: true });
      else total += stats.size;
    }
  }
}
