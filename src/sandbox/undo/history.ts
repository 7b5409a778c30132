import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { CallwrightError } from "../../protocol/errors.ts";
import { Contents } from "./contents.ts";
import { migrateFormat1 } from "./migration.ts";
import type { Change } from "./state.ts";

const FORMAT_VERSION = 2;
/** `reversed_by` is the id of the undo's record that reversed a change, or 0 if the undo had nothing to do. */
const SCHEMA = `
  CREATE TABLE workspace (root TEXT PRIMARY KEY);
  CREATE TABLE contents (hash TEXT PRIMARY KEY, bytes BLOB);
  CREATE TABLE runs (id TEXT PRIMARY KEY);
  CREATE TABLE changes (id INTEGER PRIMARY KEY, run TEXT NOT NULL, change TEXT NOT NULL, reversed_by INTEGER);
  CREATE INDEX changes_by_run ON changes (run)`;
const UNDO_SUFFIX = "-undo";

export interface ChangeRecord extends Change {
  id: number;
  runId: string;
  /** Whether an undo has reversed it, and has not itself been undone. */
  isUndone: boolean;
  /** When it was recorded, in milliseconds since the epoch. */
  at?: number;
  /** Format 1 inferred changes from scans, and could not attribute this one to the run with certainty. */
  isUncertain?: boolean;
}

/** An undo is recorded like a run, under this name, so that it can itself be undone. */
export function undoOf(runId: string): string {
  return runId + UNDO_SUFFIX;
}

export function isUndoId(runId: string): boolean {
  return runId.endsWith(UNDO_SUFFIX);
}

/** The run that `runId` is an undo of, directly or not. */
export function getBaseRunId(runId: string): string {
  return isUndoId(runId) ? getBaseRunId(runId.slice(0, -UNDO_SUFFIX.length)) : runId;
}

export function getDirectoryKey(absolute: string): string {
  return hash("sha256", absolute).slice(0, 24);
}

export function getHistoryDirectory(home: string, root: string): string {
  return join(home, "undo", getDirectoryKey(root));
}

/** Each is open until the next is asked for. */
export function* listHistories(home: string): Generator<History> {
  const parent = join(home, "undo");
  for (const name of existsSync(parent) ? readdirSync(parent) : []) {
    if (!existsSync(join(parent, name, "history.db"))) continue;
    using history = new History(join(parent, name));
    yield history;
  }
}

/** What is stored about one workspace: the changes of each run, and the file contents that reverse them. */
export class History implements Disposable {
  readonly directory: string;
  readonly contents: Contents;
  readonly #database: DatabaseSync;
  readonly #sql;
  /** A file that exists while contents of a deleted run may remain. */
  readonly #sweepMarker: string;

