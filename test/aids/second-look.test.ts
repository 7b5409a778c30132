import { describe, expect, test } from "vitest";
import { fewTools } from "../../src/aids/few-tools.ts";
import { calibrateHesitation } from "../../src/doctor/calibrate.ts";
import { flag, integer, list, oneOf, text, tool } from "../../src/evals/turns/group.ts";
import { outline } from "../../src/prompt/tool-outline.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { profileFor } from "../../src/turn/plan.ts";
import { takeTurn } from "../../src/turn/turn.ts";
import { SMALL } from "./job.ts";

const ferry = tool(
  "find_ferry",
  "Find ferries from a port.",
  { port: text("A city.") },
  { cars: integer("Cars on board.", 0), deck: oneOf("Seat class.", ["open", "cabin"]) },
);
const shell = tool("bash", "Run a command.", { command: text("") });

/** In a reply, «0.3 text» is a token with that probability. The rest is certain. */
function doubtingModel(author, info = {}) {
  const model = scriptedModel([], { ...SMALL, drafts: true, ...info });
  model.generate = async function* (request) {
    yield { type: "sent", request: {}, prompt: "" };
    const reply = author(request, model.requests.push(request) - 1);
    for (const [piece, odds, doubted] of reply.matchAll(/«(\S+) (.*?)»|./gs))
      yield { type: "text", text: doubted ?? piece, probability: odds === "none" ? undefined : Number(odds ?? 1) };
    yield { type: "finished", reason: "stop", usage: { promptTokens: 1, outputTokens: 1 } };
  };
  return model;
}

async function turnOf(content, replies, { info, ...request } = {}) {
  const model = doubtingModel((_, index) => replies[index], info);
  const turn = await takeTurn(model, { messages: [{ role: "user", content }], tools: [ferry], ...request });
  return { ...turn, args: turn.calls.map((call) => call.arguments), requests: model.requests };
}

const call = (args, name = "find_ferry") => `{"name": "${name}", "arguments": {${args}}}`;
const reply = (...calls) => `<tool_call>[${calls.join(", ")}]</tool_call>`;
const guessed = reply(call('"port": "«0.2 Oslo»"'));

describe("restraint", () => {
  test("asks for a required value that the model guessed", async () => {
    const { args, content } = await turnOf("Find me a ferry.", [guessed, " port."]);
    expect({ args, content }).toEqual({ args: [], content: "To call find_ferry, I need to know the port." });
  });

  test.each([
    ["the conversation has it", "A ferry from OSLO, please.", guessed],
    ["the model is sure of it", "A ferry from Norway's capital.", reply(call('"port": "«0.9 Oslo»"'))],
  ])("lets a value stand when %s", async (_, asked, written) => {
    expect((await turnOf(asked, [written])).args).toEqual([{ port: "Oslo" }]);
  });

  test("breaks off a call that the model began with hesitation, to a tool that has nothing to do with it", async () => {
    const { calls, ok } = await turnOf("Thanks!", [reply(call('"port": "Oslo"')).replace("<", "«0.4 <»"), "."]);
    expect({ calls, ok }).toEqual({ calls: [], ok: true });
  });

  test("takes back an address that nobody gave, however sure the model was", async () => {
    const mail = tool("send_ticket", "Send a ticket.", { to: text("An address.") });
    const sent = reply(call('"to": "jo@example.org"', "send_ticket"));
    const turns = ["Send my friend the ticket.", "Send jo@example.org the ticket."].map((content) =>
      turnOf(content, [sent, " address."], { tools: [mail] }),
    );
    expect((await Promise.all(turns)).map(({ args }) => args)).toEqual([[], [{ to: "jo@example.org" }]]);
  });

  test("does not let a refused number be bent to its limit", async () => {
    const tools = [tool("find_ferry", "Find ferries.", { cars: { type: "integer", maximum: 4 } })];
    const [asked, bent] = [30, 4].map((cars) => reply(call(`"cars": ${cars}`)));
    const { args, content } = await turnOf("A ferry for 30 cars.", [asked, bent, "."], { tools });
    expect({ args, content }).toEqual({
      args: [],
      content: "I did not call find_ferry: its limit for cars is 4, not 30.",
    });
    expect((await turnOf("A ferry for as many cars as fit.", [bent], { tools })).args).toEqual([{ cars: 4 }]);
  });

  test("takes back a list that runs away", async () => {
    const endless = reply(call('"port": "Kiel"'), ...Array.from({ length: 30 }, (_, n) => call(`"port": "P${n}"`)));
    expect((await turnOf("Ferries from Kiel?", [endless, "</tool_call>"])).args).toEqual([{ port: "Kiel" }]);
  });

  test.each([
    ["counts upwards", (_, n) => n],
    ["repeats itself", () => "Kiel"],
  ])("breaks off a value that %s without end", async (_, item) => {
    const endless = reply(call(`"port": "${Array.from({ length: 400 }, item)}"`));
    const { content, usage } = await turnOf("Ferries?", [endless, " port."]);
    expect(content).toBe("To call find_ferry, I need to know the port.");
    expect(usage.outputTokens).toBeLessThan(endless.length / 2);
  });

  test("has the list closed before a later call that is made up", async () => {
    const written = reply(call('"port": "Kiel"'), call('"port": "«0.2 Oslo»"'));
    expect((await turnOf("Ferries from Kiel?", [written, "</tool_call>"])).args).toEqual([{ port: "Kiel" }]);
  });

  test.each([
    ["a command, which the model composes", { tools: [shell] }, reply(call('"command": "«0.1 ls»"', "bash"))],
    ["a capable model", { info: { parameters: 27e9 } }, guessed],
    ["a required call", { toolChoice: "required" }, guessed.replace("<tool_call>", "")],
    ["a sampled reply", { sampling: { temperature: 0.7 } }, guessed],
  ])("leaves alone %s", async (_, request, written) => {
    expect((await turnOf("Have a look.", [written], request)).calls).toHaveLength(1);
  });

  test("is calibrated between the calls that were right and those that were not", async () => {
    const odds = ({ messages }) => (/Oslo|Cork|Lima/.test(messages.at(-1).content) ? 0.9 : 0.7);
    const model = doubtingModel((request) => `«${odds(request)} <»tool_call>[`);
    expect(await calibrateHesitation(model, profileFor(model.info), new AbortController().signal)).toBe(0.8);
  });
});

