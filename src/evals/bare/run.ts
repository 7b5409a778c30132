import type { AgentOptions, RunOptions } from "../../agent/agent.ts";
import { limit } from "../../agent/loop.ts";
import { memoryJournal } from "../../agent/memory-journal.ts";
import { newRunId } from "../../agent/run.ts";
import { openRunLog } from "../../agent/run-log.ts";
import { createHost, toolsHash } from "../../host/host.ts";
import { CallwrightError, messageOf } from "../../protocol/errors.ts";
import type { Stop } from "../../protocol/events.ts";
import type { Message } from "../../protocol/messages.ts";
import { bareReply } from "./reply.ts";

const MOST_REPLY_TOKENS = 4096;

type BareOptions = AgentOptions<undefined> & { history: Message[]; limits: { steps: number; seconds: number } };

/** The plainest tool loop, with no repair, retry or aid. The host still runs the calls, and the log is the usual one. */
export async function runBare(
  options: BareOptions,
  prompt: string,
  given: Required<Pick<RunOptions<undefined>, "signal" | "onEvent">>,
): Promise<void> {
  const { model, instructions = "", limits } = options;
  const timeout = AbortSignal.timeout(limits.seconds * 1000);
  const run = await openRunLog(newRunId(), memoryJournal(), AbortSignal.any([given.signal, timeout]), given.onEvent);
  const host = createHost(options);
  const tools = [...host.offered(run.state)];
  const system: Message[] = instructions ? [{ role: "system", content: instructions }] : [];

  async function loop(): Promise<Stop> {
    for (let step = 0; step < limits.steps; step++) {
      const request = {
        messages: system.concat(options.history, run.state.messages),
        tools,
        maxTokens: MOST_REPLY_TOKENS,
      };
      const { attempt, content, calls } = await bareReply(model, request, run.signal);
      await run.record({ type: "turn.attempted", attempt });
      const [problem] = attempt.problems;
      if (problem) throw new CallwrightError("NO_VALID_REPLY", problem.message);
      await run.record({ type: "turn.finished", content, calls });
      if (!calls.length) return { why: "answered", claims: "unchecked", answer: content.trim() };
      const settled = await host.settle(run);
      if (settled.status === "limit") return limit(settled.reason);
      if (settled.status === "waiting") return { why: "waiting", claims: "unchecked" };
    }
    return limit(`The limit of ${limits.steps} steps was reached.`);
  }

  await run.record({ type: "run.started", model: model.info, instructions, tools, toolsHash: toolsHash(tools) });
  await run.record({ type: "user.said", text: prompt });
  const stop = await loop().catch((error: unknown): Stop => {
    if (timeout.aborted) return limit(`The limit of ${limits.seconds} seconds was reached.`);
    if (!(error instanceof CallwrightError)) throw error;
    return { why: "failed", claims: "unchecked", code: error.code, reason: messageOf(error) };
  });
  await run.record({ type: "run.stopped", ...stop });
}
