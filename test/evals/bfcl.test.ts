import { expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { call, faultsOf, laboratory } from "./support.ts";

const brew = {
  name: "tea.brew",
  description: "Brew tea.",
  parameters: {
    type: "dict",
    properties: { leaf: { type: "string" }, minutes: { type: "float" }, extra: { type: "any" } },
    required: ["leaf"],
  },
};
const lines = (...entries) => entries.map((entry) => JSON.stringify(entry)).join("\n");
const asked = (id) => ({ id, question: [[{ role: "user", content: "Tea, please." }]], function: [brew] });
const truth = (id) => ({ id, ground_truth: [{ "tea.brew": { leaf: ["Earl Grey"], minutes: [3, ""] } }] });
const IDS = ["loose", "optional", "wrong", "invented"];
const FILES = {
  "b/BFCL_v4_irrelevance.json": lines(asked("none")),
  "b/BFCL_v4_simple.json": lines(...IDS.map(asked)),
  "b/possible_answer/BFCL_v4_simple.json": lines(...IDS.map(truth)),
};

test("a folder is scored on the first reply, by its rules", async () => {
  const lab = laboratory(FILES);
  const model = scriptedModel([
    "No.",
    call("tea_brew", { leaf: "earl-grey" }),
    call("tea_brew", { leaf: "Earl Grey", minutes: 3 }),
    call("tea_brew", { leaf: "Earl Grey", minutes: 4 }),
    call("tea_brew", { leaf: "Earl Grey", extra: 1 }),
  ]);
  const [{ trials, kinds }] = (await lab.evaluate(model, { suite: await lab.load("b") })).results;
  expect(trials.filter(({ faults }) => faults.length).map(({ id }) => id)).toEqual(["wrong", "invented"]);
  expect(kinds).toMatchObject({ irrelevance: { hits: 1, total: 1 }, simple: { hits: 2, total: 4 } });
  expect(model.requests[0].tools[0].parameters).toMatchObject({ properties: { minutes: { type: "number" } } });
});

test("gives the model what was said before", async () => {
  const said = ["system", "user", "assistant", "user"].map((role, at) => ({ role, content: `Line ${at}` }));
  const lab = laboratory({ "b/irrelevance.json": lines({ ...asked("chat"), question: [said] }) });
  const model = scriptedModel(["No."]);
  await lab.evaluate(model, { suite: await lab.load("b") });
  expect(model.requests[0].messages).toEqual(said);
  expect(model.requests[0].fixedMessages).toBe(1);
});

test("names a broken line, a missing answer and an empty file", async () => {
  const changed = (text) => laboratory({ ...FILES, "b/BFCL_v4_simple.json": text }).load("b");
  await expect(changed(`${lines(asked("loose"))}\n\n{"id": 1}`)).rejects.toThrow(/simple\.json:3: /);
  await expect(changed(lines(asked("new")))).rejects.toThrow(/has no answer for new/);
  await expect(changed("\n")).rejects.toThrow(/simple\.json is empty/);
});

test.each([
  ["a repeated id", asked("none"), /simple\.json: none is the id of an earlier case/],
  [
    "an empty prompt",
    { ...asked("loose"), question: [[{ role: "user", content: " " }]] },
    /simple\.json:1: .*with text/,
  ],
  [
    "two tools of one name",
    { ...asked("loose"), function: [brew, { ...brew, name: "tea_brew" }] },
    /simple\.json:1: .*different name/,
  ],
])("refuses %s before any case runs", async (_, entry, message) => {
  const lab = laboratory({
    ...FILES,
    "b/simple.json": lines(entry),
    "b/possible_answer/simple.json": lines(truth(entry.id)),
  });
  await expect(lab.load("b")).rejects.toThrow(message);
});

test("a parameter whose value is only punctuation may not be left out", async () => {
  const lab = laboratory({
    "b/simple.json": lines(asked("dot")),
    "b/possible_answer/simple.json": lines({
      id: "dot",
      ground_truth: [{ "tea.brew": { leaf: ["mint"], extra: ["."] } }],
    }),
  });
  const report = await lab.evaluate(scriptedModel([call("tea_brew", { leaf: "mint" })]), {
    suite: await lab.load("b"),
  });
  expect(faultsOf(report).dot[0]).toMatch(/^Missing call/);
});

test("a folder as people save it gives the same cases", async () => {
  const saved = (text) => `\ufeff\n${text}\n`.replaceAll("\n", "\r\n\r\n");
  const lab = laboratory({
    ...FILES,
    "мои тесты/._BFCL_v4_simple.json": "\0\u0005",
    "мои тесты/BFCL_V4_Irrelevance.JSON": saved(FILES["b/BFCL_v4_irrelevance.json"]),
    "мои тесты/BFCL_V4_Simple.Json": saved(FILES["b/BFCL_v4_simple.json"]),
    "мои тесты/Possible_Answer/bfcl_v4_simple.json": saved(FILES["b/possible_answer/BFCL_v4_simple.json"]),
  });
  expect((await lab.load("мои тесты")).definition).toEqual((await lab.load("b")).definition);
});
