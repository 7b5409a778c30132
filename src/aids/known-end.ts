import type { Aid } from "../protocol/aid.ts";
import type { Awaitable } from "../protocol/json.ts";
import type { RunState } from "../protocol/run-state.ts";
import type { Verdict } from "../protocol/tool.ts";

/** Whether the job is done: `true`, or else what is still wrong, for the model to read. */
export type Until = (state: RunState, signal: AbortSignal) => Awaitable<Verdict>;

/** Holds a run to an end that its caller can check. No answer stands until that holds. */
export function knownEnd(until: Until): Aid {
  return {
    name: "check",
    patience: 5,
    async afterAnswer(_, state, signal) {
      const verdict = await until(state, signal);
      if (verdict === true) return undefined;
      return {
        tell: `The task is not done. ${verdict || "Its check fails."}`,
        otherwise: { stop: "The check still fails." },
      };
    },
  };
}
