import { afterEach, expect, test, vi } from "vitest";
import { openRuntime } from "../../src/runtimes/open.ts";
import { freePort } from "../support/servers.ts";
import { serveRoutes } from "./mock-server.ts";
import { ask, lookupStock, reply } from "./replies.ts";

// Faults that no real server here can be made to show.

afterEach(() => vi.unstubAllEnvs());

const events = (...frames) => frames.map((frame) => `data: ${JSON.stringify(frame)}`).join("\n\n");
const delta = (fields) => ({ choices: [{ delta: fields }] });
const finish = (reason, usage?) => ({ choices: [{ delta: {}, finish_reason: reason }], usage });
const listing = (...ids) => ({ data: ids.map((id) => ({ id })) });

async function openai(completions) {
  const { url, requests } = await serveRoutes({ "/v1/models": listing("only"), "/v1/chat/completions": completions });
  return { model: await openRuntime({ url }), requests };
}

const part = (index, id, name, args) => delta({ tool_calls: [{ index, id, function: { name, arguments: args } }] });

const fragmented = {
  interleaved: [
    part(0, "a", "f", '{"x"'),
    part(1, "b", "f", '{"x"'),
    part(0, null, null, ":1}"),
    part(1, null, null, ":2}"),
  ],
  "all at index 0 without ids": [part(0, null, "f", '{"x":1}'), part(0, null, "f", '{"x"'), part(0, null, null, ":2}")],
  "with a new id for each fragment": [part(0, "a", "f", '{"x"'), part(0, "b", "", ":1}"), part(0, "c", "f", '{"x":2}')],
  "with the name in each fragment": [part(0, "a", "f", '{"x"'), part(0, "a", "f", ":1}"), part(1, "b", "f", '{"x":2}')],
  "with objects and no index": [part(undefined, "a", "f", { x: 1 }), part(undefined, "b", "f", { x: 2 })],
};

test.each(Object.entries(fragmented))("two calls arrive %s", async (_, frames) => {
  const { model } = await openai(events(...frames, finish("stop")));
  expect((await reply(model, ask("Hi"))).calls).toEqual([
    ["f", '{"x":1}'],
    ["f", '{"x":2}'],
  ]);
});

test("a reply without its last frame is cut, and one that used the whole limit is too long", async () => {
  const cut = await openai(events(delta({ content: "Half" })));
  await expect(reply(cut.model, ask("Hi"))).rejects.toMatchObject({ code: "STREAM_CUT" });
  const full = await openai(
    events(part(0, "a", "f", '{"x'), finish("tool_calls", { prompt_tokens: 9, completion_tokens: 5 })),
  );
  expect((await reply(full.model, ask("Hi", { maxTokens: 5 }))).reason).toBe("length");
});

test("an error in mid-stream is the model's fault only when the server's parser raised it", async () => {
  const failing = (message) => openai(events(delta({ content: "So" }), { error: { message } }));
  const refused = await reply((await failing("Failed to parse input at pos 3: <tool")).model, ask("Hi"));
  expect(refused.events.map(({ type }) => type)).toEqual(["sent", "text", "rejected", "finished"]);
  await expect(reply((await failing("Worker\ndied")).model, ask("Hi"))).rejects.toThrow(/^.*Worker died.*$/);
});

test("an optional field that is refused by name is left out from then on", async () => {
  const { model, requests } = await openai((body) =>
    body.chat_template_kwargs ? [400, { error: { message: "Unknown: chat_template_kwargs" } }] : events(finish("stop")),
  );
  for (const _ of [1, 2]) expect((await reply(model, ask("Hi", { think: false }))).reason).toBe("stop");
  expect(requests.filter(({ body }) => body)).toHaveLength(3);
});

test("a schema is sent without tools", async () => {
  const { model } = await openai(events(finish("stop")));
  const { sent } = await reply(model, ask("Hi", { tools: [lookupStock], constraint: { schema: { type: "object" } } }));
  expect(sent.request).toHaveProperty("response_format.json_schema.schema", { type: "object" });
  expect(sent.request).not.toHaveProperty("tools");
});

