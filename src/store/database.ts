import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { CallwrightError, codeOf } from "../protocol/errors.ts";
import { explained } from "./failures.ts";
import { MIGRATIONS } from "./migrations.ts";

const BUSY_TIMEOUT_MS = 30_000;

/** The store's SQLite file: private, up to date, and failing only with errors that people can act on. */
export class Database implements Disposable {
  readonly home: string;
  readonly #connection: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(home: string) {
    this.home = home;
    this.#connection = explained(home, () => connect(home));
    try {
      this.#migrate();
    } catch (error) {
      this.#connection.close();
      throw error;
    }
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return explained(this.home, () => this.#prepare(sql).all(...values) as Row[]);
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  run(sql: string, ...values: SQLInputValue[]): void {
    this.all(sql, ...values);
  }

  /** Only one process at a time is inside a transaction. */
  transaction<Result>(work: () => Result): Result {
    this.run("BEGIN IMMEDIATE");
    try {
      const result = explained(this.home, work);
      this.run("COMMIT");
      return result;
    } catch (error) {
      if (this.#connection.isTransaction) this.run("ROLLBACK");
      throw error;
    }
  }

  /** Without the free pages, which `purge` gives back. */
  get bytes(): number {
    const sql = `SELECT (page_count - freelist_count) * page_size AS bytes
                 FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;
    return this.get<{ bytes: number }>(sql)?.bytes ?? 0;
  }

  /** Deleted text lingers in the search index, in free space and in the write-ahead log until each is rewritten. */
  purge(): void {
    this.run("INSERT INTO said (said) VALUES ('rebuild')");
    this.run("VACUUM");
    if (this.get<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")?.busy)
      throw new CallwrightError(
        "BUSY",
        `Deleted text stays in ${this.home} until the program that is reading it ends.`,
      );
  }

  [Symbol.dispose](): void {
    this.#connection[Symbol.dispose]();
  }

  #prepare(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#connection.prepare(sql));
  }

  #version(): number {
    const version = this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
    if (version <= MIGRATIONS.length) return version;
    throw new CallwrightError(
      "STORE_ERROR",
      `The store in ${this.home} has format ${version}, from a newer Callwright; this one reads up to ${MIGRATIONS.length}. Upgrade Callwright.`,
    );
  }

  /** SQLite does not wait for a lock while it changes the journal, as it does to begin a transaction. */
  #useWriteAheadLog(triesLeft = 5): void {
    try {
      this.run("PRAGMA journal_mode = WAL");
    } catch (error) {
      if (codeOf(error) !== "BUSY" || !triesLeft) throw error;
      this.transaction(() => {});
      this.#useWriteAheadLog(triesLeft - 1);
    }
  }

  #migrate(): void {
    const version = this.#version();
    this.#useWriteAheadLog();
    this.run("PRAGMA synchronous = FULL");
    if (version === MIGRATIONS.length) return;
    this.transaction(() => {
      // Another process may have migrated while this one waited.
      for (const migration of MIGRATIONS.slice(this.#version())) this.#connection.exec(migration);
      this.#connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }
}

export function databaseFile(home: string): string {
  return join(home, "store.db");
}

function connect(home: string): DatabaseSync {
  const file = databaseFile(home);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  try {
    // SQLite would create it readable by all. Its other files take their mode from this one.
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  return new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS });
}
