import { mkdtempDisposableSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ChatTemplate } from "../../src/prompt/template.ts";
import { openRuntime } from "../../src/runtimes/open.ts";
import { takeTurn } from "../../src/turn/turn.ts";
import { realTemplates } from "../support/real-templates.ts";
import { serveRoutes } from "./mock-server.ts";
import { ask, reply } from "./replies.ts";

const templates = realTemplates();
const toNdjson = (frames) => frames.map((frame) => `${JSON.stringify(frame)}\n`).join("");
const [NORMAL, CONTROL, USER_DEFINED] = [1, 3, 4];

const CHATML = ["<|im_start|>", "<|im_end|>"];
const GEMMA = {
  template: "google-gemma-4-31B-it",
  controlTokens: ["<|turn>", "<turn|>", "<|channel>", "<channel|>", "<|tool_call>", "<tool_call|>", '<|"|>'],
};
const MINISTRAL = {
  template: "mistralai-Ministral-3-14B-Reasoning-2512",
  controlTokens: ["[INST]", "[/INST]", "[TOOL_CALLS]", "[ARGS]"],
};
const QWEN = { template: "Qwen3.5-4B", controlTokens: CHATML, userTokens: ["<think>", "</think>", "<tool_call>"] };
const HARMONY = {
  template: "openai-gpt-oss-120b",
  controlTokens: ["<|start|>", "<|end|>", "<|channel|>", "<|message|>"],
};
const LLAMA = {
  template: "meta-llama-Llama-3.2-3B-Instruct",
  controlTokens: ["<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"],
};
const PLAIN = { template: "google-gemma-2-2b-it", controlTokens: ["<start_of_turn>"], capabilities: [] };

function toMessage({ tool_calls, tool_name, tool_call_id, ...message }) {
  const calls = tool_calls?.map(({ id, function: call }) => ({ id, ...call }));
  return { ...message, calls, name: tool_name, callId: tool_call_id };
}

/**
 * Ollama, as in its server/routes.go. `/api/chat` gives the model's parser every token, and returns `chatMessage`.
 * A raw `/api/generate` returns `tokens`: all of them up to version 0.24, and without control tokens from 0.30.
 */
function serveOllama({ template, controlTokens, userTokens = [], capabilities = ["tools"], ...behaviour }) {
  const { dropsControlTokens = true, listsVocabulary = true, tokens = [], chatMessage, lastFrame } = behaviour;
  const chatTemplate = new ChatTemplate(templates.get(template), { bos: "", eos: "" });
  const vocabulary = {
    "tokenizer.ggml.tokens": ["a", ...controlTokens, ...userTokens],
    "tokenizer.ggml.token_type": [NORMAL, ...controlTokens.map(() => CONTROL), ...userTokens.map(() => USER_DEFINED)],
  };
  return serveRoutes({
    "/api/version": { version: "0.0.0" },
    "/api/tags": { models: [{ name: "model:latest", digest: "0123" }] },
    "/api/show": ({ verbose }) => ({ capabilities, model_info: verbose && listsVocabulary ? vocabulary : {} }),
    "/api/chat": ({ messages, tools = [], _debug_render_only }) => {
      if (!_debug_render_only) return toNdjson([{ message: chatMessage }, { done: true, ...lastFrame }]);
      const conversation = { messages: messages.map(toMessage), tools: tools.map((tool) => tool.function) };
      return { _debug_info: { rendered_template: chatTemplate.render(conversation) } };
    },
    "/api/generate": ({ logprobs }) => {
      const frames = tokens
        .filter((token) => !(dropsControlTokens && controlTokens.includes(token)))
        .map((token) => ({ response: token, logprobs: logprobs && [{ token, logprob: Math.log(0.25) }] }));
      return toNdjson([...frames, { done: true }]);
    },
  });
}

const writeFile = {
  name: "write_file",
  description: "Writes a file.",
  parameters: { type: "object", properties: { content: { type: "string" } }, required: ["content"] },
};
const toolCalls = (content) => [{ function: { name: "write_file", arguments: { content } } }];

async function generateTurn(options) {
  await using model = await openRuntime({ url: (await serveOllama(options)).url });
  return await takeTurn(model, { messages: ask("Write it.").messages, tools: [writeFile] });
}

