import { mkdirSync } from "node:fs";
import { dirname } from "node:path";

const SQLITE_BUSY = 5;

/**
 * Takes a lock that the operating system drops when its process dies, so that none is ever stale.
 * Returns nothing when it is held, by another process or by this one. SQLite is Node's only way to such a lock.
 */
export function tryLock(file: string, mode: "exclusive" | "shared" = "exclusive"): Disposable | undefined {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(file);
  try {
    database.exec(
      mode === "shared" ? "BEGIN; SELECT 1 FROM sqlite_schema" : "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE",
    );
    return database;
  } catch (error) {
    database.close();
    if (error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}
