import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { BareServer } from "../evals/bare/server.ts";
import { tokensOf } from "../evals/score.ts";
import { digestOf } from "../host/digest.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Model } from "../protocol/model.ts";
import { profileKey } from "../session/open-model.ts";
import type { Store } from "../store/store.ts";
import { BareRoute } from "./bare-route.ts";
import type { Diagnosis, DoctorProgress } from "./diagnosis.ts";
import { saveEvidence } from "./evidence.ts";
import { examineError } from "./examine-call.ts";
import { examineBareWindow, examineWindow, measureWindow } from "./examine-context.ts";
import { examineSandbox } from "./examine-sandbox.ts";
import { Examiner } from "./examiner.ts";
import { type Failure, Findings, passed, unknown } from "./findings.ts";
import { noteTool } from "./probes.ts";
import { ServerView } from "./server-view.ts";
import { suspectsFor } from "./suspects.ts";
import { type Visit, walkThroughCallwright } from "./through-callwright.ts";
import { walkThroughServer } from "./through-server.ts";

export interface DiagnoseOptions {
  home: string;
  store: Store;
  signal?: AbortSignal;
  onProgress?(progress: DoctorProgress): void;
}

/** Walks the tree on a model, saves the evidence, and stores the profile that works. The model stays open. */
export async function diagnose(model: Model, options: DiagnoseOptions): Promise<Diagnosis> {
  const { home, store, signal = new AbortController().signal, onProgress } = options;
  const { info } = model;
  const folder = join(home, "doctor");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const findings = new Findings();
  const examiner = new Examiner(signal, (check, route) => onProgress?.({ tree: findings.tree(check), check, route }));
  const visit = { model, examiner, findings, note: noteTool(join(folder, "note.txt")) };
  findings.add("callwright", [passed("open", `${info.name} on ${info.runtime}${info.url ? ` at ${info.url}` : ""}.`)]);

  // One route after the other, since Ollama loads the model again each time that the context changes.
  const profile = await walkThroughCallwright(visit);
  if (info.contextSize) findings.add("callwright", [examineWindow(info.contextSize)]);
  let quantisation: string | undefined;
  try {
    if (info.url) quantisation = await visitServer(visit);
  } catch (error) {
    findings.add("bare", [failureToOpen(error)]);
  }
  if (!info.url) findings.add("callwright", [unknown("streaming", "With no server, there is only one way to reply.")]);
  examiner.announce("sandbox", "callwright");
  findings.add("callwright", [await examineSandbox(store, signal)]);

  if (profile) store.modelProfiles.set(profileKey(info), profile);
  const evidenceFolder = join(folder, digestOf(profileKey(info)).slice(0, 12));
  const diagnosis: Diagnosis = {
    model: info,
    verdict: findings.verdict(info.runtime),
    tree: findings.tree(),
    suspects: suspectsFor(info, quantisation),
    profile,
    evidenceFolder,
    tokens: tokensOf(examiner.asked.flatMap(({ exchanges }) => exchanges.flatMap(({ usage }) => usage ?? []))),
  };
  await saveEvidence(evidenceFolder, diagnosis, examiner.asked);
  return diagnosis;
}

/** Returns the weights' quantisation, if the server states it. */
async function visitServer(visit: Visit): Promise<string | undefined> {
  const { model, examiner, findings } = visit;
  const { info } = model;
  const server = new BareServer(info);
  const view = new ServerView(server, info, examiner.signal);
  await using bare = await server.open(examiner.signal);
  const window = await walkThroughServer(visit, new BareRoute(visit, server, view, bare));
  if (window) findings.add("bare", [examineBareWindow(window, info.contextSize)]);
  else if (!info.contextSize) findings.add("callwright", [await measureWindow(bare, examiner)]);
  return await view.quantisation();
}

/** The diagnosis of a model that could not be opened. */
export function diagnoseOpening(error: unknown, runtime?: Model["info"]["runtime"]): Diagnosis {
  const findings = new Findings();
  findings.add("callwright", [failureToOpen(error)]);
  return { verdict: findings.verdict(runtime), tree: findings.tree(), suspects: [], tokens: tokensOf([]) };
}

/** Rethrows an error that is no fault of the set-up, such as a wrong flag. */
function failureToOpen(error: unknown): Failure {
  const failure = error instanceof CallwrightError && examineError("open", { code: error.code, reason: error.message });
  if (!failure) throw error;
  return failure;
}