describe("no-extras", () => {
  test("takes the model back to a key that it misspelt", async () => {
    const { args } = await turnOf("Kiel, 2 cars.", [reply(call('"port": "Kiel", "car_count": 2')), " 2}}]"]);
    expect(args).toEqual([{ port: "Kiel", cars: 2 }]);
  });

  test("leaves the list open when the model had meant to go on", async () => {
    const first = `<tool_call>[${call('"port": "Kiel", "«0.3 cars»": 4')}`;
    const { args, requests } = await turnOf("Ferries from Kiel and Oslo.", [first, `}, ${call('"port": "Oslo"')}]`]);
    expect(requests[1].prefill).toMatch(/"Kiel"}$/);
    expect(args).toEqual([{ port: "Kiel" }, { port: "Oslo" }]);
  });

  test("counts as a guess what was written under a grammar", async () => {
    const written = reply(call('"port": "Kiel", "«none deck»": "«none cabin»"'));
    expect((await turnOf("Ferry from Kiel.", [written, "]"])).args).toEqual([{ port: "Kiel" }]);
  });

  test("leads the model past an optional argument that nobody asked for", async () => {
    const written = reply(call('"port": "Kiel", "deck": "«0.4 cabin»", "cars": 2'));
    const { args, requests } = await turnOf("Ferry from Kiel, two cars.", [written, " 2}}]"]);
    expect(requests[1].prefill).toMatch(/"port": "Kiel", "cars":$/);
    expect(requests[1].messages).toEqual(requests[0].messages);
    expect(args).toEqual([{ port: "Kiel", cars: 2 }]);
  });

  test("spends no time on a default", async () => {
    const { requests } = await turnOf("Ferry from Kiel.", [reply(call('"port": "Kiel", "cars": «0.2 0»'))]);
    expect(requests).toHaveLength(1);
  });
});

test("a model that drafts is held to the schema only after it has strayed, under the same prompt", async () => {
  const replies = ["berth", "cabin"].map((deck) => reply(call(`"port": "Kiel", "deck": "${deck}"`)));
  const { args, requests } = await turnOf("A berth on the Kiel ferry.", replies);
  expect(requests.map(({ constraint }) => constraint?.after)).toEqual([undefined, "<tool_call>"]);
  expect(requests[1].messages).toEqual(requests[0].messages);
  expect(args).toEqual([{ port: "Kiel", deck: "cabin" }]);
});

describe("few-tools", () => {
  const crowd = [...Array.from({ length: 99 }, (_, n) => tool(`tool_x${n}`, "Does a thing.", {})), ferry];
  const shown = (...messages) => fewTools(crowd, messages).map(({ name }) => name);

  test("shows the tools that fit the request, and those already called", () => {
    const earlier = { role: "assistant", content: "", calls: [{ id: "1", name: "tool_x7", arguments: {} }] };
    expect(shown(earlier, { role: "user", content: "Any ferry today?" })).toEqual(["tool_x7", "find_ferry"]);
  });

  test("shows all when no word fits", () => {
    expect(shown({ role: "user", content: "Gibt es Fähren?" })).toHaveLength(100);
  });
});

test("an outline hides no part of a contract", () => {
  const stops = list("Where to call.", {
    type: "object",
    properties: { code: { type: "string", pattern: "^[A-Z]+$" } },
  });
  expect(outline(tool("plan", "Plan a\nroute.", { stops }, { fast: flag("Skip stops.", false) }))).toBe(
    [
      "plan: Plan a route.",
      "- stops (array of object): Where to call.",
      '  - code (optional, string, {"pattern":"^[A-Z]+$"})',
      "- fast (optional, boolean, default false): Skip stops.",
    ].join("\n"),
  );
});

test.each([
  ["smollm2:1.7b", "prompted"],
  ["qwen3:1.7b", "native"],
])("with a tool template, %s is called in %s mode", (name, mode) => {
  expect(profileFor({ ...SMALL, name, nativeTools: true }).mode).toBe(mode);
});
