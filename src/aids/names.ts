import type { ModelInfo } from "../protocol/model.ts";

/** These cost a capable model nothing: they act only once it has gone wrong. */
export const HARMLESS_AIDS = ["cycles", "claims"] as const;

export const PLAIN_QUESTION_AIDS = [
  "triage",
  "sums",
  "removals",
  "commands",
  "lookups",
  "substitutions",
  "new-files",
  "rewrites",
  "plain-answers",
] as const;

export const AID_NAMES = [
  ...HARMLESS_AIDS,
  "outlines",
  "few-tools",
  "restraint",
  "no-extras",
  "examples",
  "orientation",
  "restate",
  ...PLAIN_QUESTION_AIDS,
  "steering",
  "keep-content",
  "safeguards",
] as const;

/** The other aids would get in the way of a model of this size. */
export function isLarge({ parameters = 0 }: ModelInfo): boolean {
  return parameters >= 3e9;
}

/** The sizes of model that the other aids were made for. */
export function isSmall(info: ModelInfo): boolean {
  return (info.parameters ?? 0) >= 1e8 && !isLarge(info);
}

/** The family on which the aids were measured. It calls better with them than through any template that it is given. */
export function isMeasured(info: ModelInfo): boolean {
  return /smollm2/i.test(info.name) && isSmall(info);
}

/** Until the doctor has measured a model, only a call that it found less likely than not counts as hesitant. */
export function hesitationOf(info: ModelInfo): number {
  return isMeasured(info) ? 0.94 : 0.5;
}
