import * as z from "zod";
import type { Message } from "../../protocol/messages.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Dialect, Frames } from "../dialect.ts";
import type { Failure } from "../failure.ts";
import { resultMessages } from "./content.ts";
import { functionCall, functionTool, pastCall, toolSpec } from "./functions.ts";
import { flag, jsonSchema, number, readBody, refuseUsed, text } from "./reading.ts";
import { samplingFields, samplingOf, stopSequences } from "./sampling.ts";
import { endingOf, STREAM_PATIENCE_MS } from "./writing.ts";

/** Ollama's images state no type. These are the first bytes of each, in base 64. */
const IMAGE_TYPES = Object.entries({ "/9j/": "jpeg", R0lG: "gif", UklG: "webp" });

const message = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: text,
  thinking: text,
  images: z.array(z.string()).nullish(),
  tool_name: text,
  tool_call_id: text,
  tool_calls: z.array(functionCall).nullish(),
});

const options = samplingFields.extend({
  num_predict: z.int().nullish(),
  stop: stopSequences,
  mirostat: number,
  typical_p: number,
});

const request = z.object({
  model: text,
  messages: z.array(message).min(1),
  tools: z.array(z.object({ function: functionTool })).nullish(),
  format: z.union([z.enum(["", "json"]), jsonSchema]).nullish(),
  options: z.preprocess((given) => given ?? {}, options),
  think: z.union([z.boolean(), z.string()]).nullish(),
  stream: flag,
  logprobs: flag,
});

/** Ollama's `/api/chat`. */
export const ollama: Dialect = {
  name: "ollama",
  error: ollamaError,
  read(body) {
    const started = performance.now();
    const { model, messages, tools, format, options, think, stream, logprobs } = readBody(request, body);
    refuseUsed({ logprobs, mirostat: options.mirostat, typical_p: (options.typical_p ?? 1) !== 1 });
    const limit = options.num_predict ?? 0;
    return {
      model,
      streamed: stream ?? true,
      request: {
        messages: messages.flatMap(readMessage),
        tools: tools?.map((tool) => toolSpec(tool.function)) ?? [],
        responseSchema: format === "json" ? { type: "object" } : format || undefined,
        maxTokens: limit > 0 ? limit : undefined,
        stop: options.stop,
        think: typeof think === "string" ? true : (think ?? undefined),
        sampling: samplingOf(options),
      },
      whole: (turn, model) => ({
        ...reply(model, { content: turn.content, ...(turn.reasoning && { thinking: turn.reasoning }), ...calls(turn) }),
        ...ending(turn, started),
      }),
      frames: (model) => lines(model, started),
    };
  },
};

function ollamaError({ code, message }: Failure) {
  return { error: code === "CONTEXT_OVERFLOW" ? `the input length exceeds the context length: ${message}` : message };
}

function imageUrl(data: string): string {
  const [, type = "png"] = IMAGE_TYPES.find(([start]) => data.startsWith(start)) ?? [];
  return `data:image/${type};base64,${data}`;
}

function readMessage(given: z.output<typeof message>): Message[] {
  const { role } = given;
  const content = given.content ?? "";
  const images = given.images?.length ? given.images.map(imageUrl) : undefined;
  if (role === "system") return [{ role, content }];
  if (role === "user") return [{ role, content, images }];
  if (role === "tool") return resultMessages(given.tool_call_id ?? "", { content, images }, given.tool_name ?? "");
  return [{ role, content, reasoning: given.thinking ?? undefined, calls: given.tool_calls?.map(pastCall) }];
}

function reply<Fields extends object>(model: string, fields: Fields) {
  const message = { role: "assistant", content: "", ...fields };
  return { model, created_at: new Date().toISOString(), message, done: false };
}

function calls({ calls }: Turn) {
  const written = calls.map(({ id, name, arguments: args }, index) => ({
    id,
    function: { index, name, arguments: args },
  }));
  return written.length ? { tool_calls: written } : undefined;
}

function ending(turn: Turn, started: number) {
  const nanoseconds = Math.round((performance.now() - started) * 1e6);
  return {
    done: true,
    done_reason: endingOf(turn) === "length" ? "length" : "stop",
    total_duration: nanoseconds,
    prompt_eval_count: turn.usage.promptTokens,
    eval_count: turn.usage.outputTokens,
  };
}

function lines(model: string, started: number): Frames {
  const line = (data: object) => `${JSON.stringify(data)}\n`;
  return {
    contentType: "application/x-ndjson",
    patienceMs: STREAM_PATIENCE_MS,
    start: () => "",
    reasoning: (thinking) => line(reply(model, { thinking })),
    text: (content) => line(reply(model, { content })),
    keepAlive: () => line(reply(model, {})),
    finish(turn) {
      const called = calls(turn);
      return (called ? line(reply(model, called)) : "") + line({ ...reply(model, {}), ...ending(turn, started) });
    },
    fail: (failure) => line(ollamaError(failure)),
  };
}
