import { hash } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { writePrivateFile } from "../system/home-files.ts";
import { patternText } from "./cases/matching.ts";
import type { Trial } from "./report.ts";

/** The finished trials of one model in one set-up, a file each, kept until the whole eval is done. */
export class Checkpoint {
  readonly #folder: string;

  /** `identity` is everything on which a trial's result depends. */
  constructor(home: string, identity: unknown) {
    this.#folder = join(home, "evals", digest(identity));
  }

  async get(id: string, repeat: number): Promise<Trial | undefined> {
    // A trial that cannot be read back is run again.
    return readFile(this.#file(id, repeat), "utf8")
      .then<Trial>(JSON.parse)
      .catch(() => undefined);
  }

  put(trial: Trial): Promise<void> {
    return writePrivateFile(this.#file(trial.id, trial.repeat), JSON.stringify(trial));
  }

  clear(): Promise<void> {
    return rm(this.#folder, { recursive: true, force: true });
  }

  #file(id: string, repeat: number): string {
    return join(this.#folder, `${digest([id, repeat])}.json`);
  }
}

const digest = (value: unknown) => hash("sha256", patternText(value)).slice(0, 24);
