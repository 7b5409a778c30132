import type { EvalReport, EvalResult, Rate, Trial } from "../report.ts";
import { escaped } from "./markup.ts";
import { headline, type RateRow, type Row, rateText, rowsOf, trialName } from "./rows.ts";

/** Told apart by people with any common kind of colour blindness. */
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; }
ul { padding: 0; list-style: none; }
table { width: 100%; border-collapse: collapse; }
tr { border-top: 1px solid #8884; }
th { width: 13rem; text-align: left; font-weight: 500; }
th, td { padding: 0.4rem 0; }
.bar { display: grid; grid-template-columns: 1fr 13rem; gap: 1rem; align-items: center; font-variant-numeric: tabular-nums; }
.bar svg { width: 100%; height: 14px; background: #8882; }
line { stroke: currentColor; stroke-width: 2; }
summary { padding: 0.3rem 0; cursor: pointer; overflow-wrap: anywhere; }
dl { display: grid; grid-template-columns: 4rem 1fr; gap: 0.3rem; padding: 0.7rem; background: #8881; }
dd { margin: 0; font: 13px/1.6 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }`;

const colourOf = (index: number) => COLOURS[index % COLOURS.length];
const along = (share: number) => `${(share * 100).toFixed(1)}%`;

function bar(index: number, share: number, text: string, interval?: Rate): string {
  const whisker = interval ? `<line x1="${along(interval.low)}" x2="${along(interval.high)}" y1="7" y2="7"/>` : "";
  const shape = `<rect width="${along(share)}" height="14" fill="${colourOf(index)}"/>${whisker}`;
  return `<div class="bar"><svg aria-hidden="true">${shape}</svg><span>${text}</span></div>`;
}

const rateBars = ({ cells }: RateRow) => cells.map((rate, index) => bar(index, rate?.share ?? 0, rateText(rate), rate));

const costBars = ({ cells }: Row<number>) =>
  cells.map((cost, index) => bar(index, cost && cost / Math.max(...cells), String(cost)));

function chart<Cell>(title: string, rows: Row<Cell>[], bars: (row: Row<Cell>) => string[]): string {
  const body = rows.map((row) => `<tr><th scope="row">${escaped(row.title)}</th><td>${bars(row).join("")}</td></tr>`);
  return rows.length ? `<h2>${title}</h2>\n<table>\n${body.join("\n")}\n</table>` : "";
}

function failure(name: string, { faults, trace = [] }: Trial): string {
  const lines = trace.map(({ from, text }) => `<dt>${from}</dt><dd>${escaped(text)}</dd>`).join("");
  return `<details><summary><b>${escaped(name)}</b>: ${escaped(faults.join(" "))}</summary><dl>${lines}</dl></details>`;
}

function failures({ label, trials }: EvalResult, repeats: number): string {
  const failed = trials.filter(({ faults }) => faults.length).map((trial) => failure(trialName(trial, repeats), trial));
  return failed.length ? `<h2>Failures of ${escaped(label)}</h2>\n${failed.join("\n")}` : "";
}

/** One page that loads nothing and runs no script. */
export function htmlReport(report: EvalReport): string {
  const { rates, kinds, costs } = rowsOf(report);
  const legend = report.results.map(
    ({ label, model }, index) =>
      `<li><span style="color: ${colourOf(index)}">■</span> ${escaped(label)} (${model.runtime})</li>`,
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escaped(headline(report))}</title>
<style>${STYLE}</style>
<main>
<h1>${escaped(headline(report))}</h1>
<ul>${legend.join("")}</ul>
<p>Lines and brackets show 95% confidence intervals.</p>
${chart("Rates", rates, rateBars)}
${chart("Passed, by kind", kinds, rateBars)}
${chart("Cost", costs, costBars)}
${report.results.map((result) => failures(result, report.repeats)).join("\n")}
</main>
</html>
`;
}
