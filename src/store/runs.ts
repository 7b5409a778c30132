import { CallwrightError } from "../protocol/errors.ts";
import type { LoggedEvent, StopReason, WorkspaceEvent } from "../protocol/events.ts";
import type { Claims } from "./claims.ts";
import type { Database } from "./database.ts";
import { exportEvents } from "./export.ts";
import type { SqliteJournal } from "./journal.ts";
import type { Retention } from "./retention.ts";
import { searchQuery } from "./search.ts";

/** `live`: a process holds the run. `waiting`: it stopped for a person. `interrupted`: its process died. */
type RunStatus = "live" | "waiting" | "interrupted" | "stopped";

export interface RunSummary {
  id: string;
  status: RunStatus;
  /** Set when the last event, apart from workspace events, is `run.stopped`. */
  why: StopReason | null;
  agent: string | null;
  workspace: string | null;
  model: string | null;
  /** The start of the first request, without secrets. */
  title: string | null;
  startedAt: number;
  updatedAt: number;
  events: number;
}

export class Runs {
  readonly #database: Database;
  readonly #claims: Claims;
  readonly #journal: SqliteJournal;
  readonly #retention: Retention;

  constructor(database: Database, claims: Claims, journal: SqliteJournal, retention: Retention) {
    this.#database = database;
    this.#claims = claims;
    this.#journal = journal;
    this.#retention = retention;
  }

  /** The most recently active first. */
  list({ limit = -1 }: { limit?: number } = {}): RunSummary[] {
    return this.#select("true", [], limit);
  }

  /** Runs in which one message, of the user's or the model's, has a word that begins with each of these. */
  search(words: string, { limit = -1 }: { limit?: number } = {}): RunSummary[] {
    const query = searchQuery(words);
    if (!query) return this.list({ limit });
    const matching = "SELECT run FROM said JOIN events ON events.key = said.rowid WHERE said MATCH ?";
    return this.#select(`key IN (${matching})`, [query], limit);
  }

  latest({ workspace, agent }: { workspace: string; agent?: string }): RunSummary | undefined {
    if (agent === undefined) return this.#select("workspace = ?", [workspace], 1)[0];
    return this.#select("workspace = ? AND agent = ?", [workspace, agent], 1)[0];
  }

  /** The run with this id, or the only one whose id begins with it. */
  resolve(prefix: string): RunSummary {
    const [exact] = this.#select("id = ?", [prefix], 1);
    if (exact) return exact;
    const [run, other] = prefix ? this.#select("id > ? AND id < ?", [prefix, `${prefix}\u{10ffff}`], 2) : [];
    if (!run)
      throw new CallwrightError("NOT_FOUND", `There is no run "${prefix}". \`callwright runs list\` shows them.`);
    if (other)
      throw new CallwrightError("USAGE", `"${prefix}" fits both ${run.id} and ${other.id}. Give more of the id.`);
    return run;
  }

  /** To follow a run that another process is writing, ask again with the last `seq` seen. */
  events(id: string, { after }: { after?: number } = {}): LoggedEvent[] {
    return this.#journal.read(id, after);
  }

  /** Takes the sole right to add to a run. Throws BUSY while it is live. */
  acquireLock(id: string): Disposable {
    return this.#claims.take(id);
  }

  /** Adds events to a run between its requests. The caller holds its lock. */
  appendEvents(id: string, events: readonly WorkspaceEvent[]): LoggedEvent[] {
    const firstSeq = this.resolve(id).events;
    const logged = events.map((event, index) => ({ ...event, runId: id, seq: firstSeq + index, at: Date.now() }));
    for (const event of logged) this.#journal.append(event);
    return logged;
  }

  export(id: string, { content = false }: { content?: boolean } = {}): Iterable<object> {
    return exportEvents(this.events(id), content);
  }

  /** Removes the run with its artifacts, undo history and scratch files. Throws BUSY while it is live. */
  delete(id: string): void {
    this.#retention.delete(id);
  }

  #select(condition: string, values: string[], limit: number): RunSummary[] {
    const sql = `SELECT id, why, agent, workspace, model, title, started_at AS startedAt, updated_at AS updatedAt, events
                 FROM runs WHERE ${condition} ORDER BY updated_at DESC, key DESC LIMIT ?`;
    return this.#claims.withLive((live) =>
      this.#database
        .all<Omit<RunSummary, "status">>(sql, ...values, limit)
        .map(({ id, ...row }) => ({ id, status: live.has(id) ? "live" : statusAtRest(row.why), ...row })),
    );
  }
}

function statusAtRest(why: StopReason | null): RunStatus {
  if (why === null) return "interrupted";
  return why === "waiting" ? "waiting" : "stopped";
}
