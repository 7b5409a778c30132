import pLimit, { type LimitFunction } from "p-limit";
import { ToolError } from "../protocol/errors.ts";
import type { Outcome, Tool } from "../protocol/tool.ts";
import { validate } from "../schema/validate.ts";
import type { ActiveCall } from "./active-call.ts";
import { ask, askUserTool } from "./ask-user.ts";
import { insist, type Passed } from "./checks.ts";
import { cancellation } from "./deadline.ts";
import { invalidResult } from "./invalid.ts";
import { excerpt } from "./long-results.ts";

/** How long a write that was told to stop has to report what it did. */
const GRACE_MS = 3000;

/** A tool's concurrency holds across runs and hosts. */
const queues = new WeakMap<Tool, LimitFunction>();

/** Logs the start, which must be durable before anything takes effect. */
export async function start(call: ActiveCall, _: Passed<"cleared">): Promise<void> {
  const { tool, state, idempotencyKey } = call;
  call.throwIfCancelled();
  // A read that is taken up again has nothing new to log.
  if (state.effect === "read" && tool.effect === "read") return;
  const cost = state.effect ? undefined : tool.cost;
  await call.run.record({
    type: "call.started",
    callId: call.id,
    effect: tool.effect,
    idempotencyKey,
    ...(cost && { cost }),
  });
}

/** Runs a started call, and verifies its result. */
export async function execute(call: ActiveCall, { args }: Passed<"cleared">): Promise<Outcome | "waiting"> {
  const { tool, state } = call;
  if (tool === askUserTool) {
    const answer = state.question?.answer ?? (await ask(call, String(state.call.arguments.question)));
    return answer === undefined ? "waiting" : await bounded(call, answer || "The user gave no answer.");
  }

  const result = await (tool.effect === "read" ? read(call, args) : attempt(call, args, GRACE_MS));
  const text = await call.note("result", () => textOf(tool, result));
  await verify(call, args, result);
  return await bounded(call, text);
}

/** A read that times out gets a second try, and more for as long as a person asks for them. */
async function read(call: ActiveCall, args: unknown): Promise<unknown> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt(call, args);
    } catch (error) {
      if (!(error instanceof ToolError && error.code === "TIMEOUT")) throw error;
      if (tries === 1) continue;
      const answer =
        call.host.ask && (await ask(call, `${call.tool.name} timed out ${tries} times. Try again? (yes/no)`));
      if (!answer) throw error;
      if (!/^\s*y(es)?\W*$/i.test(answer))
        throw new ToolError("TIMEOUT", `${error.message} Asked whether to try again, the user said: ${answer}`);
    }
  }
}

function attempt(call: ActiveCall, args: unknown, graceMs?: number): Promise<unknown> {
  const { tool, run } = call;
  const queue = queues.getOrInsertComputed(tool, () => pLimit(Math.floor(call.limit("concurrency"))));
  return new Promise((resolve, reject) => {
    // The queue may be held by another run, which this one's cancellation does not hurry.
    const leave = () => reject(cancellation());
    run.signal.addEventListener("abort", leave);
    queue(async () => {
      run.signal.removeEventListener("abort", leave);
      call.throwIfCancelled();
      const began = performance.now();
      try {
        return await call.stage((context) => tool.execute(args, context), graceMs);
      } finally {
        call.durationMs += performance.now() - began;
      }
    }).then(resolve, reject);
  });
}

function textOf({ resultSchema }: Tool, result: unknown): string {
  let json: string | undefined;
  try {
    json = typeof result === "string" ? undefined : JSON.stringify(result);
  } catch (cause) {
    throw new ToolError("INVALID_RESULT", "The call ran, but its result is not JSON.", { cause });
  }
  const faults = resultSchema ? validate(resultSchema, json ? JSON.parse(json) : (result ?? null)) : [];
  if (faults.length > 0) throw invalidResult(faults);
  return typeof result === "string" ? result : (json ?? '{"ok":true}');
}

/** Throws unless the tool's postcondition, if it has one, holds. */
export async function verify(call: ActiveCall, args: unknown, result: unknown): Promise<void> {
  if (call.tool.postcondition) await call.note("postcondition", () => insistOnEffect(call, args, result));
}

async function insistOnEffect(call: ActiveCall, args: unknown, result: unknown): Promise<void> {
  const verdict = await call
    .stage((context) => call.tool.postcondition?.(args, result, context), GRACE_MS)
    .catch((error: ToolError) => {
      const message = `The call ran, but its effect could not be confirmed. ${error.message}`;
      throw new ToolError("POSTCONDITION_FAILED", message, { cause: error.cause });
    });
  insist(verdict, "POSTCONDITION_FAILED", "The call ran, but did not have the effect that it should.");
}

async function bounded(call: ActiveCall, text: string): Promise<Outcome> {
  const maxBytes = call.limit("resultBytes");
  if (Buffer.byteLength(text) <= maxBytes) return { ok: true, content: text };
  try {
    await call.host.artifacts.put(call.run.id, call.id, text);
  } catch {
    // The call did succeed, and reporting otherwise would invite the model to repeat it.
    return { ok: true, content: excerpt(text, maxBytes) };
  }
  return { ok: true, content: excerpt(text, maxBytes, call.id), artifact: call.id };
}
