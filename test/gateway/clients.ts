import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, jsonSchema, streamText } from "ai";
import { Ollama } from "ollama";
import OpenAI from "openai";

// Each real client behind one shape. `ask` sends a question, with one finished call in the history if there is a
// `past`, and gives {text, reasoning, calls, ending, usage}.

const MODEL = "gpt-of-the-client";
const wrapped = (tools) => tools.map((tool) => ({ type: "function", function: tool }));
const openAi = ({ url, fetch }) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "k", fetch, maxRetries: 0 });

export const CLIENTS = {
  async chat(target, { question, past, tools, stream, signal }) {
    const history = past && [
      { role: "assistant", content: null, tool_calls: [{ id: past.id, type: "function", function: asText(past) }] },
      { role: "tool", tool_call_id: past.id, content: past.result },
    ];
    const body = {
      model: MODEL,
      messages: [{ role: "developer", content: "Be brief." }, { role: "user", content: question }, ...(history ?? [])],
      tools: wrapped(tools),
    };
    const { completions } = openAi(target).chat;
    let streamed = "";
    const { choices, usage } = await (stream
      ? completions
          .stream({ ...body, stream_options: { include_usage: true } }, { signal })
          .on("chunk", (chunk) => (streamed += chunk.choices[0]?.delta.reasoning_content ?? ""))
          .finalChatCompletion()
      : completions.create(body, { signal }));
    const [{ message, finish_reason }] = choices;
    return {
      text: message.content ?? "",
      reasoning: stream ? streamed : (message.reasoning_content ?? ""),
      calls: (message.tool_calls ?? []).map(({ id, function: call }) => ({ id, ...fromText(call) })),
      ending: { tool_calls: "calls" }[finish_reason] ?? finish_reason,
      usage: [usage.prompt_tokens, usage.completion_tokens],
    };
  },

  async responses(target, { question, past, tools, stream, signal }) {
    const history = past && [
      { type: "function_call", call_id: past.id, ...asText(past) },
      { type: "function_call_output", call_id: past.id, output: past.result },
    ];
    const body = {
      model: MODEL,
      instructions: "Be brief.",
      input: [{ role: "user", content: question }, ...(history ?? [])],
      tools: tools.map((tool) => ({ type: "function", ...tool })),
    };
    const { responses } = openAi(target);
    const response = await (stream
      ? responses.stream(body, { signal }).finalResponse()
      : responses.create(body, { signal }));
    if (response.error) throw Object.assign(new Error(response.error.message), response.error);
    const items = (type) => response.output.filter((item) => item.type === type);
    const calls = items("function_call").map((call) => ({ id: call.call_id, ...fromText(call) }));
    return {
      text: items("message")[0]?.content[0].text ?? "",
      reasoning: items("reasoning")[0]?.summary[0].text ?? "",
      calls,
      ending: response.status === "incomplete" ? "length" : calls.length ? "calls" : "stop",
      usage: [response.usage.input_tokens, response.usage.output_tokens],
    };
  },

  async messages({ url, fetch }, { question, past, tools, stream, signal }) {
    const history = past && [
      { role: "assistant", content: [{ type: "tool_use", id: past.id, name: past.name, input: past.arguments }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: past.id, content: past.result }] },
    ];
    const body = {
      model: MODEL,
      max_tokens: 2000,
      thinking: { type: "adaptive" },
      system: "Be brief.",
      messages: [{ role: "user", content: question }, ...(history ?? [])],
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    };
    const { messages } = new Anthropic({ baseURL: url, apiKey: "k", fetch, maxRetries: 0 }).beta;
    const { content, stop_reason, usage } = await (stream
      ? messages.stream(body, { signal }).finalMessage()
      : messages.create(body, { signal }));
    return {
      text: content.map((block) => block.text ?? "").join(""),
      reasoning: content.map((block) => block.thinking ?? "").join(""),
      calls: content.flatMap(({ type, id, name, input }) =>
        type === "tool_use" ? [{ id, name, arguments: input }] : [],
      ),
      ending: { tool_use: "calls", end_turn: "stop", max_tokens: "length" }[stop_reason],
      usage: [usage.input_tokens + usage.cache_read_input_tokens, usage.output_tokens],
    };
  },

  async ollama({ url, fetch = globalThis.fetch }, { question, past, tools, stream, signal }) {
    const history = past && [
      { role: "assistant", content: "", tool_calls: [{ function: { name: past.name, arguments: past.arguments } }] },
      { role: "tool", tool_name: past.name, content: past.result },
    ];
    const client = new Ollama({ host: url, fetch: (input, init) => fetch(input, { ...init, signal }) });
    const reply = await client.chat({
      model: MODEL,
      messages: [{ role: "system", content: "Be brief." }, { role: "user", content: question }, ...(history ?? [])],
      tools: wrapped(tools),
      stream,
    });
    const lines = stream ? await Array.fromAsync(reply) : [reply];
    const calls = lines.flatMap(({ message }) => message.tool_calls ?? []);
    const last = lines.at(-1);
    return {
      text: lines.map(({ message }) => message.content).join(""),
      reasoning: lines.map(({ message }) => message.thinking ?? "").join(""),
      calls: calls.map(({ id, function: call }) => ({ id, name: call.name, arguments: call.arguments })),
      ending: calls.length ? "calls" : last.done_reason,
      usage: [last.prompt_eval_count, last.eval_count],
    };
  },

  async ai({ url, fetch }, { question, past, tools, stream, signal }) {
    const named = past && { toolCallId: past.id, toolName: past.name };
    const history = past && [
      { role: "assistant", content: [{ type: "tool-call", ...named, input: past.arguments }] },
      { role: "tool", content: [{ type: "tool-result", ...named, output: { type: "text", value: past.result } }] },
    ];
    const options = {
      model: createOpenAICompatible({ name: "local", baseURL: `${url}/v1`, fetch, includeUsage: true })(MODEL),
      instructions: "Be brief.",
      messages: [{ role: "user", content: question }, ...(history ?? [])],
      tools: Object.fromEntries(
        tools.map(({ name, description, parameters }) => [name, { description, inputSchema: jsonSchema(parameters) }]),
      ),
      abortSignal: signal,
      maxRetries: 0,
    };
    const result = stream ? streamText({ ...options, onError() {} }) : await generateText(options);
    for await (const part of result.stream ?? []) if (part.type === "error") throw part.error;
    const [usage, ending] = [await result.usage, await result.finishReason];
    return {
      text: await result.text,
      reasoning: (await result.reasoningText) ?? "",
      calls: (await result.toolCalls).map((call) => ({
        id: call.toolCallId,
        name: call.toolName,
        arguments: call.input,
      })),
      ending: { "tool-calls": "calls" }[ending] ?? ending,
      usage: [usage.inputTokens, usage.outputTokens],
    };
  },
};

const asText = (call) => ({ name: call.name, arguments: JSON.stringify(call.arguments) });
const fromText = (call) => ({ name: call.name, arguments: JSON.parse(call.arguments) });
