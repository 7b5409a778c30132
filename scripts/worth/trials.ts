import { PLAIN_QUESTION_AIDS } from "../../src/aids/names.ts";
import type { SuiteName } from "../../src/evals/suites.ts";

/** Aids that are switched off one at a time, on one sample of a suite. */
export interface Trial {
  sample: string;
  suite: SuiteName;
  /** Of the cases whose id fits, every nth is taken. Odd steps keep the mix of a suite that is written in fours. */
  ids?: RegExp;
  step: number;
  /** Off on both sides. */
  absent?: readonly string[];
  /** Output tokens, after which a case fails. */
  limit: number;
  aids: readonly string[];
}

const TURNS = { sample: "turns", suite: "turns", ids: /^(?:tidy|messy)/, limit: 800 } as const;
const JOBS = { sample: "jobs", suite: "workspace", limit: 400 } as const;
const ORDINARY = {
  sample: "jobs, ordinary turns",
  suite: "workspace",
  absent: PLAIN_QUESTION_AIDS,
  limit: 250,
} as const;

/** An aid that touches most requests gets a smaller sample, since none of them can be replayed. */
export const TRIALS: Trial[] = [
  { ...JOBS, step: 1, aids: ["triage", "removals", "lookups", "substitutions", "sums"] },
  { ...JOBS, step: 5, aids: ["commands", "new-files", "rewrites", "plain-answers"] },
  { ...TURNS, step: 3, aids: ["restraint"] },
  { ...TURNS, step: 1, aids: ["no-extras"] },
  { ...TURNS, sample: "turns, crowded", ids: /^crowded/, step: 1, aids: ["few-tools"] },
  { ...TURNS, step: 7, aids: ["outlines"] },
  { ...ORDINARY, step: 5, aids: ["steering", "keep-content", "claims", "cycles"] },
  { ...ORDINARY, step: 10, aids: ["orientation", "restate", "examples"] },
];
