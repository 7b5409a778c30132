import type { Host } from "../host/host.ts";
import type { ToolEffect } from "../protocol/aid.ts";
import type { Stop } from "../protocol/events.ts";
import type { RunLog } from "../protocol/journal.ts";
import type { Limits } from "../protocol/limits.ts";
import { hear, orient, remind } from "./aiding.ts";
import { type StepOptions, step } from "./step.ts";

export interface LoopOptions extends StepOptions {
  host: Host;
  tools: readonly ToolEffect[];
  limits: Limits;
  /** Whether `aids` includes the caller's check, which no answer passes unless it succeeds. */
  hasCheck: boolean;
}

/** Drives a run until it must stop. What comes next is read from the log alone, so any process can carry on. */
export async function loop(run: RunLog, options: LoopOptions): Promise<Stop> {
  const { host, aids, limits } = options;
  const { state } = run;

  for (;;) {
    if (state.pending.length) {
      const settled = await host.settle(run);
      run.signal.throwIfAborted();
      if (settled.status === "waiting") return { why: "waiting", claims: "unchecked" };
      if (settled.status === "limit") return limit(settled.reason);
      const upheld = await hear(run, aids, (aid) => aid.afterResults?.(state));
      if (typeof upheld === "object") return limit(upheld.stop);
    }

    if (!state.task.spent.steps && (await orient(run, aids))) continue;

    const last = state.messages.at(-1);
    if (last?.role === "tool") await remind(run, aids);
    if (last?.role === "assistant") {
      const answer = last.content.trim();
      const upheld = await hear(run, aids, (aid) => aid.afterAnswer?.(answer, state, run.signal, options.tools));
      if (typeof upheld === "object") return limit(upheld.stop);
      if (upheld === "unverified") return { why: "answered", claims: "unverified", answer };
      if (upheld === "accept") return { why: "answered", claims: options.hasCheck ? "verified" : "unchecked", answer };
    }

    const { steps, tokens } = state.task.spent;
    if (steps >= limits.steps) return limit(`The limit of ${limits.steps} steps was reached.`);
    if (tokens >= limits.tokens) return limit(`The limit of ${limits.tokens} tokens was reached.`);
    run.signal.throwIfAborted();
    const stop = await step(run, host.offered(state), options);
    if (stop) return stop;
  }
}

export function limit(reason: string): Stop {
  return { why: "limit", claims: "unchecked", reason };
}
