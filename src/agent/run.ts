import type { RunEvent, Stop } from "../protocol/events.ts";
import type { ApprovalRequest } from "../protocol/tool.ts";

export interface RunResult extends Stop {
  runId: string;
  /** When `why` is "waiting": the approval or the answer that `resume` needs. */
  approval?: ApprovalRequest;
  question?: string;
}

/** A run in progress. Await it for the result, or iterate it for the events; leaving the iteration cancels it. */
export interface Run extends Promise<RunResult>, AsyncIterable<RunEvent> {
  readonly id: string;
}

/** Short and random throughout, because people type the first few characters. */
export function newRunId(): string {
  return crypto.getRandomValues(new Uint8Array(6)).toHex();
}

export function startRun(
  id: string,
  work: (emit: (event: RunEvent) => void, abandoned: AbortSignal) => Promise<RunResult>,
): Run {
  const abandoned = new AbortController();
  const unread: RunEvent[] = [];
  let wake = () => {};
  let ended = false;
  const result = work((event) => {
    unread.push(event);
    wake();
  }, abandoned.signal);
  const end = () => {
    ended = true;
    wake();
  };
  const settled = result.then(end, end);

  async function* events(): AsyncGenerator<RunEvent> {
    try {
      while (unread.length || !ended) {
        if (!unread.length) await new Promise<void>((resolve) => (wake = resolve));
        yield* unread.splice(0);
      }
      await result;
    } finally {
      if (!ended) abandoned.abort();
      await settled;
    }
  }
  return Object.assign(result, { id, [Symbol.asyncIterator]: events });
}
