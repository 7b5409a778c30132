import { factsOf, tokensOf } from "../evals/score.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Attempt } from "../protocol/events.ts";
import { RunState } from "../protocol/run-state.ts";
import { outcomeText } from "../protocol/tool.ts";
import { runEvidenceFolder } from "../store/evidence.ts";
import type { DiagnoseOptions } from "./diagnose.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { saveEvidence } from "./evidence.ts";
import { examineDelivery, explainNoCall } from "./examine-call.ts";
import { examineWindow } from "./examine-context.ts";
import { examineOutcomes, explainUnusedResult } from "./examine-outcome.ts";
import { type Finding, Findings, failed, isFailure, passed, unknown } from "./findings.ts";
import { suspectsFor } from "./suspects.ts";
import { type Exchange, modelCalls, quoted, type Transcript } from "./transcript.ts";

/** Walks the tree over the log of a run's latest request. It needs no model, and spends no tokens. */
export async function diagnoseRun(
  prefix: string,
  { home, store }: Pick<DiagnoseOptions, "home" | "store">,
): Promise<Diagnosis> {
  const { id } = store.runs.resolve(prefix);
  const log = store.runs.events(id);
  const state = RunState.from(log);
  const info = state.started?.model;
  if (!info) throw new CallwrightError("NOT_FOUND", `Run ${id} never reached a model, so there is nothing to examine.`);
  const events = log.slice(log.findLastIndex(({ type }) => type === "user.said"));
  const attempts = factsOf(events, "turn.attempted").map(({ attempt }) => attempt);
  const exchanges = attempts.filter(({ aid }) => !aid).map((attempt) => exchangeOf(attempt, info.raw));
  const transcript = { events, state, exchanges, window: info.contextSize };

  const findings = new Findings();
  findings.add("callwright", [passed("open", `${info.name} on ${info.runtime}.`), ...examineRun(transcript)]);
  if (info.contextSize && wentWrong(state)) findings.add("callwright", [examineWindow(info.contextSize)]);
  // A program may choose a run's id, so it is no safe file name.
  const evidenceFolder = runEvidenceFolder(home, id);
  const diagnosis: Diagnosis = {
    model: info,
    run: id,
    verdict: findings.verdict(info.runtime),
    tree: findings.tree(),
    suspects: suspectsFor(info),
    evidenceFolder,
    tokens: tokensOf([]),
  };
  const all = attempts.map((attempt) => exchangeOf(attempt, info.raw));
  await saveEvidence(evidenceFolder, diagnosis, [
    { ...transcript, exchanges: all, route: "callwright", check: "call" },
  ]);
  return diagnosis;
}

function exchangeOf({ request, prompt, raw, finish, usage }: Attempt, isRaw: boolean): Exchange {
  return { request, prompt, text: raw, raw: isRaw ? raw : undefined, finish, usage };
}

function wentWrong({ stop }: RunState): boolean {
  return stop?.why === "failed" || stop?.why === "limit" || stop?.claims === "unverified";
}

function examineRun(transcript: Transcript): Finding[] {
  const { state, exchanges } = transcript;
  const calls = modelCalls(transcript);
  if (state.stop?.code === "NO_VALID_REPLY" || (wentWrong(state) && !calls.length))
    return explainNoCall(transcript, exchanges.at(-1));
  const last = calls.findLast(({ outcome }) => outcome);
  if (!last?.outcome)
    return [unknown("call", "The run settled no call, and nothing in its log says that it should have.")];

  const called = passed("call", `${calls.length} ${calls.length === 1 ? "call was" : "calls were"} read.`);
  const findings = [called, ...examineOutcomes(calls)];
  const delivery = wentWrong(state) && examineDelivery("result", transcript);
  if (delivery) return [called, delivery];
  if (findings.some(isFailure)) return findings;
  if (!wentWrong(state)) return [...findings, unknown("result", "The log cannot show whether an answer is right.")];

  const symptom = state.stop?.reason ?? `The log does not bear out the answer ${quoted(state.stop?.answer ?? "")}.`;
  if (exchanges.at(-1)?.finish === "length") return [...findings, failed("result", "neverEnds", symptom)];
  // The latest prompt cannot hold the results of the calls that it brought about.
  const earlier = state.messages.slice(
    0,
    state.messages.findLastIndex(({ role }) => role === "assistant"),
  );
  const result = earlier.findLast((message) => message.role === "tool");
  // Templates may escape a result, but leave a word of it as it is.
  const [sign = ""] = /\w+/.exec(result?.content ?? outcomeText(last.outcome)) ?? [];
  return [...findings, explainUnusedResult(transcript, result?.name ?? last.call.name, sign, symptom)];
}
