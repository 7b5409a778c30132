import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CallwrightError } from "../protocol/errors.ts";
import { tryLock } from "../system/lock.ts";
import type { Database } from "./database.ts";
import { fileName, idOf } from "./file-name.ts";

/**
 * Who may add to which run: one lock file for each. The files are touched only inside a transaction, or one process
 * could lock a file that another has just removed, or take another's probe for a claim.
 */
export class Claims implements Disposable {
  readonly #database: Database;
  readonly #folder: string;
  readonly #held = new Set<Disposable>();

  constructor(database: Database) {
    this.#database = database;
    this.#folder = join(database.home, "claims");
  }

  take(runId: string): Disposable {
    const claim = this.tryTake(runId);
    if (claim) return claim;
    throw new CallwrightError("BUSY", `Run ${runId} is still going. Let it finish, or stop it first.`);
  }

  tryTake(runId: string): Disposable | undefined {
    const name = fileName(runId);
    const lock = this.#database.transaction(() => tryLock(join(this.#folder, name)));
    if (!lock) return undefined;
    const claim = {
      [Symbol.dispose]: () => {
        if (!this.#held.delete(claim)) return;
        lock[Symbol.dispose]();
        this.#database.transaction(() => this.#removeIfFree(name));
      },
    };
    this.#held.add(claim);
    return claim;
  }

  /** Calls `look` with the runs that live processes hold. No run is claimed or added to meanwhile. */
  withLive<Result>(look: (live: Set<string>) => Result): Result {
    return this.#database.transaction(() => {
      const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
      // A file manager may leave files of its own here.
      return look(new Set(names.filter((name) => name.startsWith("_") && !this.#removeIfFree(name)).map(idOf)));
    });
  }

  [Symbol.dispose](): void {
    for (const claim of this.#held) claim[Symbol.dispose]();
  }

  #removeIfFree(name: string): boolean {
    const file = join(this.#folder, name);
    const lock = tryLock(file);
    if (!lock) return false;
    lock[Symbol.dispose]();
    rmSync(file);
    return true;
  }
}
