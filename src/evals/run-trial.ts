import { CallwrightError, type FailureCode } from "../protocol/errors.ts";
import type { Model } from "../protocol/model.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { Subject } from "./play.ts";
import type { Trial } from "./report.ts";
import { factsOf, scoreTrial } from "./score.ts";
import type { Case } from "./suite.ts";

/** These say nothing of the model, and would fail every case that follows. */
const OUTAGES: (FailureCode | undefined)[] = [
  "SERVER_UNREACHABLE",
  "SERVER_TIMEOUT",
  "MODEL_NOT_FOUND",
  "MODEL_TOO_LARGE",
];
/** These may be the first sign of an outage, so a resumed eval tries the case again. */
const DOUBTFUL: (FailureCode | undefined)[] = ["SERVER_ERROR", "STREAM_CUT"];

export async function runTrial(item: Case, repeat: number, subject: Subject, checkpoint: Checkpoint): Promise<Trial> {
  const judged = await item.run({ ...subject, model: reseeded(subject.model, repeat - 1) });
  const { code, reason } = factsOf(judged.events, "run.stopped").at(-1) ?? {};
  if (code && OUTAGES.includes(code)) throw new CallwrightError(code, `${reason} The same command then resumes.`);
  const trial = { id: item.id, kind: item.kind, repeat, ...scoreTrial(judged) };
  if (!DOUBTFUL.includes(code)) await checkpoint.put(trial);
  return trial;
}

/** With one seed for all, every repeat would be the same. */
function reseeded(model: Model, offset: number): Model {
  const { seed } = model.info.sampling;
  if (seed === undefined) return model;
  return {
    info: model.info,
    generate: (request, signal) =>
      model.generate({ ...request, sampling: { ...request.sampling, seed: seed + offset } }, signal),
    async [Symbol.asyncDispose]() {},
  };
}
