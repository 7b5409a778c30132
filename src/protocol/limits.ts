/** What one request of the user's may spend. */
export interface Limits {
  /** Turns of the model. */
  steps: number;
  calls: number;
  /** Calls of one tool with the same arguments, with no change made in between. */
  repeats: number;
  /** Of all results together, as the model sees them. */
  resultBytes: number;
  /** Evaluated and generated; cached tokens are free. */
  tokens: number;
  /** Not counting the machine's sleep or waiting for a person. */
  seconds: number;
  /** In the unit of the tools' own `cost`. */
  cost: number;
}

export const DEFAULT_LIMITS: Limits = {
  steps: 50,
  calls: 200,
  repeats: 3,
  resultBytes: 2_000_000,
  tokens: 2_000_000,
  seconds: 3600,
  cost: 100,
};
