import type { Delta, Fact, LoggedEvent } from "./events.ts";
import type { Awaitable } from "./json.ts";
import type { RunState } from "./run-state.ts";

/** Where runs are kept. */
export interface Journal {
  /** Takes the sole right to add to a run, new or old. Throws BUSY while a live process holds it. */
  claim(runId: string): Awaitable<Disposable>;
  /** The event is durable once this returns. */
  append(event: LoggedEvent): Awaitable<void>;
  /** Empty for an unknown run. */
  read(runId: string): Awaitable<LoggedEvent[]>;
}

/** Where results too large for the model are kept, for it to page through. */
export interface Artifacts {
  put(runId: string, id: string, text: string): Awaitable<void>;
  get(runId: string, id: string): Awaitable<string | undefined>;
}

/** The standing approvals of one agent in one workspace. */
export interface Grants {
  has(tool: string, pattern: string): Awaitable<boolean>;
  add(tool: string, pattern: string): Awaitable<void>;
}

/** A run in progress, as the host and the aids see it. */
export interface RunLog {
  readonly id: string;
  readonly state: RunState;
  readonly signal: AbortSignal;
  /** Stores the fact, folds it into `state`, then tells the listeners. */
  record(fact: Fact): Promise<void>;
  stream(delta: Delta): void;
}
