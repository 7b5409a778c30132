import { LRUCache } from "lru-cache";
import { CallwrightError } from "../protocol/errors.ts";
import type { LoggedEvent } from "../protocol/events.ts";
import type { Journal } from "../protocol/journal.ts";

const KEPT_RUNS = 100;

/** The journal of an agent that has no store: enough to follow up or resume its latest runs in this process. */
export function memoryJournal(): Journal {
  const live = new Map<string, LoggedEvent[]>();
  const stopped = new LRUCache<string, LoggedEvent[]>({ max: KEPT_RUNS });
  return {
    claim(runId) {
      if (live.has(runId)) throw new CallwrightError("BUSY", `Run ${runId} is still going; wait for it to stop.`);
      const events = stopped.get(runId) ?? [];
      live.set(runId, events);
      return {
        [Symbol.dispose]() {
          live.delete(runId);
          if (events.length) stopped.set(runId, events);
        },
      };
    },
    append(event) {
      // Each prompt repeats the whole run, and nothing reads it back from here.
      const kept =
        event.type === "turn.attempted"
          ? { ...event, attempt: { ...event.attempt, request: null, prompt: undefined } }
          : event;
      live.get(event.runId)?.push(kept);
    },
    read: (runId) => [...(live.get(runId) ?? stopped.get(runId) ?? [])],
  };
}
