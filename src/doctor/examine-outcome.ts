import { callText } from "../evals/trace.ts";
import type { ErrorCode } from "../protocol/errors.ts";
import type { CallState } from "../protocol/run-state.ts";
import { examineDelivery } from "./examine-call.ts";
import type { FaultId } from "./faults.ts";
import { type Finding, failed, passed } from "./findings.ts";
import { quoted, type Transcript } from "./transcript.ts";

/** The other codes follow from an earlier failure, a cancellation or the run's own limits. */
const BY_CODE: Partial<Record<ErrorCode, ["checks" | "postcondition", FaultId]>> = {
  UNKNOWN_TOOL: ["checks", "wrongCall"],
  NOT_FOUND: ["checks", "wrongCall"],
  CONFLICT: ["checks", "wrongCall"],
  PRECONDITION_FAILED: ["checks", "wrongCall"],
  VALIDATION_ERROR: ["checks", "invalidArguments"],
  NOT_AUTHORIZED: ["checks", "refused"],
  RATE_LIMITED: ["checks", "refused"],
  APPROVAL_REQUIRED: ["checks", "refused"],
  APPROVAL_DENIED: ["checks", "refused"],
  TIMEOUT: ["postcondition", "toolBroken"],
  OUTCOME_UNKNOWN: ["postcondition", "toolBroken"],
  POSTCONDITION_FAILED: ["postcondition", "toolBroken"],
  INVALID_RESULT: ["postcondition", "toolBroken"],
  TOOL_FAILED: ["postcondition", "toolBroken"],
};

/** What the host made of the calls. A failure is forgiven when a later call of that tool succeeded. */
export function examineOutcomes(calls: readonly CallState[]): Finding[] {
  const checked = passed("checks", "The host let the calls through.");
  const lastSuccess = new Map(calls.flatMap(({ call, outcome }, at) => (outcome?.ok ? [[call.name, at]] : [])));
  for (const [at, { call, outcome }] of calls.entries()) {
    if (outcome?.ok !== false || (lastSuccess.get(call.name) ?? -1) > at) continue;
    const { code, message } = outcome.error;
    const cause = BY_CODE[code];
    if (!cause) continue;
    const failure = failed(
      ...cause,
      `${quoted(callText(call))} failed with ${code}: ${quoted(outcome.detail ?? message)}`,
    );
    return failure.check === "checks" ? [failure] : [checked, failure];
  }
  return [checked, passed("postcondition", "The tools ran and had their effect.")];
}

/** Why the model went on as if it had not seen a result that contains `sign`. */
export function explainUnusedResult(transcript: Transcript, tool: string, sign: string, symptom: string): Finding {
  const delivery = examineDelivery("result", transcript);
  if (delivery) return delivery;
  const prompt = transcript.exchanges.at(-1)?.prompt;
  if (prompt === undefined) {
    const blind = "This runtime does not show its prompt, so the result's format or order may be at fault instead.";
    return failed("result", "ignoresResult", `${symptom} ${blind}`);
  }
  const at = prompt.lastIndexOf(sign);
  if (at < 0) return failed("result", "resultDropped", `${symptom} The result is not in the rendered prompt.`);
  if (!prompt.slice(0, at).includes(tool))
    return failed("result", "resultDropped", `${symptom} The rendered prompt has the result before its call.`);
  return failed("result", "ignoresResult", `${symptom} The result is in the rendered prompt.`);
}
