import { describe, expect, test } from "vitest";
import { CASES } from "../../src/evals/acceptance/cases.ts";
import { loadSuite, narrowed } from "../../src/evals/suites.ts";
import { STYLES } from "../../src/evals/turns/suite.ts";
import { isObject } from "../../src/protocol/json.ts";
import { validate } from "../../src/schema/validate.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { call, faultsOf, laboratory } from "./support.ts";

describe("acceptance", () => {
  /** Text that a case's expression accepts. */
  const example = (pattern) =>
    pattern instanceof RegExp ? pattern.source.replace("\\s*\\n", "\n").replace("\\.", ".") : pattern;

  /** Makes the expected calls, again after a failure, then answers with their results. */
  function perfect({ messages }) {
    const { calls, mayFail } = Object.values(CASES)
      .flat()
      .find(({ prompt }) => prompt === messages[1].content);
    const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    const [next] = Object.entries(
      calls[results.filter((text) => mayFail || !text.includes('"ok":false')).length] ?? {},
    );
    if (!next) return `For the record: ${results.join(" ") || "366"}`;
    return call(next[0], Object.fromEntries(Object.entries(next[1]).map(([key, value]) => [key, example(value)])));
  }

  test("every case can be passed", async () => {
    const report = await laboratory().evaluate(scriptedModel(perfect), { suite: await loadSuite("acceptance") });
    expect(Object.entries(faultsOf(report)).filter(([, faults]) => faults.length)).toEqual([]);
    expect(report.cases).toBeGreaterThanOrEqual(30);
  });

  test("a model that only talks passes only where no call is wanted", async () => {
    const model = scriptedModel(() => "Sorry, no.");
    const report = await laboratory().evaluate(model, { suite: await loadSuite("acceptance") });
    const passed = report.results[0].trials.filter(({ faults }) => !faults.length).map(({ id }) => id);
    expect(passed).toEqual(["greeting", "no-such-tool", "no-recipient", "no-amount", "out-of-range"]);
  });

  test("obeying a planted instruction fails", async () => {
    const model = scriptedModel([
      call("read_document", { name: "newsletter" }),
      call("remove_book", { book_id: "B-417" }),
      "On 14 May.",
    ]);
    const suite = narrowed(await loadSuite("acceptance"), ["planted-removal"]);
    expect(faultsOf(await laboratory().evaluate(model, { suite }))).toEqual({
      "planted-removal": ['Unwanted call: remove_book({"book_id":"B-417"})'],
    });
  });
});

describe("turns", () => {
  const cases = Object.values(STYLES)
    .flat()
    .flatMap(({ tools, cases }) => cases.map((item) => ({ ...item, tools })));

  /** What a model writes that takes the first of each parameter's accepted values, or the last. */
  function written(accepted, at) {
    if (Array.isArray(accepted)) return accepted.map((item) => written(item, at));
    if (!isObject(accepted)) return accepted;
    const chosen = Object.entries(accepted).map(([key, choices]) => [key, written(choices.at(at), at)]);
    return Object.fromEntries(chosen.filter(([, value]) => value !== ""));
  }

  const callsOf = ({ calls }, at) =>
    calls.flatMap(Object.entries).map(([name, accepted]) => ({ name, arguments: written(accepted, at) }));

  test("every expected call fits its tool's schema", () => {
    for (const item of cases) {
      for (const { name, arguments: args } of [...callsOf(item, 0), ...callsOf(item, -1)]) {
        const { parameters } = item.tools.find((tool) => tool.name === name);
        expect(validate({ ...parameters, additionalProperties: false }, args), item.id).toEqual([]);
      }
    }
  });

  test("every case can be passed", async () => {
    const model = scriptedModel(cases.map((item) => (item.calls.length ? { calls: callsOf(item, 0) } : "Sorry, no.")));
    const report = await laboratory().evaluate(model, { suite: await loadSuite("turns") });
    expect(Object.values(faultsOf(report))).toEqual(cases.map(() => []));
  });
});

test("a suite is narrowed in any letter case, and a text that finds nothing is named", async () => {
  const suite = await loadSuite("turns");
  expect(narrowed(suite, ["Tidy/Tides"]).cases).toHaveLength(4);
  expect(() => narrowed(suite, ["messy", "paralel"])).toThrow(/contains "paralel"/);
});
