import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Anthropic from "@anthropic-ai/sdk";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { openRuntime } from "../../src/runtimes/open.ts";
import { HELLO, inProcess, STOCK, WITH_STOCK } from "./harness.ts";

const CHAT = "/v1/chat/completions";

/** A gateway over a server with two models, each of which answers with its name unless `refuse` gives a reason. */
async function overServer(refuse = (_body) => "") {
  const bodies = [];
  const server = createServer(async (request, response) => {
    const answer = (status, value) => response.writeHead(status).end(JSON.stringify(value));
    if (request.url === "/v1/models")
      return answer(200, { data: [{ id: "large:latest" }, { id: "small", max_model_len: 8192 }] });
    if (request.method !== "POST") return answer(404, {});
    const body = await json(request);
    bodies.push(body);
    if (request.url === "/v1/embeddings") {
      const data = body.input.map((text, index) => ({ index, embedding: [text.length, 0.5] })).reverse();
      return answer(200, { data, usage: { prompt_tokens: 3 } });
    }
    if (refuse(body)) return answer(400, { error: { message: refuse(body) } });
    return answer(200, { choices: [{ message: { content: body.model }, finish_reason: "stop" }] });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const gateway = inProcess({
    model: await openRuntime({ url: `http://127.0.0.1:${server.address().port}`, model: "small" }),
  });
  const { fetch } = gateway;
  const settings = { apiKey: "none", fetch };
  const clients = { openai: new OpenAI(settings), anthropic: new Anthropic(settings), ollama: new Ollama({ fetch }) };
  return { ...gateway, ...clients, bodies, stop };
}

test.each([
  ["small", "small"],
  ["large:latest", "large:latest"],
  ["large", "large:latest"],
  ["claude-sonnet-5", "small"],
])("a client that names %s gets %s", async (model, answering) => {
  const { openai } = await overServer();
  const reply = await openai.chat.completions.create({ model, ...HELLO });
  expect([reply.model, reply.choices[0].message.content]).toEqual([answering, answering]);
});

test("each client lists the server's models, the served one first", async () => {
  const { openai, anthropic, ollama } = await overServer();
  const names = ["small", "large:latest"];
  expect((await openai.models.list()).data.map(({ id }) => id)).toEqual(names);
  expect((await anthropic.models.list()).data.map(({ id }) => id)).toEqual(names);
  expect((await ollama.list()).models.map(({ name }) => name)).toEqual(names);
  expect(await openai.models.retrieve("small")).toMatchObject({ context_length: 8192 });
  expect(await ollama.show({ model: "small" })).toMatchObject({
    capabilities: ["completion", "tools"],
    model_info: { "callwright.context_length": 8192 },
  });
  expect((await ollama.ps()).models).toMatchObject([{ name: "small", context_length: 8192 }]);
  expect(await ollama.version()).toEqual({ version: expect.stringMatching(/^\d+\.\d+\.\d+$/) });
});

test("embeddings pass through in order, and a size that the server ignores is refused", async () => {
  const { openai, ollama, bodies } = await overServer();
  const request = { model: "large", input: ["a", "bcd"] };
  const vectors = [
    [1, 0.5],
    [3, 0.5],
  ];
  expect((await openai.embeddings.create(request)).data.map(({ embedding }) => embedding)).toEqual(vectors);
  expect(await ollama.embed(request)).toMatchObject({ embeddings: vectors, prompt_eval_count: 3 });
  expect(bodies[0].model).toBe("large:latest");
  await expect(openai.embeddings.create({ ...request, dimensions: 1 })).rejects.toThrow("1 dimensions");
});

test("tokens are estimated, tools included, without asking the model", async () => {
  const { anthropic, bodies } = await overServer();
  const count = async (tools) => (await anthropic.messages.countTokens({ model: "x", ...HELLO, tools })).input_tokens;
  expect(await count([{ name: STOCK.name, input_schema: STOCK.parameters }])).toBeGreaterThan((await count([])) + 20);
  expect(bodies).toEqual([]);
});

test("an output limit that exceeds the context is no overflow", async () => {
  const reason = "This model's maximum context length is 8192 tokens (10 in the messages, 32000 in the completion).";
  const { post } = await overServer((body) => body.max_tokens && reason);
  expect((await post("/v1/messages", { ...HELLO, max_tokens: 32_000 })).status).toBe(200);
});

test("a schema that the server cannot compile is sent again, simpler", async () => {
  const parameters = { type: "object", properties: { count: { type: "integer", maximum: 99_999 } } };
  const { post, bodies } = await overServer((body) => JSON.stringify(body).includes('"maximum"') && "bad grammar");
  expect((await post(CHAT, { ...HELLO, tools: [{ function: { name: "x", parameters } }] })).status).toBe(200);
  expect(bodies[1].tools[0].function.parameters.properties.count.description).toBe("(maximum: 99999)");
});

test("a server's own refusal keeps its status and its reason", async () => {
  const response = await (await overServer(() => "temperature is too high")).post(CHAT, HELLO);
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining("temperature is too high")]);
});

test("a server that has gone gives 502", async () => {
  const { post, stop } = await overServer();
  stop();
  const response = await post(CHAT, WITH_STOCK);
  expect([response.status, (await response.json()).error.code]).toEqual([502, "server_unreachable"]);
});
