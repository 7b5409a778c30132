import { ToolError } from "../protocol/errors.ts";
import type { Awaitable } from "../protocol/json.ts";
import { type CallState, callKey } from "../protocol/run-state.ts";
import type { ApprovalRequest, Decision, Preview } from "../protocol/tool.ts";
import type { ActiveCall } from "./active-call.ts";
import { admit } from "./admit.ts";
import { authorize, type Passed } from "./checks.ts";
import { digestOf } from "./digest.ts";

type Ruling = { decision: Decision; by: "person" | "policy" | "grant" };

/** How often one sitting asks about a call whose target keeps changing. */
const MAX_REQUESTS = 3;
const VERDICTS: unknown[] = ["once", "always", "deny"];
const MAY_HAVE_RUN = "An earlier attempt was interrupted and may have taken effect. Approving runs it again.";

/** Gets the approval that a call needs. `inDoubt` says that it may have run already, so only a person can give it. */
export async function clear(
  call: ActiveCall,
  admitted: Passed<"admitted">,
  inDoubt: boolean,
): Promise<Passed<"cleared"> | "waiting"> {
  let { args } = admitted;
  if (call.tool.effect === "read") return { args } as Passed<"cleared">;

  // A model cannot get round a denial, or a doubt, by making the call anew.
  const earlier = lastTime(call);
  const repeatsDoubt = earlier?.outcome?.ok === false && earlier.outcome.error.code === "OUTCOME_UNKNOWN";

  for (let requests = 0; ; requests++) {
    const request = await call.check("approval", () => {
      throwIfDenied(call.state.approval ?? earlier?.approval);
      return requestFor(call, args, inDoubt || repeatsDoubt);
    });
    const logged = call.state.approval;
    if (logged?.decision && logged.request.digest === request.digest) {
      if (logged.decision.verdict === "always") await grant(call, logged.request);
      return { args } as Passed<"cleared">;
    }

    const decided = await call.check("approval", async () => {
      if (requests === MAX_REQUESTS) throw new ToolError("CONFLICT", "What this call would change keeps changing.");
      await call.run.record({ type: "approval.requested", request });
      return await decide(call, request);
    });
    if (!decided) return "waiting";
    // Deciding takes time, in which a permission can lapse or a file can change.
    ({ args } = await admit(call, await authorize(call)));
  }
}

async function requestFor(call: ActiveCall, args: unknown, inDoubt: boolean): Promise<ApprovalRequest> {
  const { tool, state } = call;
  const exact = state.call.arguments;
  const shown = tool.preview && (await call.stage((context) => tool.preview?.(args, context)));
  const preview: Preview = { summary: `${tool.name} ${JSON.stringify(exact)}`, ...shown };
  if (inDoubt) preview.needsPerson = preview.needsPerson ? `${MAY_HAVE_RUN} ${preview.needsPerson}` : MAY_HAVE_RUN;
  if (preview.needsPerson) delete preview.patterns;
  const basis = preview.basis ?? [preview.diff, preview.command];
  // The count of starts keeps one approval to run a call again from covering a second time.
  const digest = digestOf([tool.name, exact, basis, preview.needsPerson, inDoubt && state.starts]);
  return { callId: call.id, tool: tool.name, arguments: exact, digest, preview };
}

/** Records what a policy, a grant or a person decides. False when there is nobody to ask. */
async function decide(call: ActiveCall, request: ApprovalRequest): Promise<boolean> {
  const ruling = await consult(call, (signal) => rule(call, request, signal));
  if (!ruling) return false;
  await call.run.record({ type: "approval.decided", callId: call.id, digest: request.digest, ...ruling });
  throwIfDenied(call.state.approval);
  return true;
}

async function rule({ host }: ActiveCall, request: ApprovalRequest, signal: AbortSignal): Promise<Ruling | undefined> {
  const { needsPerson, patterns = [] } = request.preview;
  const byPolicy = await host.policy?.(structuredClone(request));
  if (byPolicy !== undefined && (wellFormed(byPolicy).verdict === "deny" || !needsPerson))
    return { decision: byPolicy, by: "policy" };

  const granted = await Promise.all(patterns.map((pattern) => host.grants.has(request.tool, pattern)));
  if (granted.length > 0 && granted.every(Boolean)) return { decision: { verdict: "once" }, by: "grant" };

  return host.approve && { decision: wellFormed(await host.approve(structuredClone(request), signal)), by: "person" };
}

function wellFormed(decision: Decision): Decision {
  if (VERDICTS.includes(decision?.verdict)) return decision;
  throw new TypeError('A decision must be {verdict: "once" | "always" | "deny"}.');
}

function grant(call: ActiveCall, { tool, preview: { patterns = [] } }: ApprovalRequest): Promise<unknown> {
  return consult(call, () => Promise.all(patterns.map((pattern) => call.host.grants.add(tool, pattern))));
}

function consult<T>(call: ActiveCall, work: (signal: AbortSignal) => Awaitable<T>): Promise<T> {
  return call.hook(work, "APPROVAL_REQUIRED", "This call needs approval, and none could be had.");
}

/** The same call as it was last put up for approval, unless a write has succeeded or the user has spoken since. */
function lastTime({ run, state }: ActiveCall): CallState | undefined {
  const { calls, repeats } = run.state.task;
  const key = callKey(state.call);
  if (!repeats.has(key)) return undefined;
  return calls.findLast((other) => other !== state && other.approval && callKey(other.call) === key);
}

function throwIfDenied(approval: CallState["approval"]): void {
  const decision = approval?.decision;
  if (!decision || decision.verdict === "once" || decision.verdict === "always") return;
  const reason = decision.reason ? `: ${decision.reason}` : ". Do not try it again.";
  throw new ToolError("APPROVAL_DENIED", `This call was denied${reason}`);
}