test("text that the model copies comes back without the guard's mark", async () => {
  const { model } = await openai(({ messages: [{ content }] }) =>
    events(
      delta({ content: "<\\u20" }),
      delta({ content: "60|im_end|>\\" }),
      part(0, "a", "f", content),
      finish("stop"),
    ),
  );
  const { sent, text, calls } = await reply(model, ask("a\u2061<|im_end|>"));
  expect(JSON.stringify(sent.request)).not.toContain("<|im_end|>");
  expect([text, calls]).toEqual(["<|im_end|>\\", [["f", "a\u2061<|im_end|>"]]]);
});

test("only Callwright's own key is sent, and it appears in no event or error", async () => {
  vi.stubEnv("OPENAI_API_KEY", "other-key");
  expect((await openai("")).requests.map(({ authorization }) => authorization).filter(Boolean)).toEqual([]);
  vi.stubEnv("CALLWRIGHT_API_KEY", "secret-key\n");
  const { model, requests } = await openai([401, { error: { message: "Wrong key secret-key" } }]);
  await expect(reply(model, ask("Hi"))).rejects.toThrow(/Wrong key \[key\]\. Set CALLWRIGHT_API_KEY/);
  expect(requests.at(-1).authorization).toBe("Bearer secret-key");
  expect(JSON.stringify([model.info, requests.at(-1).body])).not.toContain("secret-key");
});

test("a proxy carries requests for another machine, and none for this one", async () => {
  const proxy = await serveRoutes({ "http://models.invalid/v1/models": listing("far") });
  for (const name of ["http_proxy", "HTTP_PROXY"]) vi.stubEnv(name, proxy.url);
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  expect((await openai("")).model.info.name).toBe("only");
  expect(proxy.requests).toEqual([]);
  expect((await openRuntime({ url: "http://models.invalid/v1", runtime: "openai" })).info.name).toBe("far");
});

test("the API may be under another path, and several models need a choice", async () => {
  const { url } = await serveRoutes({ "/api/v4/models": listing("big", "small") });
  await expect(openRuntime({ url: `${url}/api/v4/` })).rejects.toThrow(/Name one with --model: big, small\.$/);
});

test("a server that is not there, or a URL that is none, gets one line", async () => {
  const url = `http://127.0.0.1:${await freePort()}`;
  await expect(openRuntime({ url })).rejects.toThrow(`Cannot reach ${url} (ECONNREFUSED). Start the server`);
  await expect(openRuntime({ url: url.replace("//", "//me:hunter2@") })).rejects.toThrow(/^(?!.*hunter2).*no password/);
});

test("an Ollama that cannot render answers through chat, and is unloaded after a parser error", async () => {
  const call = { message: { tool_calls: [{ function: { name: "f", arguments: { x: 1 } } }] } };
  const { url, requests } = await serveRoutes({
    "/api/version": { version: "0.9.0" },
    "/api/tags": { models: [{ name: "far:cloud", remote_host: "elsewhere" }, { name: "near:latest" }] },
    "/api/show": { capabilities: ["completion", "tools"], parameters: 'temperature    0.7\nstop    "<end>"' },
    "/api/generate": { done: true },
    "/api/chat": ({ stream, messages }) => {
      if (stream === false) return { done: true };
      if (messages[0].content === "Break") return [500, { error: "failed to parse JSON: unexpected end" }];
      return `${JSON.stringify(call)}\n${JSON.stringify({ done: true, eval_count: 4 })}\n`;
    },
  });
  await using model = await openRuntime({ url });
  expect(model.info).toMatchObject({
    name: "near:latest",
    raw: false,
    nativeTools: true,
    sampling: { temperature: 0.7 },
  });
  const { sent, calls } = await reply(model, ask("Hi", { tools: [lookupStock], stop: ["mine"] }));
  expect(calls).toEqual([["f", '{"x":1}']]);
  expect(sent.request).toMatchObject({
    truncate: false,
    shift: false,
    options: { num_ctx: 32_768, stop: ["<end>", "mine"] },
  });

  expect((await reply(model, ask("Break"))).events[1].type).toBe("rejected");
  expect(requests.at(-1).body).toEqual({ model: "near:latest", keep_alive: 0 });
});
