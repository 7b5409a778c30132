import {
  controlTokenPattern,
  guardControlTokens,
  TOOL_TOKENS,
  TURN_TOKENS,
  tokenizeGuarded,
} from "../prompt/control-tokens.ts";
import { hasImages } from "../prompt/history.ts";
import { ChatTemplate, type EdgeTokens } from "../prompt/template.ts";
import { defined, type JsonObject } from "../protocol/json.ts";
import type { Model, ModelEvent, ModelInfo, ModelRequest, ModelSettings, Sampling } from "../protocol/model.ts";
import { schemaGrammar } from "../schema/grammar.ts";
import { asNumber, asObject, asObjects, asString } from "./fields.ts";
import type { Server } from "./http.ts";
import type { OpenOptions } from "./open.ts";
import { chatModel } from "./openai/chat.ts";
import { contextOverflow, leastProbability, pendingTrigger, shortHash } from "./raw.ts";
import { defaultSampling, readSampling, samplingFields } from "./sampling.ts";
import { soleModel } from "./served-model.ts";
import { TextEventBuilder } from "./text-events.ts";

/** What the server reports when neither the model nor a flag says anything. */
const STOCK_SAMPLING: Sampling = { temperature: 0.8, topP: 0.95, topK: 40, minP: 0.05 };
const WORD_TRIGGER = 1;

function onlyModel(server: Server, models: JsonObject[]): string {
  const loaded = models.filter((model) => asObject(model.status).value === "loaded");
  const [names = [], loadedNames = []] = [models, loaded].map((list) => list.map(({ id }) => asString(id)));
  return soleModel(server.url, names, loadedNames);
}

/** The server does not list its vocabulary, so this asks which likely markers it reads as a single token. */
async function findMarkers(server: Server, model: string, template: string, signal?: AbortSignal): Promise<string[]> {
  const content = [template, ...TURN_TOKENS, ...TOOL_TOKENS, "<|constrain|>", "<|python_tag|>"].join("\n");
  const { tokens } = await server.post("/tokenize", { model, content, with_pieces: true }, signal);
  const pieces = asObjects(tokens).map(({ piece }) => asString(piece));
  return [...new Set(pieces)].filter((piece) => /^[<[\]｜].*(\p{L}|\|).*[>[\]｜]$/u.test(piece));
}

/** Undefined for a template that only the server's own Jinja can run. */
function readTemplate(source: string, edges: EdgeTokens): ChatTemplate | undefined {
  try {
    return source ? new ChatTemplate(source, edges) : undefined;
  } catch {
    return undefined;
  }
}

export async function openLlamaServer(
  server: Server,
  settings: ModelSettings,
  { signal }: OpenOptions,
): Promise<Model> {
  const models = asObjects((await server.get("/v1/models", signal)).data);
  const name = settings.model ?? onlyModel(server, models);
  // A server with one model answers to any name.
  const listed = models.length === 1 ? models[0] : models.find(({ id }) => id === name);
  const props = await server.get(`/props?${new URLSearchParams({ model: name })}`, signal);
  const source = asString(props.chat_template);
  const bos = asString(props.bos_token);
  const template = readTemplate(source, { bos, eos: asString(props.eos_token) });
  const { n_ctx: slotSize, params } = asObject(props.default_generation_settings);
  const served = readSampling(asObject(params));
  const isStock = JSON.stringify(served) === JSON.stringify(STOCK_SAMPLING);
  const info: ModelInfo = {
    name,
    runtime: "llama-server",
    url: server.url,
    contextSize: asNumber(Math.min(asNumber(slotSize) ?? Infinity, settings.contextSize ?? Infinity)),
    parameters: asNumber(asObject(listed?.meta).n_params),
    templateHash: shortHash(source),
    nativeTools: template?.nativeTools ?? asObject(props.chat_template_caps).supports_tools !== false,
    raw: template !== undefined,
    sampling: defaultSampling(template?.reasons ?? false, isStock ? {} : served, settings.sampling),
    think: settings.think,
  };
  if (!template) return chatModel(server, "/v1", info);

  const [markers, { tokens: opening }] = await Promise.all([
    findMarkers(server, name, source, signal),
    server.post("/tokenize", { model: name, content: "", add_special: true }, signal),
  ]);
  return new LlamaServerModel(
    server,
    info,
    template,
    markers,
    Array.isArray(opening) ? asNumber(opening[0]) : undefined,
  );
}

