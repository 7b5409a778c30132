import { describe, expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { calling, objectOf, tagged } from "../support/tools.ts";
import { eventsOf, HELLO, inProcess, STOCK, WITH_STOCK } from "./harness.ts";

const [CHAT, RESPONSES, MESSAGES, OLLAMA] = ["/v1/chat/completions", "/v1/responses", "/v1/messages", "/api/chat"];
const PIXEL = "data:image/png;base64,iVBORw0KGgo=";
const ANSWER = objectOf({ units: { type: "integer" } });
const OTHER = { ...STOCK, name: "order" };

/** The reply, and the first request that reached the model. */
async function exchange(path, body, script = ["Hi"]) {
  const model = scriptedModel(script);
  const response = await inProcess({ model }).post(path, { stream: false, ...body });
  const text = await response.text();
  return { status: response.status, reply: body.stream ? eventsOf(text) : JSON.parse(text), sent: model.requests[0] };
}

describe("settings", () => {
  const sampling = { temperature: 0, top_p: 0.5 };
  test.each([
    [CHAT, { ...HELLO, ...sampling, max_completion_tokens: 9, reasoning_effort: "none", stop: "END", seed: null }],
    [RESPONSES, { input: "Hello", ...sampling, max_output_tokens: 9, reasoning: { effort: "none" } }],
    [MESSAGES, { ...HELLO, ...sampling, max_tokens: 9, stop_sequences: ["END"] }],
    [OLLAMA, { ...HELLO, think: false, options: { ...sampling, num_predict: 9, stop: ["END"] } }],
  ])("pass through %s", async (path, body) => {
    const { sent } = await exchange(path, body);
    expect(sent).toMatchObject({ ...HELLO, sampling: { temperature: 0, topP: 0.5 }, maxTokens: 9, think: false });
    expect(sent.stop).toEqual(path === RESPONSES ? undefined : ["END"]);
  });

  const user = (...content) => [{ role: "user", content }];
  const source = { type: "base64", media_type: "image/png", data: "iVBORw0KGgo=" };
  test.each([
    [CHAT, { messages: user({ type: "image_url", image_url: { url: PIXEL } }) }],
    [RESPONSES, { input: user({ type: "input_image", image_url: PIXEL }) }],
    [MESSAGES, { messages: user({ type: "image", source }) }],
    [OLLAMA, { messages: [{ role: "user", images: [source.data] }] }],
  ])("images pass through %s", async (path, body) => {
    expect((await exchange(path, body)).sent.messages).toEqual([{ role: "user", content: "", images: [PIXEL] }]);
  });

  test.each([
    [CHAT, { ...HELLO, response_format: { type: "json_schema", json_schema: { name: "a", schema: ANSWER } } }],
    [RESPONSES, { input: "Hello", text: { format: { type: "json_schema", name: "a", schema: ANSWER } } }],
    [MESSAGES, { ...HELLO, output_config: { format: { type: "json_schema", schema: ANSWER } } }],
    [OLLAMA, { ...HELLO, format: ANSWER }],
  ])("%s streams only an answer that fits its schema", async (path, body) => {
    const model = scriptedModel(['{"units":"many"}', '{"units":17}']);
    const text = await (await inProcess({ model }).post(path, { ...body, stream: true })).text();
    expect(model.requests[0].constraint).toEqual({ schema: ANSWER });
    expect(text).toContain(String.raw`{\"units\":17}`);
    expect(text).not.toContain("many");
  });

  test.each([
    [CHAT, { ...HELLO, n: 2 }, "field n "],
    [CHAT, { ...HELLO, logprobs: true }, "logprobs"],
    [CHAT, { ...HELLO, logit_bias: { 5: 1 } }, "logit_bias"],
    [CHAT, { messages: user({ type: "input_audio" }) }, "input_audio"],
    [CHAT, { messages: user({ type: "image_url", image_url: { url: "http://example.invalid/a" } }) }, "image at a URL"],
    [CHAT, { messages: [{ role: "robot" }] }, "messages[0].role"],
    [CHAT, { ...HELLO, tool_choice: "required" }, "no such tool"],
    [CHAT, { ...HELLO, tools: [...WITH_STOCK.tools, ...WITH_STOCK.tools] }, "declared twice"],
    [RESPONSES, { input: "Hello", previous_response_id: "resp_1" }, "previous_response_id"],
    [RESPONSES, { input: "Hello", tools: [{ type: "file_search" }] }, "file_search"],
    [MESSAGES, { ...HELLO, tools: [{ type: "web_search_20250305", name: "web_search" }] }, "web_search_20250305"],
    [MESSAGES, { messages: [{ role: "assistant", content: "{" }], max_tokens: 9 }, "prefilled"],
    [OLLAMA, { ...HELLO, options: { mirostat: 2 } }, "mirostat"],
    [OLLAMA, { messages: "Hello" }, "messages"],
    ["/v1/embeddings", { input: "Hello" }, "embeddings on the scripted runtime"],
  ])("%s refuses %j by name", async (path, body, name) => {
    const { status, reply, sent } = await exchange(path, body);
    expect([status, sent]).toEqual([400, undefined]);
    expect(reply.error.message ?? reply.error).toContain(name);
  });
});

describe("tool choice", () => {
  const both = [STOCK, OTHER];
  const tools = both.map((tool) => ({ type: "function", function: tool }));
  const twoOrders = tagged("order", { sku: "A-104" }) + tagged("order", { sku: "B-200" });

  test.each([
    [CHAT, { ...HELLO, tools, tool_choice: { function: { name: "order" } }, parallel_tool_calls: false }],
    [
      RESPONSES,
      {
        input: "Hello",
        tools: both.map((tool) => ({ type: "function", ...tool })),
        tool_choice: { type: "function", name: "order" },
        parallel_tool_calls: false,
      },
    ],
    [
      MESSAGES,
      {
        ...HELLO,
        tools: both.map(({ name, parameters }) => ({ name, input_schema: parameters })),
        tool_choice: { type: "tool", name: "order", disable_parallel_tool_use: true },
      },
    ],
  ])("%s gets one call to the tool that it named", async (path, body) => {
    const script = ["I would rather talk.", calling("lookup_stock", { sku: "C-300" }), twoOrders];
    const text = JSON.stringify((await exchange(path, { ...body, stream: true }, script)).reply);
    expect(text).toContain("A-104");
    expect(text).not.toMatch(/rather|C-300|B-200/);
  });

  test("none shows no tools and lets no call through", async () => {
    const { reply, sent } = await exchange(CHAT, { ...HELLO, tools, tool_choice: "none" }, [twoOrders, "No."]);
    expect(sent.tools).toEqual([]);
    expect(reply.choices[0].message).toEqual({ role: "assistant", content: "No.", refusal: null });
  });
});

describe("history", () => {
  const call = (id, args) => ({ id, function: { name: "lookup_stock", arguments: args } });
  const result = (id, content) => ({ role: "tool", tool_call_id: id, content });

  test("gets valid arguments, and one result for each call, in order", async () => {
    const { sent } = await exchange(CHAT, {
      messages: [
        result("gone", "old"),
        { role: "assistant", tool_calls: [call("a", '{"sku": "A-1'), call("b", "")] },
        { role: "assistant", tool_calls: [call("c", { sku: "C-300" })] },
        result("c", "3"),
        { role: "user", content: "Hurry." },
        result("a", "1"),
      ],
    });
    expect(sent.messages).toMatchObject([
      { role: "user", content: expect.stringContaining("old") },
      {
        calls: [{ arguments: { unreadable_arguments: '{"sku": "A-1' } }, { id: "b" }, { arguments: { sku: "C-300" } }],
      },
      { callId: "a", name: "lookup_stock", content: "1" },
      { callId: "b", content: expect.stringContaining("no result") },
      { callId: "c", content: "3" },
      { role: "user", content: "Hurry." },
    ]);
  });

  test("tells apart calls that share an id", async () => {
    const calls = [call("0", "{}"), call("0", "{}")];
    const messages = [{ role: "assistant", tool_calls: calls }, result("0", "first"), result("0", "second")];
    const [{ calls: mended }, ...results] = (await exchange(CHAT, { messages })).sent.messages;
    expect(mended[0].id).not.toBe(mended[1].id);
    expect(results).toMatchObject([
      { callId: mended[0].id, content: "first" },
      { callId: mended[1].id, content: "second" },
    ]);
  });

  test("starts the same whatever the billing line and the order of the tools", async () => {
    const request = (stamp, tools) => ({
      ...HELLO,
      system: [`x-anthropic-billing-header: cch=${stamp};`, "Be brief."].map((text) => ({ type: "text", text })),
      tools: tools.map(({ name, parameters }) => ({ name, input_schema: parameters })),
    });
    const first = await exchange(MESSAGES, request(1, [STOCK, OTHER]));
    expect(first.sent.messages[0]).toEqual({ role: "system", content: "Be brief." });
    expect((await exchange(MESSAGES, request(2, [OTHER, STOCK]))).sent).toEqual(first.sent);
  });
});

test("Codex's custom and namespaced tools go both ways", async () => {
  const patch = "*** Begin Patch\n*** End Patch\n";
  const body = {
    stream: true,
    input: [
      { role: "user", content: "Go" },
      { type: "reasoning", summary: [{ type: "summary_text", text: "Patch it." }], content: null },
      { type: "custom_tool_call", call_id: "1", name: "apply_patch", input: "bad" },
      { type: "custom_tool_call_output", call_id: "1", output: "No." },
    ],
    tools: [
      { type: "custom", name: "apply_patch", format: { type: "grammar", syntax: "lark", definition: "start: x" } },
      { type: "namespace", name: "mcp__shop__", tools: [{ type: "function", ...STOCK }] },
      { type: "web_search" },
    ],
  };
  const calls = tagged("apply_patch", { input: patch }) + tagged("mcp__shop__lookup_stock", { sku: "A-104" });
  const { reply, sent } = await exchange(RESPONSES, body, [calls]);
  expect(sent.tools[0].description).toContain("start: x");
  expect(sent.messages[1]).toMatchObject({ reasoning: "Patch it.", calls: [{ arguments: { input: "bad" } }] });
  expect(reply.filter(({ type }) => type === "response.output_item.done").map(({ item }) => item)).toMatchObject([
    { type: "custom_tool_call", name: "apply_patch", input: patch },
    { type: "function_call", namespace: "mcp__shop__", name: "lookup_stock", arguments: '{"sku":"A-104"}' },
  ]);
  expect(reply.map((event) => event.sequence_number)).toEqual(reply.map((_, index) => index));
});

test("Messages shows thinking only to a client that asked for it", async () => {
  const { reply } = await exchange(MESSAGES, HELLO, ["<think>Hm.</think>Hi"]);
  expect(reply.content).toEqual([{ type: "text", text: "Hi" }]);
});

test("Messages offers a deferred tool once a result has referred to it", async () => {
  const content = [
    { type: "tool_result", tool_use_id: "1", content: [{ type: "tool_reference", tool_name: "found" }] },
  ];
  const tools = ["found", "hidden"].map((name) => ({ name, defer_loading: true }));
  const { sent } = await exchange(MESSAGES, { messages: [{ role: "user", content }], tools });
  expect(sent.tools).toMatchObject([{ name: "found" }]);
});

test("null stands for an empty list of parameters", async () => {
  const tools = [{ function: { name: "now", parameters: { type: "object", properties: null, required: null } } }];
  expect((await exchange(OLLAMA, { ...HELLO, tools })).sent.tools[0].parameters).toEqual({ type: "object" });
});

test("a limit that leaves no room for a word is no failure", async () => {
  const { reply } = await exchange(MESSAGES, { ...HELLO, max_tokens: 1 }, () => ({ text: "", finish: "length" }));
  expect(reply).toMatchObject({ content: [], stop_reason: "max_tokens" });
});
