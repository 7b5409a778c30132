import type { EvalReport, EvalResult, Trial } from "../report.ts";
import { escaped } from "./markup.ts";
import { trialName } from "./rows.ts";

/** A test suite for each model and set-up, and a test case for each trial. */
export function junitReport({ suite, repeats, results }: EvalReport): string {
  const testCase = (trial: Trial, label: string) => {
    const { kind, seconds, faults, trace = [] } = trial;
    const name = trialName(trial, repeats);
    const lines = trace.map(({ from, text }) => `${from}: ${text}`).join("\n");
    const failure = faults.length ? `<failure message="${escaped(faults.join(" "))}">${escaped(lines)}</failure>` : "";
    return `    <testcase classname="${escaped(`${label}.${kind}`)}" name="${escaped(name)}" time="${seconds}">${failure}</testcase>`;
  };
  const testSuite = ({ label, trials, rates: { passed }, seconds }: EvalResult) => [
    `  <testsuite name="${escaped(label)}" tests="${passed.total}" failures="${passed.total - passed.hits}" time="${(seconds * passed.total).toFixed(3)}">`,
    ...trials.map((trial) => testCase(trial, label)),
    "  </testsuite>",
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="${escaped(suite)}">`,
    ...results.flatMap(testSuite),
    "</testsuites>\n",
  ].join("\n");
}
