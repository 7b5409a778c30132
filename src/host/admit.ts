import { ToolError } from "../protocol/errors.ts";
import { callKey } from "../protocol/run-state.ts";
import type { Tool } from "../protocol/tool.ts";
import type { ActiveCall } from "./active-call.ts";
import { insist, type Passed } from "./checks.ts";

/** A limit that ends the run, and not only the call. */
export class RunLimitError extends ToolError {
  constructor(message: string) {
    super("LIMIT_EXCEEDED", message);
  }
}

const MINUTE_MS = 60_000;

/** When each call of the last minute was admitted, oldest first. A tool's rate holds across runs and hosts. */
const admissions = new WeakMap<Tool, Map<string, number>>();

/** The tool's precondition, then the limits. */
export async function admit(call: ActiveCall, { args }: Passed<"authorized">): Promise<Passed<"admitted">> {
  const { tool } = call;
  if (tool.precondition)
    await call.check("precondition", async () => {
      const verdict = await call.stage((context) => tool.precondition?.(args, context));
      insist(verdict, "PRECONDITION_FAILED", "A precondition of this call does not hold.");
    });
  await call.check("limits", () => {
    // A call that once started was counted then.
    if (!call.state.effect) checkRunLimits(call);
    takeRateSlot(call);
  });
  return { args } as Passed<"admitted">;
}

function checkRunLimits({ host: { limits }, run, state, tool }: ActiveCall): void {
  const { pending, task } = run.state;
  const running = pending.slice(0, pending.indexOf(state)).filter(({ outcome }) => !outcome);
  if (task.spent.calls + running.length >= limits.calls)
    throw new RunLimitError(`The limit of ${limits.calls} calls is reached.`);
  if (task.spent.resultBytes >= limits.resultBytes)
    throw new RunLimitError(`The limit of ${limits.resultBytes} bytes of results is reached.`);
  if (task.spent.cost + (tool.cost ?? 0) > limits.cost)
    throw new RunLimitError(`Calling ${tool.name} would pass the cost limit of ${limits.cost}.`);

  const key = callKey(state.call);
  const repeats = (task.repeats.get(key) ?? 0) + running.filter(({ call }) => callKey(call) === key).length;
  if (repeats < limits.repeats) return;
  const cause = `${tool.name} was already called ${repeats} times with these arguments.`;
  // The model gets one refusal, in a turn of its own, before the run ends.
  const warned = repeats - pending.filter(({ call }) => callKey(call) === key).indexOf(state) > limits.repeats;
  if (warned) throw new RunLimitError(cause);
  throw new ToolError("LIMIT_EXCEEDED", `${cause} Use the earlier result, or do something else.`);
}

function takeRateSlot(call: ActiveCall): void {
  const perMinute = call.limit("callsPerMinute");
  if (perMinute === Number.POSITIVE_INFINITY) return;
  const recent = admissions.getOrInsert(call.tool, new Map());
  const now = performance.now();
  for (const [key, at] of recent) {
    if (now - at < MINUTE_MS) break;
    recent.delete(key);
  }
  if (recent.has(call.idempotencyKey)) return;
  if (recent.size >= perMinute)
    throw new ToolError("RATE_LIMITED", `${call.tool.name} may be called ${perMinute} times a minute.`);
  recent.set(call.idempotencyKey, now);
}
