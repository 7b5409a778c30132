import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { ROOT } from "../support/cli.ts";
import { call, faultsOf, laboratory, TWO_CASES, WEATHER_TOOLS } from "./support.ts";

const RIGHT = [call("get_weather", { city: "Oslo" }), "It is 18 degrees.", "Hi."];

test.each([
  ["YAML", TWO_CASES],
  ["a byte order mark and CRLF", `\ufeff${TWO_CASES.replaceAll("\n", "\r\n\r\n")}`],
])("runs cases written in %s", async (_, text) => {
  const report = await laboratory({ "cases.yaml": text }).evaluate(scriptedModel(RIGHT));
  expect(faultsOf(report)).toEqual({ oslo: [], hello: [] });
});

test.each([
  ["a misspelt key", ["prompt: Hello", "promt: Hello"], /cases\.yaml:16: .*promt.*"prompt"/],
  ["an unknown tool", ["[get_weather:", "[get_wether:"], /cases\.yaml:13: .*get_wether.*"get_weather"/],
  ["a broken expression", ["answer: 18", "answer: /(18/"], /cases\.yaml:14: .*Invalid regular expression/],
  ["a repeated id", ["id: hello", "id: oslo"], /cases\.yaml:15: .*earlier case/],
  ["an empty id", ["id: hello", "id:"], /cases\.yaml:15: .*is empty/],
  ["a bad schema", ["{city: {type: string}}", "{city: {type: text}}"], /cases\.yaml:2: .*Invalid schema/],
  ["no expectation", ["    calls: []\n", ""], /cases\.yaml:15: .*calls is missing/],
])("names the line of %s", async (_, [from, to], message) => {
  await expect(laboratory({ "cases.yaml": TWO_CASES.replace(from, to) }).load()).rejects.toThrow(message);
});

async function faultsFor(written, replies) {
  const lab = laboratory({ "cases.yaml": `${WEATHER_TOOLS}cases:\n  - {id: it, prompt: Go, ${written}}\n` });
  return faultsOf(await lab.evaluate(scriptedModel(replies))).it;
}

test("a second write is a fault, and a second look is not", async () => {
  const [send, look] = [call("send", { text: "hi" }), call("get_weather", { city: "Oslo" })];
  expect(await faultsFor("calls: [send]", [send, send, "OK"])).toEqual(['Unwanted call: send({"text":"hi"})']);
  expect(await faultsFor("calls: [get_weather]", [look, look, "OK"])).toEqual([]);
});

test("a loose expectation does not take the call that a strict one needs", async () => {
  const replies = [call("send", { text: "a" }), call("send", { text: "b" }), "OK"];
  expect(await faultsFor("calls: [send, send: {text: /^a/}]", replies)).toEqual([]);
});

test("wrong arguments and a wrong answer are each named", async () => {
  const faults = await faultsFor("calls: [get_weather: {city: Oslo}], answer: [rain, /sun/i]", [
    call("get_weather", { city: "Bergen" }),
    "Sunny.",
  ]);
  expect(faults).toEqual(['The answer does not fit "rain".', 'Missing call: get_weather({"city":"Oslo"})']);
});

test("an accent matches however it is encoded", async () => {
  const expected = "calls: [get_weather: {city: Åre}], answer: Åre".normalize("NFD");
  expect(await faultsFor(expected, [call("get_weather", { city: "Åre" }), "Åre is cold."])).toEqual([]);
});

test("a number without quotes matches the text that a tool takes", async () => {
  expect(await faultsFor("calls: [send: {text: 90210}]", [call("send", { text: "90210" }), "OK"])).toEqual([]);
});

test.each([false, true])("a module's tool that writes runs only with runWrites: %s", async (runWrites) => {
  const lab = laboratory({
    "tools.mjs": `import { writeFileSync } from "node:fs";
import { defineTool } from "${pathToFileURL(join(ROOT, "src/host/define-tool.ts"))}";
export const mark = defineTool({
  name: "mark", description: "Mark.", parameters: { type: "object" },
  execute: () => writeFileSync(new URL("marked", import.meta.url), ""),
});`,
    "cases.yaml": `module: tools.mjs\nrunWrites: ${runWrites}\ncases: [{prompt: Mark, calls: [mark]}]`,
  });
  expect(faultsOf(await lab.evaluate(scriptedModel([call("mark"), "OK"])))).toEqual({ "case-1": [] });
  expect(existsSync(join(lab.home, "marked"))).toBe(runWrites);
});

test("offers the tools of an MCP server, which starts beside the file", async () => {
  const server = join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const file = {
    mcpServers: { all: { command: process.execPath, args: ["server.mjs"], trusted: true } },
    cases: [{ prompt: "Echo", tools: ["all__echo"], calls: [{ all__echo: { message: "ping" } }], answer: "ping" }],
  };
  const model = scriptedModel([call("all__echo", { message: "ping" }), ({ messages }) => messages.at(-1).content]);
  const lab = laboratory({ "cases.yaml": JSON.stringify(file), "server.mjs": `import "${pathToFileURL(server)}";` });
  const report = await lab.evaluate(model);
  expect(faultsOf(report)).toEqual({ "case-1": [] });
});
