import * as z from "zod";
import type { Message, ToolCall } from "../../protocol/messages.ts";
import type { Usage } from "../../protocol/model.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Dialect, Frames } from "../dialect.ts";
import { resultMessages } from "./content.ts";
import { functionCall, functionTool, pastCall, toolSpec } from "./functions.ts";
import { answerSchema, formatType, openAiError, parts, readParts, thinksAt } from "./openai.ts";
import { flag, jsonSchema, number, readBody, refuseUsed, text, tokenLimit } from "./reading.ts";
import { samplingFields, samplingOf, stopSequences } from "./sampling.ts";
import { EVENT_STREAM, endingOf, newId, unixTime } from "./writing.ts";

const message = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: parts,
  reasoning_content: text,
  reasoning: text,
  tool_call_id: text,
  tool_calls: z.array(functionCall).nullish(),
});

const request = samplingFields.extend({
  model: text,
  messages: z.array(message).min(1),
  tools: z.array(z.object({ type: z.literal("function").optional(), function: functionTool })).nullish(),
  tool_choice: z
    .union([z.enum(["auto", "none", "required"]), z.object({ function: z.object({ name: z.string() }) })])
    .nullish(),
  parallel_tool_calls: flag,
  response_format: z
    .object({ type: formatType, json_schema: z.object({ schema: jsonSchema.nullish() }).nullish() })
    .nullish(),
  max_tokens: z.preprocess((limit) => (limit === -1 ? null : limit), tokenLimit),
  max_completion_tokens: tokenLimit,
  stop: stopSequences,
  reasoning_effort: text,
  chat_template_kwargs: z.object({ enable_thinking: flag }).nullish(),
  stream: flag,
  stream_options: z.object({ include_usage: flag }).nullish(),
  n: number,
  logprobs: flag,
  logit_bias: z.record(z.string(), z.number()).nullish(),
  audio: z.unknown().optional(),
  functions: z.unknown().optional(),
});

/** OpenAI's Chat Completions. */
export const chat: Dialect = {
  name: "chat",
  error: openAiError,
  read(body) {
    const given = readBody(request, body);
    const { logprobs, audio, functions, response_format: format } = given;
    const biases = Object.keys(given.logit_bias ?? {});
    refuseUsed({ n: (given.n ?? 1) !== 1, logit_bias: biases.length, logprobs, audio, functions });
    const choice = given.tool_choice ?? "auto";
    return {
      model: given.model,
      streamed: given.stream ?? false,
      request: {
        messages: given.messages.flatMap(readMessage),
        tools: given.tools?.map((tool) => toolSpec(tool.function)) ?? [],
        toolChoice: typeof choice === "string" ? choice : choice.function,
        parallelCalls: given.parallel_tool_calls ?? true,
        responseSchema: answerSchema(format?.type, format?.json_schema?.schema),
        maxTokens: given.max_completion_tokens ?? given.max_tokens ?? undefined,
        stop: given.stop,
        think: given.chat_template_kwargs?.enable_thinking ?? thinksAt(given.reasoning_effort),
        sampling: samplingOf(given),
      },
      whole: completion,
      frames: (model) => chunks(model, given.stream_options?.include_usage ?? false),
    };
  },
};

function readMessage(given: z.output<typeof message>): Message[] {
  const content = readParts(given.content);
  if (given.role === "user") return [{ role: "user", ...content }];
  if (given.role === "tool") return resultMessages(given.tool_call_id ?? "", content);
  if (given.role !== "assistant") return [{ role: "system", content: content.content }];
  const calls = given.tool_calls?.map(pastCall);
  const reasoning = given.reasoning_content ?? given.reasoning ?? undefined;
  return [{ role: "assistant", content: content.content, reasoning, calls }];
}

const FINISH_REASONS = { calls: "tool_calls", stop: "stop", length: "length" };

function writeCall({ id, name, arguments: args }: ToolCall) {
  return { id, type: "function", function: { name, arguments: JSON.stringify(args) } };
}

function writeUsage({ promptTokens, outputTokens, cachedTokens = 0 }: Usage) {
  return {
    prompt_tokens: promptTokens,
    completion_tokens: outputTokens,
    total_tokens: promptTokens + outputTokens,
    prompt_tokens_details: { cached_tokens: cachedTokens },
  };
}

function completion(turn: Turn, model: string) {
  const { content, reasoning, calls } = turn;
  const message = {
    role: "assistant",
    content: content || (calls.length ? null : ""),
    refusal: null,
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls.map(writeCall) }),
  };
  return {
    id: newId("chatcmpl-"),
    object: "chat.completion",
    created: unixTime(),
    model,
    choices: [{ index: 0, message, logprobs: null, finish_reason: FINISH_REASONS[endingOf(turn)] }],
    usage: writeUsage(turn.usage),
  };
}

function chunks(model: string, withUsage: boolean): Frames {
  const head = { id: newId("chatcmpl-"), object: "chat.completion.chunk", created: unixTime(), model };
  const frame = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
  const chunk = (delta: object, reason: string | null = null) =>
    frame({ ...head, choices: [{ index: 0, delta, finish_reason: reason }] });
  return {
    ...EVENT_STREAM,
    start: () => chunk({ role: "assistant", content: "" }),
    reasoning: (text) => chunk({ reasoning_content: text }),
    text: (text) => chunk({ content: text }),
    keepAlive: () => ": keep-alive\n\n",
    finish: (turn) =>
      [
        ...turn.calls.map((call, index) => chunk({ tool_calls: [{ index, ...writeCall(call) }] })),
        chunk({}, FINISH_REASONS[endingOf(turn)]),
        withUsage ? frame({ ...head, choices: [], usage: writeUsage(turn.usage) }) : "",
        "data: [DONE]\n\n",
      ].join(""),
    fail: (failure) => frame(openAiError(failure)),
  };
}
