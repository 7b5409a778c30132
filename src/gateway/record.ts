import { toolsHash } from "../host/digest.ts";
import type { Fact } from "../protocol/events.ts";
import type { Journal } from "../protocol/journal.ts";
import type { Outcome } from "../protocol/tool.ts";
import type { Trace } from "./report.ts";

const HANDED_OVER: Outcome = {
  ok: false,
  error: { code: "SKIPPED", message: "Handed to the client. The gateway runs no tools." },
};

/** Keeps a request that reached the model as a run of one turn. Its attempts hold the whole history. */
export async function record(journal: Journal, trace: Trace): Promise<void> {
  if (!trace.asked) return;
  const ended = Date.now();
  const began = ended - Math.round(performance.now() - trace.started);
  const facts = [...opening(trace.asked), ...outcome(trace)];
  using _claim = await journal.claim(trace.id);
  for (const [seq, fact] of facts.entries())
    await journal.append({ ...fact, runId: trace.id, seq, at: seq ? ended : began });
}

function opening({ model, request: { messages, tools } }: NonNullable<Trace["asked"]>): Fact[] {
  const instructions = messages[0]?.role === "system" ? messages[0].content : "";
  return [
    { type: "run.started", agent: "gateway", model, instructions, tools: [...tools], toolsHash: toolsHash(tools) },
    { type: "user.said", text: messages.findLast(({ role }) => role === "user")?.content ?? "" },
  ];
}

function* outcome({ attempts, turn, failure }: Trace): Generator<Fact> {
  for (const attempt of attempts) yield { type: "turn.attempted", attempt };
  if (failure || !turn) {
    const why = failure?.code === "CANCELLED" ? "cancelled" : "failed";
    return yield { type: "run.stopped", why, claims: "unchecked", reason: failure?.message };
  }
  const { content, reasoning, calls } = turn;
  yield { type: "turn.finished", content, ...(reasoning && { reasoning }), calls };
  for (const { id } of calls)
    yield { type: "call.settled", callId: id, outcome: HANDED_OVER, checks: [], durationMs: 0 };
  yield { type: "run.stopped", why: "answered", claims: "unchecked", answer: content };
}
