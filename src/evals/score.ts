import type { Fact } from "../protocol/events.ts";
import type { Usage } from "../protocol/model.ts";
import type { ProblemCode } from "../protocol/reading.ts";
import type { Trial } from "./report.ts";
import type { Judged } from "./suite.ts";
import { traceOf } from "./trace.ts";

/** Problems of a reply as a whole, which are no invalid call. */
const NOT_A_CALL: ProblemCode[] = ["EMPTY_REPLY", "REPETITION", "WRONG_CHOICE", "DOUBTED"];

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const once = (hit: boolean | undefined) => (hit === undefined ? undefined : { hits: Number(hit), total: 1 });

export function tokensOf(usages: readonly Usage[]): Trial["tokens"] {
  return {
    evaluated: sum(usages.map(({ promptTokens, cachedTokens = 0 }) => promptTokens - cachedTokens)),
    generated: sum(usages.map(({ outputTokens }) => outputTokens)),
  };
}

export function factsOf<Type extends Fact["type"]>(facts: readonly Fact[], type: Type) {
  return facts.filter((fact): fact is Extract<Fact, { type: Type }> => fact.type === type);
}

export function scoreTrial({ events, faults, ...found }: Judged): Omit<Trial, "id" | "kind" | "repeat"> {
  const attempts = factsOf(events, "turn.attempted").map(({ attempt }) => attempt);
  const problems = attempts.flatMap((attempt) => attempt.problems);
  const proposed = new Set(factsOf(events, "turn.finished").flatMap(({ calls }) => calls.map(({ id }) => id)));
  const settled = factsOf(events, "call.settled").filter(({ callId }) => proposed.has(callId));
  const invalid = settled.filter(({ checks }) =>
    checks.some(({ name, passed }) => !passed && (name === "allowed" || name === "schema")),
  );
  const written = proposed.size + problems.filter(({ code }) => !NOT_A_CALL.includes(code)).length;
  const stumbled = problems.length > 0 || settled.some(({ outcome }) => !outcome.ok);
  const passed = !faults.length;
  return {
    faults,
    counts: {
      passed: once(passed),
      selection: once(found.selected),
      validity: written ? { hits: proposed.size - invalid.length, total: written } : undefined,
      execution: once(found.executed),
      recovery: once(stumbled ? passed : undefined),
      falseCalls: once(found.falseCall),
    },
    tokens: tokensOf(attempts.map(({ usage }) => usage)),
    seconds: ((events.at(-1)?.at ?? 0) - (events[0]?.at ?? 0)) / 1000,
    trace: passed ? undefined : traceOf(events),
  };
}
