import { AID_NAMES } from "../aids/names.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Model, ModelInfo, ModelProfile } from "../protocol/model.ts";
import { profileKey } from "../session/open-model.ts";
import type { Store } from "../store/store.ts";
import { profileFor } from "../turn/plan.ts";
import { BareServer } from "./bare/server.ts";
import { Checkpoint } from "./checkpoint.ts";
import type { Subject } from "./play.ts";
import { summarise } from "./rates.ts";
import type { EvalProgress, EvalReport, EvalResult, Trial } from "./report.ts";
import { runTrial } from "./run-trial.ts";
import type { Suite } from "./suite.ts";

/** The empty set-up is the model as every other command uses it. */
export interface SetUp {
  bare?: boolean;
  without?: string[];
}

export interface EvalOptions {
  suite: Suite;
  /** Each is opened in its turn and disposed of before the next, so that only one is in memory. */
  models: (() => Promise<Model>)[];
  home: string;
  store: Store;
  setUps?: SetUp[];
  repeats?: number;
  /** Discards what an interrupted eval left. */
  fresh?: boolean;
  signal?: AbortSignal;
  onProgress?(progress: EvalProgress): void;
}

/** Runs a suite on each model in each set-up. The same call after an interruption carries on where it stopped. */
export async function runEval(options: EvalOptions): Promise<EvalReport> {
  const { suite, models, home, store, setUps = [{}], repeats = 1, signal = new AbortController().signal } = options;
  const removed = new Set(setUps.flatMap(({ without = [] }) => without));
  checkAids(removed);
  const total = models.length * setUps.length * suite.cases.length * repeats;
  // Part of a suite has checkpoints of its own, or finishing it would clear those of the whole.
  const ids = suite.cases.map(({ id }) => id);
  const results: EvalResult[] = [];
  const checkpoints: Checkpoint[] = [];
  let done = 0;

  async function runSuite(subject: Subject, checkpoint: Checkpoint, label: string): Promise<Trial[]> {
    const trials: Trial[] = [];
    for (let repeat = 1; repeat <= repeats; repeat++) {
      for (const item of suite.cases) {
        signal.throwIfAborted();
        const kept = await checkpoint.get(item.id, repeat);
        const trial = kept ?? (await runTrial(item, repeat, subject, checkpoint));
        trials.push(trial);
        options.onProgress?.({ label, done: ++done, total, trial, resumed: kept !== undefined });
      }
    }
    return trials;
  }

  function usualProfile(info: ModelInfo): ModelProfile {
    const usual = profileFor(info, store.modelProfiles.get(profileKey(info)));
    const [absent] = removed.difference(new Set(usual.aids));
    if (absent === undefined) return usual;
    const cause = `${info.name} does not use the aid "${absent}", so leaving it out would change nothing.`;
    throw new CallwrightError("USAGE", `${cause} Its aids: ${usual.aids.join(", ") || "none"}.`);
  }

  // A profile is known only once its model is open, and a later one's error should not wait for the first's trials.
  for (const open of removed.size ? models.slice(1) : []) {
    await using model = await open();
    usualProfile(model.info);
  }

  for (const open of models) {
    await using model = await open();
    const { info } = model;
    const usual = usualProfile(info);
    await using bareModel = setUps.some(({ bare }) => bare) ? await new BareServer(info).open(signal) : undefined;
    for (const { bare = false, without = [] } of setUps) {
      const profile = bare ? "bare" : { ...usual, aids: usual.aids.filter((aid) => !without.includes(aid)) };
      const label = labelFor(info.name, { bare, without }, results);
      const checkpoint = new Checkpoint(home, [suite.definition, ids, label, info, profile]);
      checkpoints.push(checkpoint);
      if (options.fresh) await checkpoint.clear();
      const trials = await runSuite({ model: (bare && bareModel) || model, profile, signal }, checkpoint, label);
      results.push({ label, model: info, bare, without, ...summarise(trials), trials });
    }
  }
  await Promise.all(checkpoints.map((checkpoint) => checkpoint.clear()));
  return { suite: suite.name, cases: suite.cases.length, repeats, results };
}

function checkAids(names: Set<string>): void {
  const [unknown] = names.difference(new Set(AID_NAMES));
  if (unknown !== undefined)
    throw new CallwrightError("USAGE", `There is no aid "${unknown}". Choose from: ${AID_NAMES.join(", ")}.`);
}

function labelFor(name: string, { bare, without }: Required<SetUp>, earlier: readonly EvalResult[]): string {
  const base = bare ? `${name}, bare` : without.length ? `${name}, without ${without.join(" and ")}` : name;
  let label = base;
  for (let count = 2; earlier.some((result) => result.label === label); count++) label = `${base} (${count})`;
  return label;
}
