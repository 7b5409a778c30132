import { join } from "node:path";
import { expect, test } from "vitest";
import { openRuntime } from "../../src/runtimes/open.ts";
import { newUser } from "../support/cli.ts";
import { writeScriptedGguf } from "../support/scripted-gguf.ts";
import { startLlamaServer, startOllama } from "../support/servers.ts";
import { tagged } from "../support/tools.ts";
import { CLIENTS } from "./clients.ts";
import { HELLO, inProcess, STOCK } from "./harness.ts";

const LONG = { messages: [{ role: "user", content: "word ".repeat(1000) }] };

function scripted(reply) {
  return writeScriptedGguf(join(newUser().workspace, "tiny.gguf"), { replies: [reply], contextSize: 2048 });
}

test("over Ollama, a swallowed call arrives, overflow is an error, and other models answer to their names", async () => {
  await using server = await startOllama();
  // Ollama's own parser drops a call with a trailing comma.
  await server.create("caller", await scripted(tagged("lookup_stock", { sku: "A-104" }).replace("}}", ",}}")));
  await server.create("talker", await scripted("Hello there."));
  await using model = await openRuntime({ url: server.url, model: "caller" });
  expect(model.info.parameters).toBeGreaterThan(0);
  const gateway = inProcess({ model });
  const post = async (path, body) => (await gateway.post(path, { stream: false, ...body })).json();

  const { calls } = await CLIENTS.chat(gateway, { question: "?", tools: [STOCK], stream: true });
  expect(calls).toMatchObject([{ arguments: { sku: "A-104" } }]);
  expect(await post("/v1/chat/completions", LONG)).toMatchObject({ error: { code: "context_length_exceeded" } });
  expect(await post("/api/chat", { ...HELLO, model: "talker" })).toMatchObject({
    message: { content: "Hello there." },
  });
  expect((await post("/v1/embeddings", { input: ["a", "b"] })).data).toMatchObject([{ index: 0 }, { index: 1 }]);
});

test("over llama-server, tokens are counted exactly and embeddings pass through", async () => {
  await using server = await startLlamaServer(await scripted("Hello there."), ["--embeddings", "--pooling", "mean"]);
  await using model = await openRuntime({ url: server.url });
  expect(model.info.parameters).toBeGreaterThan(0);
  const gateway = inProcess({ model });
  const post = async (path, body) => (await gateway.post(path, body)).json();

  const { usage } = await post("/v1/messages", HELLO);
  expect(await post("/v1/messages/count_tokens", HELLO)).toEqual({ input_tokens: usage.input_tokens });
  const { embeddings } = await post("/api/embed", { input: ["a", "b"] });
  expect(embeddings.map((vector) => Math.hypot(...vector))).toEqual([expect.closeTo(1), expect.closeTo(1)]);
});
