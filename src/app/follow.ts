import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { LoggedEvent } from "../protocol/events.ts";
import { withoutRequest } from "../session/without-request.ts";
import type { RunSummary } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import type { Conversation, Streaming } from "./conversation.ts";
import type { Conversations } from "./conversations.ts";

type RunStatus = RunSummary["status"];

/** About one frame in two on a screen: faster would only cost. */
const FRAME_MS = 30;
/** Another process gives no sign when it adds to a run. */
const POLL_MS = 300;

/** All of a run that its log does not tell. It is sent whole, so a page that reconnects has missed nothing. */
export interface Present {
  status: RunStatus;
  /** This app is at work on the run, and so can stop it. */
  working: boolean;
  streaming?: Streaming;
  servers: ReturnType<Conversation["servers"]>;
  backgroundJobs: ReturnType<Conversation["listBackgroundJobs"]>;
  warnings: string[];
  failure?: string;
}

export interface Frame {
  events: LoggedEvent[];
  present: Present;
}

/** A run's events above `after`, and then each change, until the signal aborts. */
export async function* follow(
  { store, conversations }: { store: Store; conversations: Conversations },
  id: string,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<Frame> {
  let sent = "";
  while (!signal.aborted) {
    const waking = AbortSignal.any([signal, AbortSignal.timeout(POLL_MS)]);
    const changed = once(conversations.changes, id, { signal: waking }).catch(() => {});
    const present = presentOf(conversations.get(id), () => store.runs.resolve(id).status);
    const events = store.runs.events(id, { after }).map(withoutRequest);
    after = events.at(-1)?.seq ?? after;
    const key = JSON.stringify(present);
    if (events.length || key !== sent) yield { events, present };
    sent = key;
    await Promise.all([changed, sleep(FRAME_MS)]);
  }
}

function presentOf(conversation: Conversation | undefined, storedStatus: () => RunStatus): Present {
  const { isWorking = false, isAsking, streaming, warnings = [], failure } = conversation ?? {};
  return {
    status: isWorking ? (isAsking ? "waiting" : "live") : storedStatus(),
    working: isWorking,
    streaming: isWorking ? streaming : undefined,
    servers: conversation?.servers() ?? [],
    backgroundJobs: conversation?.listBackgroundJobs() ?? [],
    warnings,
    failure,
  };
}
