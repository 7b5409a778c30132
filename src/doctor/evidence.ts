import { rm } from "node:fs/promises";
import { join } from "node:path";
import { factsOf } from "../evals/score.ts";
import { redactSecrets } from "../host/redact.ts";
import type { LoggedEvent } from "../protocol/events.ts";
import { redacted } from "../store/redact.ts";
import { writePrivateFile } from "../system/home-files.ts";
import type { Diagnosis } from "./diagnosis.ts";
import type { Asked } from "./examiner.ts";

const NO_PROMPT = "[This runtime does not show the prompt that it renders.]\n";
const NO_RAW = "[This endpoint does not show the raw text. After its parser, the text was:]\n";
/** Each request repeats those before it, so saving them all would take space quadratic in a run's steps. */
const KEPT_AT_EACH_END = 3;
const KEPT_WITH_PROBLEMS = 10;

const json = (value: object) => `${JSON.stringify(redacted(value), null, 2)}\n`;
const numbered = (index: number) => String(index + 1).padStart(2, "0");

/** Replaces the folder with the diagnosis and, for each question, the telling requests and what came of them. */
export async function saveEvidence(folder: string, diagnosis: Diagnosis, asked: readonly Asked[]): Promise<void> {
  const files = new Map([["diagnosis.json", json(diagnosis)]]);
  for (const [index, { route, check, exchanges, events, state }] of asked.entries()) {
    const place = `${numbered(index)}-${route}-${check}`;
    const kept = turnsToKeep(exchanges.length, events);
    for (const [turn, { request, prompt, raw, text }] of exchanges.entries()) {
      if (!kept.has(turn)) continue;
      const file = (name: string) => join(place, `${numbered(turn)}-${name}`);
      files.set(file("request.json"), json(Object(request)));
      files.set(file("prompt.txt"), redactSecrets(prompt ?? NO_PROMPT));
      files.set(file("raw.txt"), redactSecrets(raw ?? NO_RAW + text));
    }
    const calls = state.task.calls.map(({ call, outcome }) => ({ ...call, outcome }));
    const problems = factsOf(events, "turn.attempted").flatMap(({ attempt }) => attempt.problems);
    files.set(join(place, "parsed.json"), json({ calls, problems, stop: state.stop }));
  }
  await rm(folder, { recursive: true, force: true });
  await Promise.all(files.entries().map(([name, text]) => writePrivateFile(join(folder, name), text)));
}

/** The first and last few, and the latest of those between whose reply was refused or had a call that failed. */
function turnsToKeep(count: number, events: readonly LoggedEvent[]): Set<number> {
  const troubled = new Set<number>();
  let turn = -1;
  for (const event of events) {
    if (event.type === "turn.attempted") {
      turn++;
      if (event.attempt.problems.length) troubled.add(turn);
    } else if ("outcome" in event && !event.outcome.ok) troubled.add(turn);
  }
  const isBetween = (at: number) => at >= KEPT_AT_EACH_END && at < count - KEPT_AT_EACH_END;
  const ends = Array.from({ length: count }, (_, at) => at).filter((at) => !isBetween(at));
  return new Set([...ends, ...[...troubled].filter(isBetween).slice(-KEPT_WITH_PROBLEMS)]);
}
