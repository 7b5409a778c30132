import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { wilson } from "../../src/evals/rates.ts";
import { narrowed } from "../../src/evals/suites.ts";
import { CallwrightError } from "../../src/protocol/errors.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { call, faultsOf, laboratory, TWO_CASES } from "./support.ts";

const OSLO = [call("get_weather", { city: "Oslo" }), "18 degrees."];
const lab = () => laboratory({ "cases.yaml": TWO_CASES });

test("Wilson's interval has its textbook values", () => {
  const { low, high } = wilson({ hits: 8, total: 10 }, 10);
  expect([low.toFixed(3), high.toFixed(3)]).toEqual(["0.490", "0.943"]);
  expect(wilson({ hits: 0, total: 10 }, 10)).toMatchObject({ low: 0, high: expect.closeTo(0.278, 3) });
});

test("each rate counts its own occasions", async () => {
  const model = scriptedModel([call("get_weather", {}), ...OSLO, call("send", { text: "hi" }), "Hi."]);
  const [{ rates, trials }] = (await lab().evaluate(model)).results;
  expect(rates).toMatchObject({
    passed: { hits: 1, total: 2 },
    selection: { hits: 1, total: 1 },
    validity: { hits: 2, total: 3 },
    execution: { hits: 1, total: 1 },
    recovery: { hits: 1, total: 1 },
    falseCalls: { hits: 1, total: 2 },
  });
  expect(trials.map(({ trace }) => trace?.map(({ from }) => from))).toEqual([
    undefined,
    ["user", "model", "host", "model"],
  ]);
});

test("repeats get their own seeds, and do not narrow the interval", async () => {
  const model = scriptedModel(() => "Hi.", { sampling: { seed: 7 } });
  const [{ rates }] = (await lab().evaluate(model, { repeats: 3 })).results;
  expect(model.requests.map(({ sampling }) => sampling.seed)).toEqual([7, 7, 8, 8, 9, 9]);
  expect(rates.passed).toEqual({ ...wilson({ hits: 1, total: 2 }, 2), hits: 3, total: 6 });
});

test("an ablation runs without its aid", async () => {
  const model = scriptedModel(() => "I have sent the text.");
  const report = await lab().evaluate(model, { setUps: [{}, { without: ["claims"] }] });
  const objections = ({ trials }) => trials[0].trace.filter(({ text }) => text.startsWith("claims:")).length;
  expect(report.results.map((result) => [result.label, objections(result) > 0])).toEqual([
    ["scripted", true],
    ["scripted, without claims", false],
  ]);
  await expect(lab().evaluate(model, { setUps: [{ without: ["luck"] }] })).rejects.toThrow(/no aid "luck"/);
});

test("an interrupted eval resumes, even after a narrower one, and a finished one leaves nothing", async () => {
  const { evaluate, home, load } = lab();
  const stop = new AbortController();
  const interrupted = evaluate(scriptedModel(OSLO), { signal: stop.signal, onProgress: () => stop.abort() });
  await expect(interrupted).rejects.toThrow(/aborted/);
  await evaluate(scriptedModel(["Hi."]), { suite: narrowed(await load(), ["hello"]) });

  const model = scriptedModel(["Hi."]);
  expect(faultsOf(await evaluate(model))).toEqual({ oslo: [], hello: [] });
  expect(model.requests).toHaveLength(1);
  expect(readdirSync(join(home, "evals"))).toEqual([]);
});

test.each([
  ["other settings", { sampling: { temperature: 1 } }, {}],
  ["fresh", {}, { fresh: true }],
])("an outage is not the model's failure, and %s start again", async (_, info, options) => {
  const { evaluate } = lab();
  const outage = new CallwrightError("SERVER_UNREACHABLE", "Cannot reach it.");
  await expect(evaluate(scriptedModel([...OSLO, outage]))).rejects.toThrow(/Cannot reach it.*resumes/);
  const model = scriptedModel([...OSLO, "Hi."], info);
  await evaluate(model, options);
  expect(model.requests).toHaveLength(3);
});

test("an aid that a later model lacks is refused before the first model's trials", async () => {
  const [small, large] = [scriptedModel([...OSLO, "Hi."]), scriptedModel([])];
  const info = { ...small.info, nativeTools: false, parameters: 5e8 };
  const models = [async () => ({ ...small, info }), async () => large];
  const trials = [];
  const options = { models, setUps: [{ without: ["restate"] }], onProgress: ({ trial }) => trials.push(trial) };
  await expect(lab().evaluate(small, options)).rejects.toThrow(/does not use the aid "restate"/);
  expect(trials).toEqual([]);
});
