import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { homeFolder } from "../config/home.ts";
import { htmlReport } from "../evals/output/html.ts";
import { junitReport } from "../evals/output/junit.ts";
import { headline, type RateRow, rateText, rowsOf } from "../evals/output/rows.ts";
import type { EvalProgress, EvalReport } from "../evals/report.ts";
import { runEval, type SetUp } from "../evals/run-eval.ts";
import { loadCases, loadSuite, narrowed, type SuiteName } from "../evals/suites.ts";
import { CallwrightError, messageOf } from "../protocol/errors.ts";
import { printableLine } from "../protocol/printable.ts";
import { openStore } from "../store/store.ts";
import { type ModelFlags, modelSettingsOf } from "./flags.ts";
import { catchInterrupt } from "./interrupt.ts";
import { openModelInTerminal } from "./model.ts";
import { table } from "./table.ts";
import { note, styled } from "./view.ts";

interface EvalFlags extends ModelFlags {
  suite?: SuiteName;
  only?: string[];
  versus?: string[];
  bare?: boolean;
  without?: string[];
  compare?: boolean;
  repeats?: number;
  min?: number;
  fresh?: boolean;
  json?: boolean;
  junit?: string;
  html?: string;
}

export async function evalCommand(cases: string | undefined, flags: EvalFlags): Promise<number> {
  const { only, versus = [], repeats, fresh, min = 1, junit, html, yes } = flags;
  if (cases !== undefined && flags.suite) throw new CallwrightError("USAGE", "Give either cases or --suite, not both.");
  if (flags.compare && !flags.bare && !flags.without)
    throw new CallwrightError("USAGE", "--compare needs --bare or --without.");
  if (junit) await checkWritable(junit, [cases]);
  if (html) await checkWritable(html, [cases, junit]);
  using interrupt = catchInterrupt();
  const { signal } = interrupt;
  signal.addEventListener("abort", () => note("Interrupted. The same command resumes."));
  await using suite = await (cases === undefined ? loadSuite(flags.suite ?? "acceptance") : loadCases(cases, signal));
  const home = homeFolder();
  using store = openStore(home);

  const report = await runEval({
    suite: only ? narrowed(suite, only) : suite,
    models: [flags.model, ...versus].map(
      (model) => () => openModelInTerminal(modelSettingsOf({ ...flags, model }), { yes, signal }),
    ),
    setUps: setUpsOf(flags),
    onProgress: progressView(),
    home,
    store,
    repeats,
    fresh,
    signal,
  });
  console.log(flags.json ? JSON.stringify(report) : reportText(report));
  if (junit) await writeFile(junit, junitReport(report));
  if (html) await writeFile(html, htmlReport(report));
  // A baseline that runs for comparison is not held to the minimum.
  const judged = report.results.filter(({ bare, without }) => !flags.compare || !(bare || without.length));
  return judged.every(({ rates }) => rates.passed.share >= min) ? 0 : 1;
}

function setUpsOf({ bare, without, compare }: EvalFlags): SetUp[] {
  const others = [...(without ? [{ without }] : []), ...(bare ? [{ bare }] : [])];
  return compare || !others.length ? [{}, ...others] : others;
}

/** A wrong path should show now, and not after an hour's work. */
async function checkWritable(path: string, taken: (string | undefined)[]): Promise<void> {
  try {
    if (taken.some((other) => other && resolve(other) === resolve(path)))
      throw new Error("it is named twice. Give each report a file of its own.");
    await mkdir(dirname(path), { recursive: true });
    await appendFile(path, "");
  } catch (cause) {
    throw new CallwrightError("USAGE", `Cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
}

function progressView(): (progress: EvalProgress) => void {
  let shown: string | undefined;
  return ({ label, done, total, trial: { id, faults, seconds }, resumed }) => {
    if (label !== shown) note(label);
    shown = label;
    const mark = faults.length ? styled("red", "✗") : styled("green", "✓");
    const cost = resumed ? "from the interrupted eval" : `${seconds.toFixed(1)} s`;
    console.error(`${mark} ${printableLine(`${done}/${total} ${id} (${cost}) ${faults.join(" ")}`.trim(), 200)}`);
  };
}

function reportText(report: EvalReport): string {
  const { rates, kinds, costs } = rowsOf(report);
  const rateRow = ({ title, cells }: RateRow) => [title, ...cells.map(rateText)];
  const body = table([
    [headline(report), ...report.results.map(({ label }) => label)],
    ...rates.map(rateRow),
    ...costs.map(({ title, cells }) => [title, ...cells]),
    ...(kinds.length ? [[], ["Passed, by kind"], ...kinds.map(rateRow)] : []),
  ]);
  return `${body}\n\nBrackets hold 95% confidence intervals.`;
}
