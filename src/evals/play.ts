import { type AgentOptions, createAgent } from "../agent/agent.ts";
import { memoryJournal } from "../agent/memory-journal.ts";
import { newRunId } from "../agent/run.ts";
import { openRunLog } from "../agent/run-log.ts";
import type { LoggedEvent, RunEvent } from "../protocol/events.ts";
import type { Message, ToolChoice } from "../protocol/messages.ts";
import type { Model, ModelProfile } from "../protocol/model.ts";
import { runBare } from "./bare/run.ts";

/** What is being measured: a model through Callwright with this profile, or bare. */
export interface Subject {
  model: Model;
  profile: Partial<ModelProfile> | "bare";
  signal: AbortSignal;
}

export interface Scene extends Pick<AgentOptions<undefined>, "tools" | "instructions" | "limits"> {
  /** What the user and the model said before the prompt. */
  history?: Message[];
  prompt: string;
  /** Enforced by Callwright. A bare server is told of it by whoever opens it. */
  toolChoice?: ToolChoice;
}

/** A case that takes longer is stuck, and would hold up the rest. */
export const CASE_LIMITS = { steps: 10, seconds: 600 };

/** Runs a prompt to its end with every call approved, and returns the log. */
export function play({ model, profile, signal }: Subject, scene: Scene): Promise<LoggedEvent[]> {
  const { prompt, toolChoice, history = [], ...given } = scene;
  const options = {
    ...given,
    model,
    limits: { ...CASE_LIMITS, ...given.limits },
    policy: () => ({ verdict: "once" as const }),
  };
  return logOf(signal, async (onEvent) => {
    if (profile === "bare") return runBare({ ...options, history }, prompt, { signal, onEvent });
    const { journal, runId } = await earlierRun(history, signal);
    return createAgent({ ...options, profile, journal }).run(prompt, { runId, signal, onEvent, toolChoice });
  });
}

/** A run in which this was said, so that the prompt reaches the model as any follow-up does. */
async function earlierRun(history: readonly Message[], signal: AbortSignal) {
  const [journal, runId] = [memoryJournal(), newRunId()];
  using _claim = await journal.claim(runId);
  const run = await openRunLog(runId, journal, signal, () => {});
  for (const { role, content } of history)
    await run.record(
      role === "user" ? { type: "user.said", text: content } : { type: "turn.finished", content, calls: [] },
    );
  return { journal, runId };
}

/** The facts of a run. One that was cancelled has no result to judge, so that throws. */
export async function logOf(
  signal: AbortSignal,
  run: (onEvent: (event: RunEvent) => void) => Promise<unknown>,
): Promise<LoggedEvent[]> {
  const events: LoggedEvent[] = [];
  await run((event) => void ("seq" in event && events.push(event)));
  signal.throwIfAborted();
  return events;
}
