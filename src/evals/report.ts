import type { ModelInfo } from "../protocol/model.ts";

export const RATES = {
  passed: "Passed",
  selection: "Selection",
  validity: "Validity",
  execution: "Execution",
  recovery: "Recovery",
  falseCalls: "False calls",
} as const;

export type RateName = keyof typeof RATES;

export interface Count {
  hits: number;
  total: number;
}

/** A share from 0 to 1, with its 95% confidence interval. */
export interface Rate extends Count {
  share: number;
  low: number;
  high: number;
}

export interface TraceLine {
  from: "user" | "model" | "host";
  text: string;
}

/** One run of one case. */
export interface Trial {
  id: string;
  kind: string;
  /** Counted from 1. */
  repeat: number;
  /** Why it failed; empty when it passed. */
  faults: string[];
  /** What it adds to each rate that applies to it. */
  counts: Partial<Record<RateName, Count>>;
  tokens: { evaluated: number; generated: number };
  seconds: number;
  /** Kept for a failure only. */
  trace?: TraceLine[];
}

/** One model in one set-up. */
export interface EvalResult {
  /** Unique in its report. */
  label: string;
  model: ModelInfo;
  bare: boolean;
  without: string[];
  /** A rate is absent when no trial gave occasion for it. */
  rates: Partial<Record<RateName, Rate>> & { passed: Rate };
  /** The pass rate of each kind of case. */
  kinds: Record<string, Rate>;
  /** Means of the trials. */
  tokens: Trial["tokens"];
  seconds: number;
  trials: Trial[];
}

export interface EvalReport {
  suite: string;
  cases: number;
  repeats: number;
  results: EvalResult[];
}

export interface EvalProgress {
  label: string;
  /** Trials, of all models and set-ups together. */
  done: number;
  total: number;
  trial: Trial;
  /** The trial comes from an earlier, interrupted eval. */
  resumed: boolean;
}
