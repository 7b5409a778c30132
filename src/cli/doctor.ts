import { styleText } from "node:util";
import { homeFolder } from "../config/home.ts";
import { type DiagnoseOptions, diagnose, diagnoseOpening } from "../doctor/diagnose.ts";
import { diagnoseRun } from "../doctor/diagnose-run.ts";
import { CHECKS, type CheckNode, type CheckState, type Diagnosis, type DoctorProgress } from "../doctor/diagnosis.ts";
import type { Model } from "../protocol/model.ts";
import { printableLine } from "../protocol/printable.ts";
import { openStore } from "../store/store.ts";
import { type ModelFlags, modelSettingsOf } from "./flags.ts";
import { catchInterrupt } from "./interrupt.ts";
import { openModelInTerminal } from "./model.ts";
import { note } from "./view.ts";

interface DoctorFlags extends ModelFlags {
  run?: string;
  json?: boolean;
}

const MARKS: Partial<Record<CheckState, string>> = {
  passed: styleText("green", "✓"),
  warned: styleText("yellow", "!"),
  failed: styleText("red", "✗"),
  unknown: "?",
};

export async function doctorCommand(flags: DoctorFlags): Promise<number> {
  const home = homeFolder();
  using store = openStore(home);
  using interrupt = catchInterrupt();
  const options = { home, store, signal: interrupt.signal, onProgress: progressView() };
  const diagnosis = await (flags.run === undefined ? diagnoseModel(flags, options) : diagnoseRun(flags.run, options));
  console.log(flags.json ? JSON.stringify(diagnosis) : diagnosisText(diagnosis));
  return diagnosis.verdict ? 1 : 0;
}

async function diagnoseModel(flags: DoctorFlags, options: DiagnoseOptions): Promise<Diagnosis> {
  let opened: Model;
  try {
    opened = await openModelInTerminal(modelSettingsOf(flags), { yes: flags.yes, signal: options.signal });
  } catch (error) {
    return diagnoseOpening(error, flags.runtime);
  }
  await using model = opened;
  return await diagnose(model, options);
}

function progressView(): (progress: DoctorProgress) => void {
  let shown = "";
  return ({ check, route }) => {
    const line = `Checking${route === "bare" ? ", bare" : ""}: ${CHECKS[check]}…`;
    if (line !== shown) note(line);
    shown = line;
  };
}

function nodeLines({ parent, title, state, evidence }: CheckNode): string[] {
  if (state === "skipped" && parent) return [];
  const indent = parent ? "  " : "";
  const details = evidence.map((line) => styleText("dim", `${indent}    ${printableLine(line)}`));
  return [`${indent}${MARKS[state] ?? "-"} ${title}${state === "skipped" ? " (not tried)" : ""}`, ...details];
}

function diagnosisText({ tree, verdict, suspects, profile, evidenceFolder, tokens, run }: Diagnosis): string {
  const facts = [
    ...suspects.map(({ what, setting }) => `Not tested: ${what}. ${setting}`),
    profile &&
      `Stored for this model: ${profile.mode} calls; constraints: ${profile.constraints}; thinking budget: ${profile.thinkingBudget}; hesitation: ${profile.hesitation}; aids: ${profile.aids.join(", ")}.`,
    evidenceFolder && `Files for a bug report${run ? " (they hold the run's content)" : ""}: ${evidenceFolder}`,
    tokens.evaluated > 0 && `Spent ${tokens.evaluated} evaluated and ${tokens.generated} generated tokens.`,
  ];
  const ending = verdict
    ? [
        styleText(["bold", "red"], `Verdict: ${verdict.layer}. ${verdict.summary}`),
        ...verdict.evidence.map((line) => `  ${printableLine(line)}`),
        `Fix: ${verdict.fix}`,
      ]
    : [styleText(["bold", "green"], run ? "The log shows no fault." : "No fault found: this set-up works.")];
  return [tree.flatMap(nodeLines), facts.flatMap((line) => (line ? printableLine(line) : [])), ending]
    .filter((lines) => lines.length)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
