import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Artifacts } from "../protocol/journal.ts";
import { explained } from "./failures.ts";
import { fileName } from "./file-name.ts";
import { withoutOwnKeys } from "./own-keys.ts";

/** Files rather than rows, so that expiring one frees its space without rewriting the database. */
export class FileArtifacts implements Artifacts {
  readonly #home: string;
  readonly #root: string;

  constructor(home: string) {
    this.#home = home;
    this.#root = join(home, "artifacts");
  }

  put(runId: string, id: string, text: string): void {
    const folder = this.#folder(runId);
    explained(this.#home, () => {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(folder, fileName(id)), withoutOwnKeys(text), { mode: 0o600, flush: true });
    });
  }

  get(runId: string, id: string): string | undefined {
    const file = join(this.#folder(runId), fileName(id));
    return explained(this.#home, () => (existsSync(file) ? readFileSync(file, "utf8") : undefined));
  }

  remove(runId: string): void {
    rmSync(this.#folder(runId), { recursive: true, force: true });
  }

  #folder(runId: string): string {
    return join(this.#root, fileName(runId));
  }
}