class LlamaServerModel implements Model {
  readonly info: ModelInfo;
  readonly #server: Server;
  readonly #template: ChatTemplate;
  readonly #markers: string[];
  readonly #controlTokens: RegExp;
  /** The token with which every prompt must start, if the model has one. */
  readonly #bos: number | undefined;
  readonly #chat: Model;

  constructor(server: Server, info: ModelInfo, template: ChatTemplate, markers: string[], bos: number | undefined) {
    this.info = info;
    this.#server = server;
    this.#template = template;
    this.#markers = markers;
    this.#controlTokens = controlTokenPattern(
      markers.filter((marker) => info.nativeTools || !TOOL_TOKENS.includes(marker)),
    );
    this.#bos = bos;
    this.#chat = chatModel(server, "/v1", info);
  }

  async *generate(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    if (hasImages(request.messages)) return yield* this.#chat.generate(request, signal);
    const { marked, mark } = this.#render(request);
    const prompt = mark ? marked.replaceAll(mark, "") : marked;
    const { prefill = "" } = request;
    const tokens = await this.#tokenize(marked + prefill, mark, signal);
    const { contextSize = Infinity } = this.info;
    const room = contextSize - tokens.length;
    const body = this.#body(request, Math.min(room, request.maxTokens ?? room));
    // The server gets token numbers, which would tell a reader nothing.
    yield { type: "sent", request: { ...body, prompt: prompt + prefill }, prompt };
    if (room < 1) throw contextOverflow(tokens.length, contextSize);

    // The token that ends a reply comes as text too, so a marker waits until the next frame shows what it was.
    const builder = new TextEventBuilder();
    let held = { marker: "", position: 0 };
    for await (const frame of this.#server.stream("/completion", { ...body, prompt: tokens }, signal)) {
      const position = asNumber(frame.tokens_predicted) ?? 0;
      const content = asString(frame.content);
      const marker = (!frame.stop && this.#markers.find((known) => content.endsWith(known))) || "";
      const wasEnding = frame.stop_type === "eos" && position === held.position;
      const { probability } = leastProbability(frame.completion_probabilities);
      if (!wasEnding) yield* builder.createEvents(held.marker);
      yield* builder.createEvents(content.slice(0, content.length - marker.length), probability, marker !== "");
      held = { marker, position };
      if (!frame.stop) continue;
      const usage = {
        promptTokens: tokens.length,
        outputTokens: position,
        ...defined({ cachedTokens: asNumber(asObject(frame.timings).cache_n) }),
      };
      return yield { type: "finished", reason: frame.stop_type === "limit" ? "length" : "stop", usage };
    }
    throw this.#server.cutShort();
  }

  async countTokens(request: ModelRequest, signal: AbortSignal): Promise<number> {
    const { marked, mark } = this.#render(request);
    return (await this.#tokenize(marked, mark, signal)).length;
  }

  #render(request: ModelRequest): { marked: string; mark: string | undefined } {
    const { mark, ...conversation } = guardControlTokens(request, this.#controlTokens);
    return { marked: this.#template.render(conversation, request.think ?? this.info.think), mark };
  }

  #body(request: ModelRequest, maxTokens: number): JsonObject {
    const body = {
      model: this.info.name,
      stream: true,
      cache_prompt: true,
      n_predict: asNumber(maxTokens) ?? -1,
      stop: [...(request.stop ?? [])],
      repeat_penalty: 1,
      ...(request.probabilities && { n_probs: 1 }),
      ...samplingFields(this.info.sampling, request.sampling),
      // Any other control token is left out of the text.
      preserved_tokens: this.#markers,
    };
    if (!request.constraint) return body;
    const trigger = pendingTrigger(request);
    const grammar = schemaGrammar(request.constraint.schema, trigger, {
      bareQuotes: Boolean(request.constraint.after),
    });
    if (!trigger) return { ...body, grammar };
    return {
      ...body,
      grammar,
      grammar_lazy: true,
      grammar_triggers: [{ type: WORD_TRIGGER, value: trigger }],
      preserved_tokens: [...new Set([...this.#markers, trigger])],
    };
  }

  async #tokenize(prompt: string, mark: string | undefined, signal: AbortSignal): Promise<number[]> {
    const tokens = await tokenizeGuarded(prompt, mark, async (content) => {
      const answer = await this.#server.post("/tokenize", { model: this.info.name, content }, signal);
      return [answer.tokens].flat().filter((token) => typeof token === "number");
    });
    return this.#bos === undefined || tokens[0] === this.#bos ? tokens : [this.#bos, ...tokens];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.close();
  }
}