describe.each([true, false])("when dropsControlTokens is %s", (dropsControlTokens) => {
  test.each(['"hello"', "'a'", '"use strict";\nrun();\n', "{name: 1, path: 2}", " a,b:c} "])(
    "Gemma 4 writes %j unchanged, and its reasoning stays apart",
    async (content) => {
      const call = ["<|tool_call>", "call:write_file{content:", '<|"|>', content, '<|"|>', "}", "<tool_call|>"];
      const tokens = ["<|channel>", "thought\nPlan.", "<channel|>", ...call];
      const chatMessage = { thinking: "Plan.", tool_calls: toolCalls(content) };
      const turn = await generateTurn({ ...GEMMA, dropsControlTokens, tokens, chatMessage });
      expect(turn).toMatchObject({ content: "", reasoning: "Plan.", calls: [{ arguments: { content } }] });
    },
  );

  test("a Ministral call after prose is a call", async () => {
    const tokens = ["Writing it.", "[TOOL_CALLS]", "write_file", "[ARGS]", '{"content": "a"}'];
    const chatMessage = { content: "Writing it.", tool_calls: toolCalls("a") };
    const turn = await generateTurn({ ...MINISTRAL, dropsControlTokens, tokens, chatMessage });
    expect(turn).toMatchObject({ content: "Writing it.", calls: [{ arguments: { content: "a" } }] });
  });

  test("Qwen 3.5 is parsed from raw text", async () => {
    const call = '\n<function=write_file>\n<parameter=content>\n"a"\n</parameter>\n</function>\n</tool_call>';
    const turn = await generateTurn({ ...QWEN, dropsControlTokens, tokens: ["</think>", "<tool_call>", call] });
    expect(turn.calls).toMatchObject([{ format: "qwen-xml", arguments: { content: '"a"' } }]);
  });
});

test.each([
  ["Harmony, whose calls reuse the turn's tokens", HARMONY, false],
  ["Llama 3, whose calls are plain JSON", LLAMA, true],
  ["Qwen with a control token for calls", { ...QWEN, controlTokens: [...CHATML, "<tool_call>"] }, false],
  ["Qwen with a control token for reasoning", { ...QWEN, controlTokens: [...CHATML, "</think>"] }, false],
  ["Gemma 4 with user-defined delimiters", { ...GEMMA, controlTokens: ["<|turn>", "<turn|>"] }, true],
  ["Gemma 4 without a vocabulary", { ...GEMMA, listsVocabulary: false }, false],
  ["Ministral without a vocabulary", { ...MINISTRAL, listsVocabulary: false }, false],
  ["Llama 3 without a vocabulary", { ...LLAMA, listsVocabulary: false }, true],
  ["a model without tools", PLAIN, true],
  ["a reasoning model without a vocabulary", { ...PLAIN, capabilities: ["thinking"], listsVocabulary: false }, false],
])("chooses raw mode without generating: %s", async (_, family, raw) => {
  const { url, requests } = await serveOllama(family);
  await using model = await openRuntime({ url });
  expect(model.info).toMatchObject({ raw, nativeTools: family.template !== PLAIN.template });
  expect(requests.filter(({ body }) => body?.options && !body._debug_render_only)).toEqual([]);
});

test("a call that Ollama's parser completed at the token limit is rejected", async () => {
  const lastFrame = { done_reason: "length", message: { tool_calls: toolCalls("The first half") } };
  const turn = await generateTurn({ ...GEMMA, lastFrame });
  expect(turn).toMatchObject({ ok: false, calls: [], problems: [{ code: "TRUNCATED" }] });
});

test.each([
  "expected 'call:' prefix",
  "expected '{' in tool call",
  `invalid arguments in call to tool "write_file": unexpected end of JSON input`,
  "tool 'write' not found",
  "incomplete GLM tool call: EOF",
  "invalid DeepSeek V4.1 tool invocation",
  `llama-server returned invalid tool call arguments for "write_file": unexpected end of JSON input`,
])("the parser error %j is the model's failure, not the server's", async (error) => {
  const turn = await generateTurn({ ...GEMMA, lastFrame: { error } });
  expect(turn).toMatchObject({ ok: false, problems: [{ code: "MALFORMED", message: expect.stringContaining(error) }] });
});

test("the vocabulary is fetched once for each digest, and again if the cache is damaged", async () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), "callwright-"));
  const { url, requests } = await serveOllama(GEMMA);
  async function openAndCountFetches() {
    await using model = await openRuntime({ url }, { cacheFolder: directory.path });
    expect(model.info.raw).toBe(false);
    return requests.filter(({ body }) => body?.verbose).length;
  }
  expect([await openAndCountFetches(), await openAndCountFetches()]).toEqual([1, 1]);
  const cacheDirectory = join(directory.path, "control-tokens");
  writeFileSync(join(cacheDirectory, readdirSync(cacheDirectory)[0]), '{"tok');
  expect(await openAndCountFetches()).toBe(2);
});

test("any control token of the vocabulary is escaped in the prompt, and copied text keeps its probability", async () => {
  const tokens = ["<", "\u2060", "filename>"];
  const { url } = await serveOllama({ ...PLAIN, controlTokens: ["<filename>"], tokens });
  await using model = await openRuntime({ url });
  const { sent, text, events } = await reply(model, ask("Copy <filename>", { probabilities: true }));
  expect(sent.prompt).toContain(tokens.join(""));
  expect(text).toBe("<filename>");
  expect(events.filter(({ type }) => type === "text").map(({ probability }) => probability)).toEqual([0.25, 0.25]);
});
