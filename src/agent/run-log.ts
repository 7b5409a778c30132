import type { RunEvent } from "../protocol/events.ts";
import type { Journal, RunLog } from "../protocol/journal.ts";
import { RunState } from "../protocol/run-state.ts";

/** Takes up a run's log where it ends. The caller holds the journal's claim on it. */
export async function openRunLog(
  id: string,
  journal: Journal,
  signal: AbortSignal,
  listener: (event: RunEvent) => void,
): Promise<RunLog> {
  const past = await journal.read(id);
  const state = RunState.from(past);
  let seq = past.length;
  let previous: Promise<unknown> = Promise.resolve();
  return {
    id,
    state,
    signal,
    record(fact) {
      // Parallel reads settle together, and a journal may be asynchronous: facts are written one at a time.
      const written = previous.then(async () => {
        const event = { ...fact, runId: id, seq, at: Date.now() };
        await journal.append(event);
        seq++;
        state.apply(event);
        listener(event);
      });
      previous = written.catch(() => {});
      return written;
    },
    stream: (delta) => listener({ ...delta, runId: id }),
  };
}
