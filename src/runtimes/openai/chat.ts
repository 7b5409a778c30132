import { type GuardedConversation, guardKnownTokens } from "../../prompt/control-tokens.ts";
import { type Dialect, speak, USUAL_DIALECT } from "../../prompt/dialect.ts";
import { defined, type JsonObject } from "../../protocol/json.ts";
import type { Model, ModelEvent, ModelInfo, ModelRequest, Usage } from "../../protocol/model.ts";
import { type SchemaReader, wireSchema, wireTools } from "../../schema/wire.ts";
import { estimateUsage, refusePrefill, rejection } from "../chat.ts";
import { asNumber, asObject, asObjects, asString } from "../fields.ts";
import { type Server, ServerRefusal } from "../http.ts";
import { samplingFields } from "../sampling.ts";
import { unmarked } from "../unmark.ts";
import { CallDeltas } from "./call-deltas.ts";

/** Fields that some servers need and others refuse. One that is refused by name is left out from then on. */
const OPTIONAL_FIELDS = [
  "stream_options",
  "chat_template_kwargs",
  "reasoning_effort",
  "reasoning_content",
  "response_format",
  "max_tokens",
  "top_k",
  "min_p",
];

/** What may be eased when a server refuses one request. */
interface Terms {
  maxTokens: number | undefined;
  schemas: SchemaReader;
}

function easedAfter(error: unknown, terms: Terms): Terms | undefined {
  if (!(error instanceof ServerRefusal) || error.status !== 400) return undefined;
  if (error.code === "CONTEXT_OVERFLOW") {
    // vLLM counts the output's limit as part of the prompt. The context is then the tighter limit anyway.
    const blamesLimit = terms.maxTokens && /completion|output tokens|max_tokens/i.test(error.reason);
    return blamesLimit ? { ...terms, maxTokens: undefined } : undefined;
  }
  const blamesSchema = terms.schemas !== "basic" && /grammar|schema/i.test(error.reason);
  return blamesSchema ? { ...terms, schemas: "basic" } : undefined;
}

function withImageParts({ images, ...message }: JsonObject): JsonObject {
  if (!Array.isArray(images)) return message;
  const parts = images.map((url) => ({ type: "image_url", image_url: { url } }));
  return { ...message, content: [{ type: "text", text: asString(message.content) }, ...parts] };
}

/** A model behind the `/chat/completions` under `base`. */
export function chatModel(server: Server, base: string, info: ModelInfo): Model {
  return new ChatModel(server, `${base}/chat/completions`, info);
}

class ChatModel implements Model {
  readonly info: ModelInfo;
  readonly #server: Server;
  readonly #path: string;
  readonly #refused = new Set<string>();

  constructor(server: Server, path: string, info: ModelInfo) {
    this.#server = server;
    this.#path = path;
    this.info = info;
  }

  async *generate(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    refusePrefill(request, this.#server.url);
    const conversation = guardKnownTokens(request);
    let terms: Terms = { maxTokens: request.maxTokens, schemas: "compiled" };
    while (true) {
      const body = this.#body(request, conversation, terms);
      yield { type: "sent", request: body };
      try {
        return yield* unmarked(this.#reply(body, request.maxTokens, signal), conversation.mark);
      } catch (error) {
        if (this.#learnFrom(error)) continue;
        const eased = easedAfter(error, terms);
        if (!eased) return yield* rejection(error, body);
        terms = eased;
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.close();
  }

  #learnFrom(error: unknown): boolean {
    if (!(error instanceof ServerRefusal) || ![400, 422].includes(error.status) || error.code === "CONTEXT_OVERFLOW")
      return false;
    const named = OPTIONAL_FIELDS.filter((field) => error.reason.includes(field) && !this.#refused.has(field));
    for (const field of named) this.#refused.add(field);
    return named.length > 0;
  }

  #body(request: ModelRequest, { messages, tools }: GuardedConversation, { maxTokens, schemas }: Terms): JsonObject {
    const { constraint, stop = [], think = this.info.think } = request;
    const dialect: Dialect = {
      ...USUAL_DIALECT,
      arguments: "string",
      reasoningField: this.#refused.has("reasoning_content") ? undefined : "reasoning_content",
    };
    const body: JsonObject = {
      model: this.info.name,
      messages: speak(messages, dialect).map(withImageParts),
      stream: true,
      stream_options: { include_usage: true },
      ...samplingFields(this.info.sampling, request.sampling),
    };
    if (maxTokens) body[this.#refused.has("max_tokens") ? "max_completion_tokens" : "max_tokens"] = maxTokens;
    // The name that vLLM and SGLang know.
    if (body.repeat_penalty) body.repetition_penalty = body.repeat_penalty;
    if (stop.length > 0) body.stop = [...stop];
    if (think !== undefined) body.chat_template_kwargs = { enable_thinking: think, thinking: think };
    if (think === false) body.reasoning_effort = "none";

    // Beside a response format, servers never return a call.
    if (constraint && !constraint.after && !this.#refused.has("response_format")) {
      const schema = wireSchema(constraint.schema, schemas);
      body.response_format = { type: "json_schema", json_schema: { name: "reply", schema } };
    } else if (tools.length > 0) body.tools = wireTools(tools, schemas);
    return Object.fromEntries(Object.entries(body).filter(([field]) => !this.#refused.has(field)));
  }

  async *#reply(body: JsonObject, maxTokens: number | undefined, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const deltas = new CallDeltas();
    let counted: JsonObject = {};
    let finish = "";
    let length = 0;
    for await (const frame of this.#server.stream(this.#path, body, signal)) {
      if (frame.usage) counted = asObject(frame.usage);
      const [choice = {}] = asObjects(frame.choices);
      const delta = asObject(choice.delta ?? choice.message);
      const reasoning = asString(delta.reasoning_content) || asString(delta.reasoning);
      const text = asString(delta.content) || asString(delta.refusal);
      if (reasoning) yield { type: "reasoning", text: reasoning };
      if (text) yield { type: "text", text };
      for (const call of asObjects(delta.tool_calls)) deltas.add(call);
      finish ||= asString(choice.finish_reason);
      length += reasoning.length + text.length;
    }
    if (["", "error", "abort", "content_filter"].includes(finish)) throw this.#server.cutShort();

    for (const call of deltas.calls) {
      length += call.arguments.length;
      yield { type: "call", name: call.name, arguments: call.arguments };
    }
    const outputTokens = asNumber(counted.completion_tokens);
    const promptTokens = asNumber(counted.prompt_tokens);
    const cachedTokens = asNumber(asObject(counted.prompt_tokens_details).cached_tokens);
    const usage: Usage =
      promptTokens && outputTokens !== undefined
        ? { promptTokens, outputTokens, ...defined({ cachedTokens }) }
        : estimateUsage(body, length);
    // Some servers say `tool_calls` or `stop` of a reply that the limit cut.
    const isCut = finish === "length" || (outputTokens ?? 0) >= (maxTokens ?? Infinity);
    yield { type: "finished", reason: isCut ? "length" : "stop", usage };
  }
}