  constructor(directory: string) {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
    using resources = new DisposableStack();
    this.#database = resources.use(new DatabaseSync(join(directory, "history.db"), { timeout: 30_000 }));
    this.directory = directory;
    this.#sweepMarker = join(directory, "unswept");
    this.#database.exec("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0");
    if (this.#getVersion() !== FORMAT_VERSION) this.#upgrade();
    this.contents = new Contents(this.#database, join(directory, "large"));
    this.#sql = this.#database.createTagStore();
    resources.move();
  }

  [Symbol.dispose](): void {
    this.#database[Symbol.dispose]();
  }

  transaction<T>(work: () => T): T {
    this.#database.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.#database.exec("COMMIT");
      return result;
    } catch (error) {
      if (this.#database.isTransaction) this.#database.exec("ROLLBACK");
      throw error;
    }
  }

  /** A commit survives kill -9. This makes it survive a power cut too, for contents that are about to be replaced. */
  flush(): void {
    this.#database.exec("PRAGMA wal_checkpoint(PASSIVE)");
  }

  getRoot(): string | undefined {
    return this.#sql.get`SELECT root FROM workspace`?.root?.toString();
  }

  addRun(root: string, runId: string): void {
    this.#sql.run`INSERT OR IGNORE INTO workspace VALUES (${root})`;
    this.#sql.run`INSERT OR IGNORE INTO runs VALUES (${runId})`;
  }

  listRuns(): string[] {
    return this.#sql.all`SELECT id FROM runs`.map(({ id }) => String(id));
  }

  /** The run that changed something last, among those that have a change left to undo and are not an undo. */
  findLatestRun(): string | undefined {
    return this.#sql.all`SELECT run FROM changes GROUP BY run ORDER BY max(id) DESC`
      .map(({ run }) => String(run))
      .find((runId) => !isUndoId(runId) && this.listRecords(runId).some(({ isUndone }) => !isUndone));
  }

  /** Returns the id of the new record. */
  insertRecord(runId: string, { path, before, after, inPlace, call, request }: Change): number {
    const change = JSON.stringify({ path, before, after, inPlace, call, request, at: Date.now() });
    return Number(this.#sql.run`INSERT INTO changes (run, change) VALUES (${runId}, ${change})`.lastInsertRowid);
  }

  /** Sets the `after` state of the record `id`. */
  updateRecord(id: number, { after }: Change): void {
    this.#sql
      .run`UPDATE changes SET change = json_set(change, '$.after', json(${JSON.stringify(after)})) WHERE id = ${id}`;
  }

  hasRecord(id: number, runId: string): boolean {
    return (
      this.#sql.get`SELECT 1 FROM changes WHERE id = ${id} AND run = ${runId} AND reversed_by IS NULL` !== undefined
    );
  }

  deleteRecord(id: number): void {
    this.#sql.run`DELETE FROM changes WHERE id = ${id}`;
  }

  markReversed(id: number, undoRecordId = 0): void {
    this.#sql.run`UPDATE changes SET reversed_by = ${undoRecordId} WHERE id = ${id}`;
  }

  /** The records of `runId`, oldest first. */
  listRecords(runId: string): ChangeRecord[] {
    return this.listRecordsWithUndos(runId).filter((record) => record.runId === runId);
  }

  /** The records of `runId`, of its undos, and of theirs in turn, oldest first. */
  listRecordsWithUndos(runId: string): ChangeRecord[] {
    const rows = this.#sql.all`SELECT id, run, change, reversed_by FROM changes
      WHERE run IN (SELECT id FROM runs WHERE id = ${runId} OR instr(id, ${undoOf(runId)}) = 1) ORDER BY id DESC`;
    const undone = new Set<number>();
    const records = rows.map(({ id, run, change, reversed_by }): ChangeRecord => {
      const isUndone = reversed_by !== null && !undone.has(Number(reversed_by));
      if (isUndone) undone.add(Number(id));
      return { ...JSON.parse(String(change)), id, runId: run, isUndone };
    });
    return records.reverse();
  }

  needsSweep(): boolean {
    return existsSync(this.#sweepMarker);
  }

  /** Deletes a run and every undo of it. Their contents stay until the next sweep. */
  deleteRun(runId: string): void {
    writeFileSync(this.#sweepMarker, "");
    for (const id of this.listRuns().filter((id) => id === runId || id.startsWith(undoOf(runId)))) {
      this.#sql.run`DELETE FROM changes WHERE run = ${id}`;
      this.#sql.run`DELETE FROM runs WHERE id = ${id}`;
    }
  }

  /** Deletes every content that no record refers to. */
  sweep(): void {
    this.#database.exec(`DELETE FROM contents WHERE hash NOT IN (SELECT content FROM (
      SELECT change ->> '$.before.content' AS content FROM changes
      UNION SELECT change ->> '$.after.content' FROM changes) WHERE content IS NOT NULL)`);
    this.contents.removeUnlistedFiles();
    this.#database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    rmSync(this.#sweepMarker, { force: true });
  }

  #getVersion(): unknown {
    return this.#database.prepare("PRAGMA user_version").get()?.user_version;
  }

  #upgrade(): void {
    if (this.#getVersion() === 0) this.#database.exec("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL");
    this.transaction(() => {
      // Another process may have upgraded it while this one waited for the write lock.
      const version = this.#getVersion();
      if (version === 0) {
        this.#database.exec(SCHEMA);
      } else if (version === 1) {
        migrateFormat1(this.#database, this.directory);
        writeFileSync(this.#sweepMarker, "");
      } else if (version !== FORMAT_VERSION) {
        throw new CallwrightError(
          "STORE_ERROR",
          `A newer Callwright wrote the undo data in ${this.directory}. Upgrade.`,
        );
      }
      this.#database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
    });
  }
}
