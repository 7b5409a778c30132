import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { AID_NAMES, HARMLESS_AIDS } from "../../src/aids/names.ts";
import { diagnose } from "../../src/doctor/diagnose.ts";
import { suspectsFor } from "../../src/doctor/suspects.ts";
import { parse } from "../../src/parse/index.ts";
import { profileKey } from "../../src/session/open-model.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { newUser } from "../support/cli.ts";
import { freePort } from "../support/servers.ts";
import { clinic, nodeOf, SOUND } from "./scripts.ts";

function soundReply(messages) {
  const text = JSON.stringify(messages);
  return [SOUND.findLast(({ when }) => when && text.includes(when))?.say ?? SOUND[0]].flat().join("");
}

describe("the stored profile", () => {
  async function profileOf(author) {
    const { home, store } = clinic();
    const model = scriptedModel((request) => author(request, soundReply(request.messages)));
    const { verdict } = await diagnose(model, { home, store });
    expect(verdict).toBeNull();
    return store.modelProfiles.get(profileKey(model.info));
  }

  test("leaves a capable model free", async () => {
    const profile = await profileOf((_, sound) => sound);
    expect(profile).toEqual({
      mode: "native",
      constraints: "retry",
      thinkingBudget: 2048,
      hesitation: 0.5,
      aids: HARMLESS_AIDS,
    });
  });

  test("gives every aid to a model that calls when it should not", async () => {
    const eager = (_, sound) => (sound === SOUND[0] ? soundReply("Oslo") : sound);
    expect((await profileOf(eager)).aids).toEqual(AID_NAMES);
  });

  test("drops constraints that spoil calls", async () => {
    expect((await profileOf(({ constraint }, sound) => (constraint ? "{}" : sound))).constraints).toBe("never");
  });

  test("shortens the reasoning of a model that overthinks", async () => {
    const musing = `<think>${Array.from({ length: 300 }, (_, step) => `Step ${step}.`).join(" ")}</think>`;
    expect((await profileOf(({ think }, sound) => (think === false ? sound : musing + sound))).thinkingBudget).toBe(
      512,
    );
  });
});

/** An OpenAI-compatible server with a sound model behind it. `plant` changes the answer to a request. */
async function compatibleServer(plant = () => ({})) {
  const server = createServer(async (request, response) => {
    if (request.url === "/v1/models") return response.end(JSON.stringify({ data: [{ id: "served" }] }));
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    const body = await json(request);
    const text = soundReply(body.messages);
    const { calls } = parse(text, { tools: (body.tools ?? []).map((tool) => tool.function) });
    const promptTokens = JSON.stringify([body.messages, body.tools]).length >> 1;
    const answer = { text: calls.length ? "" : text, calls, promptTokens, ...plant(body) };
    if (answer.error) return response.writeHead(400).end(JSON.stringify({ error: { message: answer.error } }));
    const message = {
      content: answer.text,
      tool_calls: answer.calls.map(({ name, arguments: args }, index) => ({
        index,
        function: { name, arguments: JSON.stringify(args) },
      })),
    };
    const usage = { prompt_tokens: answer.promptTokens, completion_tokens: 30 };
    response.end(
      JSON.stringify({ choices: [{ [body.stream ? "delta" : "message"]: message, finish_reason: "stop" }], usage }),
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

describe("on a server that shows neither prompt nor raw text", () => {
  const diagnosed = async (plant) => clinic().diagnose({ url: await compatibleServer(plant) });

  test("a sound one gets no verdict, even if it refuses a named choice", async () => {
    const diagnosis = await diagnosed(({ tool_choice }) => tool_choice?.type && { error: "Invalid tool_choice type" });
    expect(diagnosis.verdict).toBeNull();
    expect(nodeOf(diagnosis, "context").state).toBe("unknown");
  });

  test("vLLM's missing flags are named, and worked around", async () => {
    const error = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set';
    const { verdict, profile } = await diagnosed(({ tools }) => tools && { error });
    expect(verdict).toMatchObject({
      layer: "parser",
      routes: ["bare"],
      fix: expect.stringContaining("--tool-call-parser"),
    });
    expect(profile.mode).toBe("prompted");
  });

  test("a prompt that is cut unseen is found, and no workaround is claimed", async () => {
    const { verdict } = await diagnosed(({ messages }) => messages[0].content.length > 5000 && { promptTokens: 2048 });
    expect(verdict).toMatchObject({ layer: "context", fix: expect.not.stringContaining("works around") });
  });

  test.each([
    [
      "template",
      ({ messages }) => JSON.stringify(messages).length < 200 && { text: "Sure.", calls: [], promptTokens: 20 },
    ],
    ["parser", ({ tools }) => tools && { text: "", calls: [] }],
    ["streaming", ({ tools, stream }) => tools && stream && { text: "", calls: [] }],
  ])("a fault of the %s is found", async (layer, plant) => {
    expect((await diagnosed(plant)).verdict).toMatchObject({ layer, routes: ["bare"] });
  });
});

test("suspects come with the setting to check", () => {
  const info = { name: "Big-70B-IQ2_XS", runtime: "llama-server", sampling: {} };
  expect(suspectsFor(info)).toEqual([
    { what: "Weights quantised to IQ2_XS", setting: expect.stringContaining("Q4") },
    { what: expect.stringContaining("KV cache"), setting: expect.stringContaining("--cache-type-k") },
  ]);
  expect(suspectsFor({ ...info, name: "Big-70B-Q4_K_M", runtime: "embedded" })).toEqual([]);
});

test("the command exits 0 when sound, and 1 with a verdict", async () => {
  const user = newUser();
  const sound = await user.callwright("doctor", "--url", await compatibleServer());
  expect([sound.code, sound.stdout.trim().split("\n").at(-1)]).toEqual([0, "No fault found: this set-up works."]);

  const absent = await user.callwright("doctor", "--json", "--url", `http://127.0.0.1:${await freePort()}`);
  expect([absent.code, JSON.parse(absent.stdout).verdict.layer]).toEqual([1, "server"]);
});
