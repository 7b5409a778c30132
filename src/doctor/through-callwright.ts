import { AID_NAMES, isLarge } from "../aids/names.ts";
import { factsOf } from "../evals/score.ts";
import type { Stop } from "../protocol/events.ts";
import type { Model, ModelProfile } from "../protocol/model.ts";
import { CHARACTERS_PER_TOKEN } from "../protocol/tokens.ts";
import type { Tool } from "../protocol/tool.ts";
import { profileFor } from "../turn/plan.ts";
import { calibrateHesitation } from "./calibrate.ts";
import { examineForced, examineSkill, forcedQuestion, fulfils, replyText, SKILLS } from "./examine-probes.ts";
import type { Examiner, Question } from "./examiner.ts";
import { type Finding, type Findings, isFailure, passed, warned } from "./findings.ts";
import { PROBES, weatherTool } from "./probes.ts";
import type { Transcript } from "./transcript.ts";

/** In tokens. A model that reasons for longer than the first about a one-line request is given the second. */
const THINKING = { probe: 256, restrained: 512 };
/** After one of these the probes say little about the model, and a profile would outlast the cause. */
const DISTURBANCES: Stop["code"][] = ["SERVER_UNREACHABLE", "SERVER_TIMEOUT", "STREAM_CUT", "CONTEXT_OVERFLOW"];

export interface Visit {
  model: Model;
  note: Tool;
  examiner: Examiner;
  findings: Findings;
}

interface Rung {
  profile: Partial<ModelProfile>;
  findings: Finding[];
}

/** Walks the tree as Callwright uses the model, and returns the profile that works, if any does. */
export async function walkThroughCallwright(visit: Visit): Promise<ModelProfile | undefined> {
  const { model, note, examiner, findings } = visit;
  const rung = await findMode(visit);
  findings.add("callwright", rung.findings);
  if (!passes(rung, "call")) return undefined;

  const profile = profileFor(model.info, { mode: rung.profile.mode });
  const ask = (question: Question) => examiner.ask(model, { ...profile, thinkingBudget: THINKING.probe }, question);

  const constrained = await ask({ ...forcedQuestion(note), check: "toolChoice", steps: 1 });
  if (fulfils(constrained, PROBES.call)) {
    findings.add("callwright", [passed("toolChoice", "Callwright holds a named call to its schema.")]);
  } else {
    profile.constraints = "never";
    const why = constrained.state.stop?.code ? constrained.state.stop.reason : `It gave ${replyText(constrained)}.`;
    findings.add("callwright", [warned("toolChoice", `Constraints spoil its calls, so they are switched off. ${why}`)]);
  }

  let isWeak = rung.findings.some((finding) => isFailure(finding) && finding.check === "result");
  for (const check of SKILLS) {
    const tools = [note, weatherTool()];
    const transcript = await ask({ check, prompt: PROBES[check].prompt, tools, mayThink: check === "choice" });
    const finding = examineSkill(check, transcript);
    findings.add("callwright", [finding]);
    // Many capable models make one call at a time.
    isWeak ||= finding.state !== "passed" && check !== "parallel";
    if (overthinks(transcript)) profile.thinkingBudget = THINKING.restrained;
  }
  if (examiner.asked.some(({ state }) => DISTURBANCES.includes(state.stop?.code))) return undefined;
  if (isWeak && !isLarge(model.info)) profile.aids = AID_NAMES;
  if (profile.aids.includes("restraint") && profile.mode === "prompted" && model.info.raw)
    profile.hesitation = await calibrateHesitation(model, profile, examiner.signal);
  return profile;
}

/** Tries the ways of calling in turn. Only a reply that is free of constraints shows what the model can do. */
async function findMode({ model, note, examiner }: Visit): Promise<Rung> {
  const ladder: Partial<ModelProfile>[] = [
    profileFor(model.info).mode === "native" ? { mode: "native", constraints: "never" } : { mode: "prompted" },
    { mode: "prompted", constraints: "never" },
  ];
  const tried: Rung[] = [];
  for (const profile of ladder) {
    const transcript = await examiner.ask(model, { ...profile, thinkingBudget: THINKING.probe }, forcedQuestion(note));
    const rung = { profile, findings: examineForced(transcript) };
    if (passes(rung, "result")) return withTemplateNote(rung, model);
    tried.push(rung);
    // Another mode is no cure once the result is known to have reached the model, or the tool to be broken.
    if (passes(rung, "call") && (model.info.raw || !passes(rung, "postcondition"))) break;
  }
  const free = tried.filter(({ profile }) => profile.constraints === "never");
  return withTemplateNote(tried.find((rung) => passes(rung, "call")) ?? (free[0] as Rung), model);
}

function passes({ findings }: Rung, check: Finding["check"]): boolean {
  return findings.some((finding) => finding.check === check && finding.state === "passed");
}

function withTemplateNote(rung: Rung, { info }: Model): Rung {
  const isByChoice = info.nativeTools && profileFor(info).mode === "prompted";
  if (rung.profile.mode === "native" || isByChoice || !passes(rung, "call")) return rung;
  const why = info.nativeTools ? "The model's own way of calling fails here" : "The template has no tools";
  return {
    ...rung,
    findings: [...rung.findings, warned("prompt", `${why}, so Callwright describes the tools itself.`)],
  };
}

function overthinks({ events }: Transcript): boolean {
  const limit = THINKING.probe * CHARACTERS_PER_TOKEN;
  return factsOf(events, "turn.finished").some(({ reasoning = "" }) => reasoning.length > limit);
}
