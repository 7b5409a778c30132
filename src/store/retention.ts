import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { getScratchDirectory } from "../sandbox/commands/scratch-path.ts";
import { getDiskUsage } from "../sandbox/files/disk.ts";
import { removeTree } from "../sandbox/files/file-tree.ts";
import { removeUndo } from "../sandbox/undo/storage.ts";
import type { FileArtifacts } from "./artifacts.ts";
import type { Claims } from "./claims.ts";
import type { Database } from "./database.ts";
import { runEvidenceFolder } from "./evidence.ts";
import { explained } from "./failures.ts";
import { Records } from "./records.ts";

const SIZE_CAP_BYTES = 10 * 2 ** 30;

const PRUNE_INTERVAL_MS = 3_600_000;

/** The latest run is spared too, so that it can always be undone. */
const FINISHED = "why IS NOT NULL AND why != 'waiting' AND updated_at < (SELECT max(updated_at) FROM runs)";

/** Removes runs, on request or to keep the store under its cap. */
export class Retention {
  readonly #database: Database;
  readonly #claims: Claims;
  readonly #artifacts: FileArtifacts;
  readonly #times: Records<number>;

  constructor(database: Database, claims: Claims, artifacts: FileArtifacts) {
    this.#database = database;
    this.#claims = claims;
    this.#artifacts = artifacts;
    this.#times = new Records(database, "time");
  }

  delete(id: string): void {
    {
      using _claim = this.#claims.take(id);
      // Files go first: if this is cut short, the run is still listed and can be deleted again.
      this.#removeFiles(id);
      // These may be the only copies of the user's files, so pruning never removes them.
      explained(this.#database.home, () => removeTree(getScratchDirectory(this.#database.home, id)));
      this.#removeLog(id);
    }
    this.#database.purge();
  }

  prune(cap = SIZE_CAP_BYTES): void {
    if (Math.abs(Date.now() - (this.#times.get("pruned") ?? 0)) < PRUNE_INTERVAL_MS) return;
    this.#times.set("pruned", Date.now());
    const { home } = this.#database;
    const files = () => folderBytes(join(home, "artifacts")) + folderBytes(join(home, "undo"));
    const total = () => this.#database.bytes + explained(home, files);
    this.#expire("NOT expired", total, cap, (id) => this.#removeFiles(id));
    // Measured alone: history is not given up to make room for the files of unfinished runs.
    const logs = () => this.#database.bytes;
    if (this.#expire("true", logs, cap, (id) => this.#removeLog(id))) this.#database.purge();
  }

  /** Applies `remove` to finished runs, oldest first, until `size` is within the cap. Says whether it had to. */
  #expire(condition: string, size: () => number, cap: number, remove: (id: string) => void): boolean {
    if (size() <= cap) return false;
    const sql = `SELECT id FROM runs WHERE ${FINISHED} AND ${condition}`;
    const ids = this.#database.all<{ id: string }>(`${sql} ORDER BY updated_at`).map(({ id }) => id);
    // Measuring walks every file, so it is done a bounded number of times.
    const batch = Math.ceil(ids.length / 50);
    for (const [index, id] of ids.entries()) {
      using claim = this.#claims.tryTake(id);
      // The run may have been taken up again since it was listed.
      if (claim && this.#database.get(`${sql} AND id = ?`, id)) remove(id);
      if ((index + 1) % batch === 0 && size() <= cap) break;
    }
    return true;
  }

  #removeFiles(id: string): void {
    explained(this.#database.home, () => {
      this.#artifacts.remove(id);
      removeUndo(this.#database.home, id);
      rmSync(runEvidenceFolder(this.#database.home, id), { recursive: true, force: true });
    });
    this.#database.run("UPDATE runs SET expired = 1 WHERE id = ?", id);
  }

  #removeLog(id: string): void {
    this.#database.transaction(() => {
      const events = "SELECT events.key FROM events JOIN runs ON runs.key = events.run WHERE runs.id = ?";
      this.#database.run(`DELETE FROM said WHERE rowid IN (${events})`, id);
      this.#database.run("DELETE FROM runs WHERE id = ?", id);
    });
  }
}

function folderBytes(folder: string): number {
  if (!existsSync(folder)) return 0;
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => statSync(join(entry.parentPath, entry.name), { throwIfNoEntry: false }))
    .reduce((sum, stats) => sum + (stats ? getDiskUsage(stats) : 0), 0);
}
