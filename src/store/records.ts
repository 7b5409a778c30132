import type { Database } from "./database.ts";
import { explained } from "./failures.ts";
import { storableJson } from "./own-keys.ts";

/** JSON values of one kind, by key. */
export class Records<Value> {
  readonly #database: Database;
  readonly #kind: string;

  constructor(database: Database, kind: string) {
    this.#database = database;
    this.#kind = kind;
  }

  get(key: string): Value | undefined {
    const sql = "SELECT value FROM records WHERE kind = ? AND key = ?";
    const row = this.#database.get<{ value: string }>(sql, this.#kind, key);
    return row && explained(this.#database.home, () => JSON.parse(row.value));
  }

  set(key: string, value: Value): void {
    this.#database.run("REPLACE INTO records VALUES (?, ?, ?)", this.#kind, key, storableJson(value));
  }
}
