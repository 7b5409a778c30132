import { type EvalReport, type EvalResult, RATES, type Rate, type RateName, type Trial } from "../report.ts";

/** One measure, with a cell for each result. */
export interface Row<Cell> {
  title: string;
  cells: Cell[];
}

export type RateRow = Row<Rate | undefined>;

const percent = (share: number) => Math.round(share * 100);

export function rateText(rate: Rate | undefined): string {
  if (!rate) return "-";
  return `${percent(rate.share)}% (${percent(rate.low)}–${percent(rate.high)}) ${rate.hits}/${rate.total}`;
}

export function headline({ suite, cases, repeats }: EvalReport): string {
  return `${suite}: ${cases} ${cases === 1 ? "case" : "cases"}${repeats > 1 ? `, ${repeats} times each` : ""}`;
}

export const trialName = ({ id, repeat }: Trial, repeats: number) => (repeats > 1 ? `${id} #${repeat}` : id);

/** What the terminal and the page both show. */
export function rowsOf({ results }: EvalReport): { rates: RateRow[]; kinds: RateRow[]; costs: Row<number>[] } {
  const row = <Cell>(title: string, cell: (result: EvalResult) => Cell) => ({ title, cells: results.map(cell) });
  const kinds = Object.keys(results[0]?.kinds ?? {});
  return {
    rates: Object.entries(RATES)
      .map(([name, title]) => row(title, ({ rates }) => rates[name as RateName]))
      .filter(({ cells }) => cells.some(Boolean)),
    kinds: kinds.length > 1 ? kinds.map((kind) => row(kind, (result) => result.kinds[kind])) : [],
    costs: [
      row("Evaluated tokens a case", ({ tokens }) => Math.round(tokens.evaluated)),
      row("Generated tokens a case", ({ tokens }) => Math.round(tokens.generated)),
      row("Seconds a case", ({ seconds }) => Number(seconds.toFixed(2))),
    ],
  };
}
