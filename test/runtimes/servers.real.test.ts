import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { ModelSettings } from "../../src/protocol/model.ts";
import { openRuntime } from "../../src/runtimes/open.ts";
import { takeTurn } from "../../src/turn/turn.ts";
import { realTemplates } from "../support/real-templates.ts";
import { PLAIN_TEMPLATE, writeScriptedGguf } from "../support/scripted-gguf.ts";
import { OLLAMA_PLAIN_TEMPLATE, startLlamaServer, startOllama } from "../support/servers.ts";
import { conformance } from "./conformance.ts";
import { ask, lookupStock, reply } from "./replies.ts";

conformance("ollama", async (gguf, cleanUp) => {
  const ollama = cleanUp.use(await startOllama());
  await ollama.create("scripted", gguf);
  return { url: `${ollama.url}/v1` };
});

conformance("llama-server", async (gguf, cleanUp) => ({
  url: cleanUp.use(await startLlamaServer(gguf, ["--threads", "1"])).url,
}));

conformance("openai", async (gguf, cleanUp) => ({
  url: cleanUp.use(await startLlamaServer(gguf, ["--threads", "1"])).url,
  runtime: "openai",
}));

describe("with a real family's template", () => {
  const call = [
    "<tool_call>",
    "\n<function=lookup_stock>\n<parameter=sku>\nA-104\n</parameter>\n</function>\n",
    "</tool_call>",
  ];
  const templates = realTemplates();

  async function scripted(cleanUp: AsyncDisposableStack, template?: string) {
    const folder = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "callwright-")));
    const replies = [{ say: ["Look.\n</think>\n\n", ...call] }];
    return writeScriptedGguf(join(folder.path, "family.gguf"), { template, replies, contextSize: 8192 });
  }

  async function expectCall(settings: ModelSettings) {
    await using model = await openRuntime(settings);
    expect(model.info).toMatchObject({ raw: true, nativeTools: true });
    const turn = await takeTurn(model, { messages: ask("How many?").messages, tools: [lookupStock] });
    expect(turn).toMatchObject({ content: "", calls: [{ name: "lookup_stock", arguments: { sku: "A-104" } }] });
    expect(turn.reasoning.trim()).toBe("Look.");
  }

  test("Ollama renders Qwen 3.5, and owns up to a template without tools", async () => {
    await using cleanUp = new AsyncDisposableStack();
    const gguf = await scripted(cleanUp, templates.get("Qwen3.5-4B"));
    const { url, create } = cleanUp.use(await startOllama());
    await create("qwen", gguf, { renderer: "qwen3.5", parser: "qwen3.5" });
    await create("plain", await scripted(cleanUp, PLAIN_TEMPLATE), { template: OLLAMA_PLAIN_TEMPLATE });
    await expect(openRuntime({ url })).rejects.toThrow(/Name one with --model: .*qwen:latest/);
    await expect(openRuntime({ url, model: "absent" })).rejects.toMatchObject({ code: "MODEL_NOT_FOUND" });
    await expectCall({ url, model: "qwen" });
    const plain = cleanUp.use(await openRuntime({ url, model: "plain" }));
    expect(plain.info).toMatchObject({ raw: true, nativeTools: false });
  });

  test("Ollama parses Gemma 4, whose delimiters are control tokens", async () => {
    await using cleanUp = new AsyncDisposableStack();
    const directory = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "callwright-")));
    const say = ["<|tool_call>", 'call:lookup_stock{sku:<|"|>A-104', '<|"|>', "}", "<tool_call|>"];
    const script = { template: templates.get("google-gemma-4-31B-it"), replies: [{ say }], contextSize: 8192 };
    const { url, create } = cleanUp.use(await startOllama());
    const gguf = await writeScriptedGguf(join(directory.path, "gemma.gguf"), script);
    await create("gemma", gguf, { renderer: "gemma4", parser: "gemma4" });
    const model = cleanUp.use(await openRuntime({ url }));
    expect(model.info).toMatchObject({ raw: false, nativeTools: true });
    const turn = await takeTurn(model, { messages: ask("How many?").messages, tools: [lookupStock] });
    expect(turn.calls).toMatchObject([{ name: "lookup_stock", arguments: { sku: "A-104" }, repairs: [] }]);
    const truncated = await takeTurn(model, { ...ask("How many?"), tools: [lookupStock], maxTokens: 2 });
    expect(truncated.calls).toEqual([]);
  });

  test("llama-server runs Qwen 3.5 raw", async () => {
    await using cleanUp = new AsyncDisposableStack();
    const gguf = await scripted(cleanUp, templates.get("Qwen3.5-4B"));
    await expectCall({ url: cleanUp.use(await startLlamaServer(gguf, ["--threads", "1"])).url });
  });

  test("llama-server itself runs a template that the Jinja library cannot", async () => {
    await using cleanUp = new AsyncDisposableStack();
    const gguf = await scripted(cleanUp, `{% set sizes = {0: 1} %}${PLAIN_TEMPLATE}`);
    const { url } = cleanUp.use(await startLlamaServer(gguf, ["--threads", "1"]));
    const model = cleanUp.use(await openRuntime({ url }));
    expect(model.info).toMatchObject({ runtime: "llama-server", raw: false, nativeTools: false });
    expect((await reply(model, ask("Hi"))).text).toContain("Look.");
  });
});
