import { type ErrorCode, ToolError } from "../protocol/errors.ts";
import type { RunState } from "../protocol/run-state.ts";
import type { Verdict } from "../protocol/tool.ts";
import { validate } from "../schema/validate.ts";
import type { ActiveCall } from "./active-call.ts";
import { invalidArguments } from "./invalid.ts";
import { READ_RESULT } from "./long-results.ts";
import type { HostSettings } from "./options.ts";

declare const stage: unique symbol;

/** Proof that a call got through a stage. Only that stage makes one, and the next takes nothing else. */
export interface Passed<Stage extends "authorized" | "admitted" | "cleared"> {
  readonly [stage]: Stage;
  /** The tool's own copy: nothing that it does to this reaches the log. */
  readonly args: unknown;
}

export function isAllowed({ allow, context }: HostSettings, tool: string, state: RunState): boolean {
  // Paging shows only what an allowed call has already returned.
  if (!allow || tool === READ_RESULT) return true;
  try {
    return allow(tool, { context, state }) === true;
  } catch {
    return false;
  }
}

/** Only `true` passes, so a check that forgets to return refuses. */
export function insist(verdict: Verdict | undefined, code: ErrorCode, fallback: string): void {
  if (verdict !== true) throw new ToolError(code, (typeof verdict === "string" && verdict) || fallback);
}

/** The allow-list, the schema, then the tool's own `authorize`. */
export async function authorize(call: ActiveCall): Promise<Passed<"authorized">> {
  const { tool, host, run } = call;
  await call.check("allowed", () =>
    insist(isAllowed(host, tool.name, run.state), "NOT_AUTHORIZED", `${tool.name} may not be used now.`),
  );
  const args = await call.check("schema", () => decode(call));
  if (tool.authorize)
    await call.check("authorize", async () =>
      insist(
        await call.stage((context) => tool.authorize?.(args, context)),
        "NOT_AUTHORIZED",
        "This is not permitted.",
      ),
    );
  return { args } as Passed<"authorized">;
}

function decode(call: ActiveCall): unknown {
  const { tool, state } = call;
  const faults = validate(tool.parameters, state.call.arguments);
  if (faults.length > 0) throw invalidArguments(faults);
  const copy = structuredClone(state.call.arguments);
  return tool.decode ? call.stage(() => tool.decode?.(copy)) : copy;
}
