import { type ErrorCode, ToolError } from "../protocol/errors.ts";
import type { RunLog } from "../protocol/journal.ts";
import type { CallState } from "../protocol/run-state.ts";
import type { Tool } from "../protocol/tool.ts";
import { ActiveCall } from "./active-call.ts";
import { admit, RunLimitError } from "./admit.ts";
import { clear } from "./approval.ts";
import { askUserTool } from "./ask-user.ts";
import { authorize, type Passed } from "./checks.ts";
import { execute, start, verify } from "./executor.ts";
import type { HostSettings } from "./options.ts";

export type Settlement = { status: "settled" | "waiting" } | { status: "limit"; reason: string };

const SETTLED: Settlement = { status: "settled" };
const WAITING: Settlement = { status: "waiting" };
const IN_DOUBT = "This call was interrupted and may have taken effect. Check before you repeat it.";
const RECOVERED = "This call took effect, but its result was lost in an interruption.";

/** Works through the pending calls, from wherever the log leaves off. */
export async function settlePending(host: HostSettings, tools: Map<string, Tool>, run: RunLog): Promise<Settlement> {
  const { pending } = run.state;
  const reads: Promise<unknown>[] = [];
  const failedToWrite = ({ call, outcome }: CallState) =>
    outcome?.ok === false && tools.get(call.name)?.effect !== "read";

  async function advance(state: CallState): Promise<Settlement> {
    const tool = tools.get(state.call.name);
    if (!tool) return await refuse(run, state, "UNKNOWN_TOOL", `There is no tool named ${state.call.name}.`);
    if (tool.effect !== "read" && pending.some(failedToWrite))
      return await refuse(run, state, "SKIPPED", "Not run, because an earlier call of this turn did not succeed.");

    const parallel = tool.effect === "read" && tool !== askUserTool;
    if (!parallel) await Promise.all(reads);
    // Even reads begin in order, so that the checks of each see what those before it spend.
    const call = new ActiveCall(host, run, state, tool);
    const begun = await begin(call);
    if ("status" in begun) return begun;
    const finished = finish(call, begun);
    if (!parallel) return await finished;
    reads.push(finished);
    finished.catch(() => {}); // Reported when `reads` is awaited, which may be after Node would call it unhandled.
    return SETTLED;
  }

  let settlement = SETTLED;
  try {
    for (const state of pending) {
      if (!state.outcome) settlement = await advance(state);
      if (settlement !== SETTLED) break;
    }
  } finally {
    await Promise.allSettled(reads);
  }
  await Promise.all(reads);
  if (settlement.status === "limit") await skipPending(run, settlement.reason);
  if (settlement === WAITING && run.signal.aborted) return await settlePending(host, tools, run);
  return settlement;
}

/** Settles every pending call without running it, as when the user moves on from one that waits. */
export async function skipPending(run: RunLog, reason: string): Promise<void> {
  for (const state of run.state.pending) if (!state.outcome) await refuse(run, state, "SKIPPED", reason);
}

/** Takes a call through its checks and logs its start, unless it settles or must wait first. */
async function begin(call: ActiveCall): Promise<Passed<"cleared"> | Settlement> {
  let inDoubt = mayHaveWritten(call.state);
  try {
    const authorized = await authorize(call);
    if (inDoubt) {
      const found = await call.stage((context) => call.tool.recover?.(authorized.args, context)).catch(() => "unknown");
      inDoubt = found !== "done" && found !== "not-done";
      if (found === "done") {
        await verify(call, authorized.args, undefined);
        await call.settle({ ok: true, content: RECOVERED });
        return SETTLED;
      }
    }
    const cleared = await clear(call, await admit(call, authorized), inDoubt);
    if (cleared === "waiting") return WAITING;
    await start(call, cleared);
    return cleared;
  } catch (error) {
    const doubtful = inDoubt && error instanceof ToolError;
    await call.fail(
      doubtful ? new ToolError("OUTCOME_UNKNOWN", `${IN_DOUBT} It was not run again. ${error.message}`) : error,
    );
    return error instanceof RunLimitError ? { status: "limit", reason: error.message } : SETTLED;
  }
}

async function finish(call: ActiveCall, cleared: Passed<"cleared">): Promise<Settlement> {
  const outcome = await execute(call, cleared).catch((error: unknown) => call.fail(error));
  if (outcome === "waiting") return WAITING;
  if (outcome) await call.settle(outcome);
  return SETTLED;
}

async function refuse(run: RunLog, state: CallState, code: ErrorCode, message: string): Promise<Settlement> {
  const error = mayHaveWritten(state) ? { code: "OUTCOME_UNKNOWN" as const, message: IN_DOUBT } : { code, message };
  const checks = code === "UNKNOWN_TOOL" ? [{ name: "allowed" as const, passed: false }] : [];
  await run.record({
    type: "call.settled",
    callId: state.call.id,
    outcome: { ok: false, error },
    checks,
    durationMs: 0,
  });
  return SETTLED;
}

function mayHaveWritten({ effect }: CallState): boolean {
  return effect !== undefined && effect !== "read";
}
