import { fits } from "../evals/cases/matching.ts";
import { parse } from "../parse/index.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { BareRoute } from "./bare-route.ts";
import { examineForced, examineSkill, forcedQuestion, fulfils, replyText, SKILLS } from "./examine-probes.ts";
import { type Finding, failed, isFailure, passed, warned } from "./findings.ts";
import { PROBES, SAVE_NOTE, weatherTool } from "./probes.ts";
import type { Visit } from "./through-callwright.ts";
import { modelCalls, quoted, type Transcript } from "./transcript.ts";

const NAMED = { tool_choice: { type: "function", function: { name: SAVE_NOTE } } };

/** Walks the tree on the server's own chat endpoint. Returns the context that this gets, if it is known. */
export async function walkThroughServer(visit: Visit, bare: BareRoute): Promise<number | undefined> {
  const { note, findings } = visit;
  const question = forcedQuestion(note);
  let fields: JsonObject = NAMED;
  let forced = await bare.ask(question, fields);
  // LM Studio refuses the named form, and calls well without it.
  if (/tool_choice/.test(forced.state.stop?.reason ?? "")) {
    fields = {};
    forced = await bare.ask(question);
  }
  await bare.lookBehind(forced, question);
  const damaged = damagedCall("call", forced);
  const steps = damaged ? [damaged] : examineForced(forced);
  const hasCalled = modelCalls(forced).length > 0;
  const fault = steps.find(isFailure)?.fault;
  if (!hasCalled && fault !== "parserLosesCall") {
    findings.add("bare", steps);
    return forced.window;
  }

  const whole = await bare.ask({ ...question, check: "streaming", steps: 1 }, { ...fields, stream: false });
  const streaming = compareStreaming(forced, whole);
  const blamed = (step: Finding) =>
    isFailure(step) && isFailure(streaming) && !fulfils(forced, PROBES.call)
      ? { ...step, fault: streaming.fault }
      : step;
  findings.add("bare", [...steps.map(blamed), streaming]);
  if (!fulfils(forced, PROBES.call)) return forced.window;

  for (const check of SKILLS) {
    const asked = { check, prompt: PROBES[check].prompt, tools: [note, weatherTool()] };
    const transcript = await bare.ask(asked);
    if (check !== "restraint" && !fulfils(transcript, PROBES[check])) await bare.lookBehind(transcript, asked);
    findings.add("bare", [
      (check === "multiline" && damagedCall(check, transcript)) || examineSkill(check, transcript),
    ]);
  }
  findings.add("bare", [await examineToolChoice(visit, bare)]);
  return forced.window;
}

function compareStreaming(streamed: Transcript, whole: Transcript): Finding {
  if (fulfils(streamed, PROBES.call) === fulfils(whole, PROBES.call)) return passed("streaming", "Both fare alike.");
  const evidence = `Streamed, the server gave ${replyText(streamed)}; unstreamed, ${replyText(whole)}.`;
  return failed("streaming", "streamingDiffers", evidence);
}

/** The model wrote the call rightly, and the server's parser or grammar made another of it. */
function damagedCall(check: "call" | "multiline", transcript: Transcript): Finding | undefined {
  if (!modelCalls(transcript).length || fulfils(transcript, PROBES[check])) return undefined;
  const { raw = "", prompt } = transcript.exchanges[0] ?? {};
  const [written] = parse(raw, { tools: transcript.state.started?.tools ?? [], prompt }).calls;
  if (!written || !fits({ [written.name]: written.arguments }, PROBES[check].calls[0] ?? null)) return undefined;
  const evidence = `The model wrote ${quoted(raw)}, and the server gave ${replyText(transcript)}.`;
  return failed(check, "parserLosesCall", evidence);
}

/** Ollama and llama-server both ignore it, so this is no verdict: clients just must not rely on it. */
async function examineToolChoice({ note }: Visit, bare: BareRoute): Promise<Finding> {
  const question = { check: "toolChoice" as const, tools: [note] };
  const named = await bare.ask({ ...question, prompt: PROBES.restraint.prompt }, NAMED);
  const none = await bare.ask({ ...question, prompt: PROBES.call.prompt, maxTokens: 64 }, { tool_choice: "none" });
  const ignored = [
    ...(modelCalls(named).length ? [] : ["A named choice brought no call."]),
    ...(modelCalls(none).length ? ['"none" brought a call.'] : []),
  ];
  return ignored.length
    ? warned("toolChoice", ignored.join(" "))
    : passed("toolChoice", 'A name and "none" both hold.');
}
