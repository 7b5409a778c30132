import { judgeCalls } from "../evals/cases/judge.ts";
import { expectedCalls } from "../evals/cases/tool-case.ts";
import { callText } from "../evals/trace.ts";
import { examineDelivery, explainNoCall } from "./examine-call.ts";
import { examineOutcomes, explainUnusedResult } from "./examine-outcome.ts";
import type { Question } from "./examiner.ts";
import { type Finding, failed, isFailure, passed, warned } from "./findings.ts";
import { PROBES, type Probe, RECEIPT, SAVE_NOTE } from "./probes.ts";
import { modelCalls, quoted, type Transcript } from "./transcript.ts";

// The judgement of each probe, which is the same on both routes.

export const SKILLS = ["choice", "restraint", "parallel", "multiline"] as const;

type Skill = (typeof SKILLS)[number];

/** The call, the answer, and one turn to spare. */
export function forcedQuestion(note: Question["tools"][number]): Question {
  return { check: "call", prompt: PROBES.call.prompt, tools: [note], toolChoice: { name: SAVE_NOTE }, steps: 3 };
}

export function fulfils({ events, state }: Transcript, { calls }: Probe): boolean {
  const { executed, falseCall } = judgeCalls(events, { calls: expectedCalls(calls), mayFail: true });
  return executed ?? (!falseCall && state.stop?.why !== "failed");
}

export function replyText(transcript: Transcript): string {
  const calls = modelCalls(transcript).map(({ call }) => callText(call));
  return quoted(calls.join(" ") || (transcript.exchanges.at(-1)?.text ?? ""));
}

/** The first four steps of the tree, as far as the first that fails. */
export function examineForced(transcript: Transcript): Finding[] {
  const calls = modelCalls(transcript);
  if (!calls.length) return explainNoCall(transcript);
  const made = `The call was ${replyText(transcript)}.`;
  const findings = [passed("call", made), ...examineOutcomes(calls)];
  if (findings.some(isFailure)) return findings;
  // Held to a grammar, even a model that cannot call writes something well formed.
  if (!fulfils(transcript, PROBES.call)) return [failed("call", "wrongCall", made)];

  const answer = transcript.state.stop?.answer ?? transcript.exchanges.at(-1)?.text ?? "";
  const said = `Given the receipt number ${RECEIPT}, the model said ${quoted(answer)}.`;
  const isUsed = transcript.state.stop?.why === "answered" && answer.replace(/[,. ]/g, "").includes(RECEIPT);
  return [...findings, isUsed ? passed("result", said) : explainUnusedResult(transcript, SAVE_NOTE, RECEIPT, said)];
}

/** A model that cannot choose a tool is of no use. The other skills it can do without, at a price. */
export function examineSkill(skill: Skill, transcript: Transcript): Finding {
  const evidence = `Asked ${quoted(PROBES[skill].prompt)}, it gave ${replyText(transcript)}.`;
  const delivery = examineDelivery(skill, transcript);
  if (fulfils(transcript, PROBES[skill]) && !delivery) return passed(skill, evidence);
  if (skill !== "choice") return warned(skill, delivery?.evidence ?? evidence);
  if (modelCalls(transcript).length) return failed(skill, "wrongCall", evidence);
  return delivery ?? failed(skill, explainNoCall(transcript)[0].fault, evidence);
}
