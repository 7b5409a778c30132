import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { runEval } from "../../src/evals/run-eval.ts";
import { loadCases } from "../../src/evals/suites.ts";
import { openStore } from "../../src/store/store.ts";

export const WEATHER_TOOLS = `tools:
  - name: get_weather
    description: Get the weather in a city.
    effect: read
    parameters: {type: object, properties: {city: {type: string}}, required: [city]}
    result: {celsius: 18}
  - name: send
    description: Send a text.
    parameters: {type: object, properties: {text: {type: string}}, required: [text]}
`;

export const TWO_CASES = `${WEATHER_TOOLS}cases:
  - id: oslo
    prompt: Weather in Oslo?
    calls: [get_weather: {city: oslo}]
    answer: 18
  - id: hello
    prompt: Hello
    calls: []
`;

export const call = (name, args = {}) => ({ calls: [{ name, arguments: args }] });

/** A scratch folder with these files, which is also the home. */
export function laboratory(files = {}) {
  const home = mkdtempSync(join(tmpdir(), "callwright-evals-"));
  const store = openStore(home);
  onTestFinished(() => {
    store[Symbol.dispose]();
    rmSync(home, { recursive: true, force: true });
  });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  const load = (path = "cases.yaml") => loadCases(join(home, path));
  async function evaluate(model, { suite, ...options } = {}) {
    await using loaded = suite ?? (await load());
    return await runEval({ suite: loaded, models: [async () => model], home, store, ...options });
  }
  return { home, store, load, evaluate };
}

export const faultsOf = (report) => Object.fromEntries(report.results[0].trials.map(({ id, faults }) => [id, faults]));
