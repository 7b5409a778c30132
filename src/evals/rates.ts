import { type Count, type EvalResult, RATES, type Rate, type RateName, type Trial } from "./report.ts";
import { sum } from "./score.ts";

export const Z_95 = 1.96;

/** Wilson's interval. Repeats of a case mostly agree, so the sample's size is the number of cases. */
export function wilson({ hits, total }: Count, cases: number): Rate {
  const share = hits / total;
  const weight = Z_95 ** 2 / cases;
  const centre = (share + weight / 2) / (1 + weight);
  const margin = (Z_95 * Math.sqrt((share * (1 - share) + weight / 4) / cases)) / (1 + weight);
  return { hits, total, share, low: hits ? centre - margin : 0, high: hits < total ? centre + margin : 1 };
}

function rateOf(trials: readonly Trial[], name: RateName): Rate {
  const counted = trials.filter(({ counts }) => counts[name]);
  const add = (part: keyof Count) => sum(counted.map(({ counts }) => counts[name]?.[part] ?? 0));
  return wilson({ hits: add("hits"), total: add("total") }, new Set(counted.map(({ id }) => id)).size);
}

export function summarise(trials: readonly Trial[]): Pick<EvalResult, "rates" | "kinds" | "tokens" | "seconds"> {
  const mean = (of: (trial: Trial) => number) => sum(trials.map(of)) / trials.length;
  const names = (Object.keys(RATES) as RateName[]).filter((name) => trials.some(({ counts }) => counts[name]));
  const kinds = [...Map.groupBy(trials, ({ kind }) => kind)];
  return {
    rates: {
      passed: rateOf(trials, "passed"),
      ...Object.fromEntries(names.map((name) => [name, rateOf(trials, name)])),
    },
    kinds: Object.fromEntries(kinds.map(([kind, group]) => [kind, rateOf(group, "passed")])),
    tokens: { evaluated: mean(({ tokens }) => tokens.evaluated), generated: mean(({ tokens }) => tokens.generated) },
    seconds: mean(({ seconds }) => seconds),
  };
}
