import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createAgent } from "../../src/agent/agent.ts";
import { diagnoseRun } from "../../src/doctor/diagnose-run.ts";
import { defineTool } from "../../src/host/define-tool.ts";
import { CallwrightError } from "../../src/protocol/errors.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { clinic } from "./scripts.ts";

const SAVE = { calls: [{ name: "save", arguments: {} }] };

async function diagnosed(replies, stages = {}) {
  const { home, store } = clinic();
  const save = defineTool({
    name: "save",
    description: "Save the work.",
    parameters: { type: "object" },
    execute: () => "stored",
    ...stages,
  });
  const model = scriptedModel((_, index) => replies[index] ?? replies.at(-1));
  const agent = createAgent({ model, tools: [save], journal: store.journal, policy: () => ({ verdict: "once" }) });
  const { runId } = await agent.run("Save it.");
  return diagnoseRun(runId.slice(0, 6), { home, store });
}

test.each([
  ["a claim with no call", ["I have saved the file."], {}, "model", "raw"],
  ["calls that never parse", ['<tool_call>{"name": "store", "arguments": {}}</tool_call>'], {}, "model", "raw"],
  ["a refusal", [SAVE, "Sorry."], { authorize: () => false }, "policy", "checks"],
  ["a failed postcondition", [SAVE, "Sorry."], { postcondition: () => false }, "tool", "postcondition"],
  ["a loop", [SAVE], {}, "model", "result"],
  ["an overflow", [SAVE, new CallwrightError("CONTEXT_OVERFLOW", "Too long.")], {}, "context", "result"],
  ["an outage", [new CallwrightError("SERVER_UNREACHABLE", "Gone.")], {}, "server", "call"],
])("finds the layer behind %s", async (_, replies, stages, layer, check) => {
  expect((await diagnosed(replies, stages)).verdict).toMatchObject({ layer, check });
});

test("a run that recovered gets no verdict", async () => {
  let tries = 0;
  expect((await diagnosed([SAVE, SAVE, "Done."], { postcondition: () => tries++ > 0 })).verdict).toBeNull();
});

test("its files hide secrets, and say what the runtime does not show", async () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const { evidenceFolder } = await diagnosed([`The token is ${token}`]);
  const file = (name) => readFileSync(join(evidenceFolder, "01-callwright-call", name), "utf8");
  expect(file("01-prompt.txt")).toContain("does not show the prompt");
  expect(file("01-raw.txt")).toContain("The token is");
  expect(file("01-raw.txt") + file("parsed.json")).not.toContain(token);
});

const steps = (count) => Array.from({ length: count }, (_, n) => ({ calls: [{ name: "save", arguments: { n } }] }));
const unknownCall = '<tool_call>{"name": "store", "arguments": {}}</tool_call>';

async function keptRequests(replies, stages) {
  const parameters = { type: "object", properties: { n: { type: "integer" } } };
  const execute = ({ n }) => `stored ${n}`;
  const { evidenceFolder } = await diagnosed([...replies, "Done."], { parameters, execute, ...stages });
  const names = readdirSync(join(evidenceFolder, "01-callwright-call"));
  return names.filter((name) => name.endsWith("request.json")).map((name) => Number.parseInt(name, 10));
}

test("a long run's files keep its first and last requests, and those with a problem", async () => {
  const stages = { postcondition: ({ n }) => n !== 7 };
  expect(await keptRequests(steps(12).with(5, unknownCall), stages)).toEqual([1, 2, 3, 6, 8, 11, 12, 13]);
});

test("a long run's files are bounded however many problems it had", async () => {
  const replies = steps(14).flatMap((step) => [unknownCall, step]);
  expect(await keptRequests(replies)).toHaveLength(16);
});
