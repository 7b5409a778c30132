import { type Conversation, createTokenGuard, guardKnownTokens } from "../../prompt/control-tokens.ts";
import { speak, USUAL_DIALECT } from "../../prompt/dialect.ts";
import { hasImages } from "../../prompt/history.ts";
import { TOOL_PROBE } from "../../prompt/probe.ts";
import { defined, type JsonObject } from "../../protocol/json.ts";
import type { Model, ModelEvent, ModelInfo, ModelRequest, ModelSettings } from "../../protocol/model.ts";
import { wireSchema, wireTools } from "../../schema/wire.ts";
import { refusePrefill, rejection } from "../chat.ts";
import { asNumber, asObject, asObjects, asString } from "../fields.ts";
import type { Server } from "../http.ts";
import type { OpenOptions } from "../open.ts";
import { leastProbability, pendingTrigger } from "../raw.ts";
import { samplingFields } from "../sampling.ts";
import { unmarked } from "../unmark.ts";
import { loadControlTokens, repliesUseControlTokens } from "./control-tokens.ts";
import { type Description, describeModel } from "./describe.ts";

const DIALECT = { ...USUAL_DIALECT, reasoningField: "thinking" };

export async function openOllama(server: Server, settings: ModelSettings, options: OpenOptions): Promise<Model> {
  const model = new OllamaModel(server, await describeModel(server, settings, options.signal));
  await model.probeRawMode(options);
  return model;
}

function ollamaMessage({ name, images, ...message }: JsonObject): JsonObject {
  if (name) return { ...message, tool_name: name };
  if (!Array.isArray(images)) return message;
  return { ...message, images: images.map((url) => asString(url).replace(/^data:[^,]*,/, "")) };
}

class OllamaModel implements Model {
  readonly info: ModelInfo;
  readonly #server: Server;
  readonly #description: Description;
  #guardTokens = guardKnownTokens;

  constructor(server: Server, description: Description) {
    this.info = description.info;
    this.#server = server;
    this.#description = description;
  }

  /**
   * Sets `info.raw` if the server returns its rendered prompts and replies need no control token, which raw mode may
   * drop. Clears `info.nativeTools` if the prompt omits tools. Loads the model, and generates nothing.
   */
  async probeRawMode(options: OpenOptions): Promise<void> {
    const { isRemote, canThink } = this.#description;
    if (isRemote) return;
    const { conversation, shows } = TOOL_PROBE;
    const renderProbe = (probe: Conversation) => this.#render(probe, probe, options.signal);
    const [controlTokens, userPrompt] = await Promise.all([
      loadControlTokens(this.#server, this.info, options),
      renderProbe({ messages: conversation.messages.slice(0, 1), tools: [] }),
    ]);
    if (controlTokens) this.#guardTokens = createTokenGuard(controlTokens);
    if (!userPrompt) return;

    const callPrompt = this.info.nativeTools ? await renderProbe(conversation) : "";
    this.info.nativeTools = shows.every((text) => callPrompt.includes(text));
    const prompts = { userPrompt, callPrompt: this.info.nativeTools ? callPrompt : undefined };
    this.info.raw = !repliesUseControlTokens({ controlTokens, canThink, ...prompts });
  }

  async *generate(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const { mark, ...conversation } = this.#guardTokens(request);
    const isRaw = this.info.raw && !hasImages(request.messages);
    yield* unmarked(isRaw ? this.#raw(request, conversation, signal) : this.#chat(request, conversation, signal), mark);
  }

  /** Ollama's own parsers lose and misname calls, so it only renders the prompt and continues it. */
  async *#raw(request: ModelRequest, conversation: Conversation, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const prompt = await this.#render(request, conversation, signal);
    if (!prompt) throw this.#server.cutShort();
    const { prefill = "", probabilities: logprobs } = request;
    const body = {
      ...this.#body(request),
      prompt: prompt + prefill,
      raw: true,
      think: false,
      ...defined({ logprobs }),
    };
    yield { type: "sent", request: body, prompt };
    yield* this.#reply("/api/generate", body, signal);
  }

  async *#chat(request: ModelRequest, conversation: Conversation, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    refusePrefill(request, this.#server.url);
    const shared = this.#body(request);
    // Beside a format, Ollama never returns a call.
    const tools = shared.format ? [] : conversation.tools;
    const body = { ...shared, ...this.#chatFields(request, { ...conversation, tools }) };
    yield { type: "sent", request: body };
    try {
      yield* this.#reply("/api/chat", body, signal);
    } catch (error) {
      const ending = rejection(error, body);
      // A parser error can leave the model deaf to every later request until it is unloaded.
      await this.#server.post("/api/generate", { model: this.info.name, keep_alive: 0 }, signal).catch(() => {});
      yield* ending;
    }
  }

  async #render(request: ModelRequest, conversation: Conversation, signal?: AbortSignal): Promise<string> {
    const body = {
      // A server that does not know the flag generates, so it is allowed a single token.
      ...this.#body({ ...request, constraint: undefined, maxTokens: 1 }),
      ...this.#chatFields(request, conversation),
      stream: false,
      _debug_render_only: true,
    };
    return asString(asObject((await this.#server.post("/api/chat", body, signal))._debug_info).rendered_template);
  }

  #body(request: ModelRequest): JsonObject {
    const { constraint, stop = [] } = request;
    const options = {
      repeat_penalty: 1,
      ...samplingFields(this.info.sampling, request.sampling),
      ...defined({ num_ctx: this.info.contextSize, num_predict: request.maxTokens }),
      stop: [...this.#description.stops, ...stop],
    };
    return {
      model: this.info.name,
      options,
      // By default Ollama drops whatever does not fit, the user's task included, and says nothing.
      truncate: false,
      shift: false,
      ...(constraint && !pendingTrigger(request) && { format: wireSchema(constraint.schema, "compiled") }),
    };
  }

  #chatFields({ think = this.info.think }: ModelRequest, { messages, tools }: Conversation): JsonObject {
    return {
      messages: speak(messages, DIALECT).map(ollamaMessage),
      ...(tools.length > 0 && { tools: wireTools(tools, "basic") }),
      ...(this.#description.canThink && defined({ think })),
    };
  }

  async *#reply(path: string, body: JsonObject, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    for await (const frame of this.#server.stream(path, body, signal)) {
      const message = asObject(frame.message);
      const reasoning = asString(message.thinking);
      const text = asString(frame.response ?? message.content);
      const isTruncated = frame.done_reason === "length";
      if (reasoning) yield { type: "reasoning", text: reasoning };
      if (text) yield { type: "text", text, ...leastProbability(frame.logprobs) };
      for (const call of asObjects(message.tool_calls)) {
        const { name, arguments: args = {} } = asObject(call.function);
        const json = JSON.stringify(args);
        // Ollama's parsers complete a call that the token limit truncated. Unclosed JSON makes our parser reject it.
        yield { type: "call", name: asString(name), arguments: isTruncated ? json.slice(0, -1) : json };
      }
      if (!frame.done) continue;
      const usage = {
        promptTokens: asNumber(frame.prompt_eval_count) ?? 0,
        outputTokens: asNumber(frame.eval_count) ?? 0,
      };
      return yield { type: "finished", reason: isTruncated ? "length" : "stop", usage };
    }
    throw this.#server.cutShort();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.close();
  }
}
