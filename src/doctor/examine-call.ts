import { parse } from "../parse/index.ts";
import type { Stop } from "../protocol/events.ts";
import type { CheckId } from "./diagnosis.ts";
import type { FaultId } from "./faults.ts";
import { type Failure, type Finding, failed, isFailure, passed, unknown } from "./findings.ts";
import { type Exchange, quoted, type Transcript } from "./transcript.ts";

const ERRORS_BY_WORDS: [RegExp, FaultId][] = [
  [/--enable-auto-tool-choice|--tool-call-parser/, "parserOff"],
  [/does not support tools|requires --jinja/i, "templateLacksTools"],
  [/jinja|\btemplate\b|roles must alternate/i, "templateFails"],
];

const ERRORS_BY_CODE: Partial<Record<NonNullable<Stop["code"]>, FaultId>> = {
  CONTEXT_OVERFLOW: "contextTooSmall",
  TEMPLATE_ERROR: "templateFails",
  MODEL_DAMAGED: "modelUnusable",
  MODEL_TOO_LARGE: "modelUnusable",
  SERVER_UNREACHABLE: "serverFails",
  SERVER_TIMEOUT: "serverFails",
  SERVER_ERROR: "serverFails",
  STREAM_CUT: "serverFails",
};

/** The fault that an error of the runtime's shows, if it shows any. */
export function examineError(check: CheckId, { code, reason = "" }: Pick<Stop, "code" | "reason">) {
  const worded = code === "SERVER_ERROR" ? ERRORS_BY_WORDS.find(([words]) => words.test(reason))?.[1] : undefined;
  const fault = worded ?? (code && ERRORS_BY_CODE[code]);
  return fault && failed(check, fault, reason);
}

/** A fault that ended the request or cut its prompt, whatever the model did. */
export function examineDelivery(check: CheckId, { state, exchanges, window }: Transcript): Failure | undefined {
  const error = state.stop && examineError(check, state.stop);
  const { promptTokens = 0, outputTokens = 0 } = exchanges.at(-1)?.usage ?? {};
  if (error || !window || promptTokens + outputTokens < window) return error;
  return failed(check, "contextTooSmall", `The prompt and the reply filled all ${window} tokens of the context.`);
}

/** Why a request brought no call: the failure itself, then the findings on its prompt and its raw text. */
export function explainNoCall(transcript: Transcript, exchange = transcript.exchanges[0]): [Failure, ...Finding[]] {
  const delivery = examineDelivery("call", transcript);
  // Ollama reports a parser's error as "EOF", or by ending the stream. Without the parser, the same request worked.
  const mayBeParser = delivery?.fault === "serverFails" && exchange?.raw && exchange.raw !== exchange.text;
  if (delivery?.fault === "templateLacksTools")
    return [delivery, failed("prompt", delivery.fault, "The server refuses to render tools for this model.")];
  if (delivery && !mayBeParser) return [delivery];
  if (!exchange) return [failed("call", "serverFails", transcript.state.stop?.reason ?? "No reply came.")];

  const prompt = examinePrompt(transcript, exchange);
  const cause = isFailure(prompt) ? prompt : examineRaw(transcript, exchange);
  const symptom = exchange.rejected ?? delivery?.evidence ?? `No call came. The reply was ${quoted(exchange.text)}.`;
  return [failed("call", cause.fault, symptom), ...new Set([prompt, cause])];
}

function examinePrompt({ state, toolsCounted }: Transcript, { prompt }: Exchange): Finding {
  const tools = state.started?.tools ?? [];
  if (!tools.length) return failed("prompt", "noToolsSent", "The run had no tools.");
  if (prompt === undefined) {
    const blind = "This runtime does not show its prompt";
    if (toolsCounted === undefined) return unknown("prompt", `${blind}.`);
    if (toolsCounted) return passed("prompt", `${blind}, but it counts more tokens with tools than without.`);
    return failed("prompt", "templateLacksTools", `${blind}, and it counts no more tokens with tools than without.`);
  }
  // A user may name a tool, so it is the start of the description that counts.
  const isShown = tools.some(({ description }) => prompt.includes(/^[\w ]{0,40}/.exec(description)?.[0] ?? ""));
  if (isShown) return passed("prompt", "The prompt describes the tools.");
  return failed("prompt", "templateLacksTools", "The rendered prompt describes no tool.");
}

function examineRaw({ state }: Transcript, { raw, text, prompt, rejected, finish, usage }: Exchange): Failure {
  const written = raw ?? text;
  const { calls, problems } = parse(written, { tools: state.started?.tools ?? [], prompt, finish });
  const [[call], [problem]] = [calls, problems];
  const wrote = `The model wrote ${quoted(written)}`;
  if (call && !problem) return failed("raw", "parserLosesCall", `${wrote}: a call in the ${call.format} format.`);
  if (finish === "length") return failed("raw", "neverEnds", `${wrote}, and reached the token limit.`);
  if (problem) return failed("raw", "brokenCalls", `${wrote}. ${problem.message}`);
  // An empty reply is a token or two; more than that was written and withheld.
  const isWithheld = raw === undefined && (rejected || (!text.trim() && (usage?.outputTokens ?? 0) > 5));
  if (isWithheld)
    return failed("raw", "parserLosesCall", "The server withheld what the model wrote, and cannot show it.");
  return failed("raw", "onlyTalks", `${wrote}, which holds no call in any known format.`);
}
