import { redactSecrets } from "../host/redact.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { isWorkspaceEvent, type LoggedEvent } from "../protocol/events.ts";
import type { Journal } from "../protocol/journal.ts";
import type { Claims } from "./claims.ts";
import type { Database } from "./database.ts";
import { explained } from "./failures.ts";
import { storableCopy, storableJson } from "./own-keys.ts";
import { indexable } from "./search.ts";
import { SentHistory } from "./sent-history.ts";

type RunRow = { key: number; events: number };

const TITLE_LENGTH = 200;

const OF_RUN = "FROM events JOIN runs ON runs.key = events.run WHERE runs.id = ?";

export class SqliteJournal implements Journal {
  readonly #database: Database;
  readonly #claims: Claims;
  /** Only of claimed runs, since another process may add to any other. */
  readonly #histories = new Map<string, SentHistory>();

  constructor(database: Database, claims: Claims) {
    this.#database = database;
    this.#claims = claims;
  }

  claim(runId: string): Disposable {
    using claim = new DisposableStack();
    claim.use(this.#claims.take(runId));
    this.#histories.set(runId, this.#history(runId));
    claim.defer(() => this.#histories.delete(runId));
    return claim.move();
  }

  append(event: LoggedEvent): void {
    if (event.type !== "turn.attempted") {
      this.#insert(storableJson(event), null);
      return;
    }
    const { request, prompt, ...attempt } = event.attempt;
    const history = this.#histories.get(event.runId) ?? this.#history(event.runId);
    const patch = history.patchFor(storableCopy({ request, ...(prompt !== undefined && { prompt }) }));
    this.#insert(storableJson({ ...event, attempt }), patch);
    history.push(patch);
  }

  /** The events whose `seq` is above `after`. Requests and prompts are rebuilt only if they are looked at. */
  read(runId: string, after = -1): LoggedEvent[] {
    const sql = `SELECT body ${OF_RUN} AND seq > ? ORDER BY seq`;
    const rows = this.#database.all<{ body: string }>(sql, runId, after);
    const events = explained(this.#database.home, () => rows.map(({ body }): LoggedEvent => JSON.parse(body)));
    const attempted = events.filter((event) => event.type === "turn.attempted");
    const last = attempted.at(-1);
    if (!last) return events;

    const history = this.#history(runId, last.seq);
    for (const [offset, event] of attempted.entries()) {
      const index = history.length - attempted.length + offset;
      event.attempt = {
        ...(event.attempt as Omit<typeof event.attempt, "request">),
        get request() {
          return history.at(index).request;
        },
        get prompt() {
          return history.at(index).prompt;
        },
      };
    }
    return events;
  }

  #history(runId: string, through = Number.MAX_SAFE_INTEGER): SentHistory {
    const sql = `SELECT sent ${OF_RUN} AND seq <= ? AND sent IS NOT NULL ORDER BY seq`;
    return new SentHistory(this.#database.all<{ sent: string }>(sql, runId, through).map(({ sent }) => sent));
  }

  #insert(body: string, sent: string | null): void {
    const event: LoggedEvent = JSON.parse(body);
    const database = this.#database;
    database.transaction(() => {
      const run = this.#summarise(event);
      const sql = "INSERT INTO events (run, seq, body, sent) VALUES (?, ?, ?, ?)";
      database.run(sql, run, event.seq, body, sent);
      const text = searchableText(event);
      if (text) database.run("INSERT INTO said (rowid, text) VALUES (last_insert_rowid(), ?)", indexable(text));
    });
  }

  /** Brings the run's row up to date with its next event, and returns the row's key. */
  #summarise(event: LoggedEvent): number {
    // A workspace event changes neither the run's status nor which run is the latest.
    const run = isWorkspaceEvent(event)
      ? this.#database.get<RunRow>(
          "UPDATE runs SET events = events + 1 WHERE id = ? RETURNING key, events",
          event.runId,
        )
      : this.#upsertRun(event);
    if (run?.events === event.seq + 1) return run.key;
    throw new CallwrightError("STORE_ERROR", `Event ${event.seq} is not the next one of run ${event.runId}.`);
  }

  #upsertRun(event: LoggedEvent): RunRow | undefined {
    const started = event.type === "run.started" ? event : undefined;
    return this.#database.get<RunRow>(
      `INSERT INTO runs (id, agent, workspace, model, title, started_at, updated_at, events, why)
       VALUES (?, ?, ?, ?, ?, ?, ?, 1, ?)
       ON CONFLICT (id) DO UPDATE SET
         agent = coalesce(excluded.agent, agent), workspace = coalesce(excluded.workspace, workspace),
         model = coalesce(excluded.model, model), title = coalesce(title, excluded.title),
         updated_at = excluded.updated_at, events = events + 1, why = excluded.why, expired = 0
       RETURNING key, events`,
      event.runId,
      started?.agent ?? null,
      started?.workspace ?? null,
      started?.model.name ?? null,
      event.type === "user.said" ? titleOf(event.text) : null,
      Math.trunc(event.at),
      Math.trunc(event.at),
      event.type === "run.stopped" ? event.why : null,
    );
  }
}

/** Redacted before it is cut, since half a secret is no longer recognised. */
function titleOf(request: string): string {
  return redactSecrets(request).trim().slice(0, TITLE_LENGTH);
}

function searchableText(event: LoggedEvent): string | undefined {
  if (event.type === "user.said") return event.text;
  if (event.type === "turn.finished") return event.content;
  return event.type === "question.answered" ? event.answer : undefined;
}
