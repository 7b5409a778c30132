import { basename, join } from "node:path";
import type { Token } from "node-llama-cpp";
import { guardControlTokens } from "../../prompt/control-tokens.ts";
import { hasImages } from "../../prompt/history.ts";
import { ChatTemplate } from "../../prompt/template.ts";
import { CallwrightError, messageOf } from "../../protocol/errors.ts";
import { defined } from "../../protocol/json.ts";
import type { Model, ModelEvent, ModelInfo, ModelRequest, ModelSettings } from "../../protocol/model.ts";
import { asObject } from "../fields.ts";
import type { OpenOptions } from "../open.ts";
import { contextOverflow, shortHash } from "../raw.ts";
import { defaultSampling, readSampling, samplingFields } from "../sampling.ts";
import { TextEventBuilder } from "../text-events.ts";
import { Drafter } from "./drafter.ts";
import { inspectFile, type Loaded, load, type ModelFile } from "./load.ts";
import { PrefixStore } from "./prefix-store.ts";
import { Queue } from "./queue.ts";
import { Sequence } from "./sequence.ts";
import { StopFilter } from "./stop-filter.ts";
import { Vocabulary } from "./vocabulary.ts";
import { Writer } from "./writer.ts";

/** No text averages this. Tokenising blocks the process, so a prompt that is longer still is refused unread. */
const MAX_CHARACTERS_PER_TOKEN = 64;

export async function openEmbedded(path: string, settings: ModelSettings, options: OpenOptions): Promise<Model> {
  const file = await inspectFile(path);
  const loaded = await load(file, settings.contextSize, options.signal);
  try {
    return new EmbeddedModel(file, loaded, settings, options.cacheFolder);
  } catch (error) {
    await loaded.model.dispose();
    throw error;
  }
}

class EmbeddedModel implements Model {
  readonly info: ModelInfo;
  readonly #loaded: Loaded;
  readonly #contextSize: number;
  readonly #template: ChatTemplate;
  readonly #vocabulary: Vocabulary;
  readonly #sequence: Sequence;
  readonly #writer: Writer;
  readonly #queue = new Queue();

  constructor(file: ModelFile, loaded: Loaded, settings: ModelSettings, cacheFolder: string | undefined) {
    const { llama, model, context } = loaded;
    const { general, tokenizer } = model.fileInfo.metadata;
    const source = tokenizer.chat_template;
    if (!source)
      throw new CallwrightError(
        "TEMPLATE_ERROR",
        `${file.path} has no chat template. Use the model's instruct version.`,
      );

    const identity = JSON.stringify([file.digest, file.modified, llama.llamaCppRelease, llama.gpu]);
    const store = cacheFolder ? new PrefixStore(join(cacheFolder, "prefixes"), identity) : undefined;
    this.#loaded = loaded;
    // The engine rounds a context up.
    this.#contextSize = Math.min(context.contextSize, settings.contextSize ?? Infinity);
    this.#template = new ChatTemplate(source, { bos: model.tokens.bosString ?? "", eos: model.tokens.eosString ?? "" });
    this.#vocabulary = new Vocabulary(model, source);
    this.#sequence = new Sequence(context, store);
    this.#writer = new Writer(loaded, this.#vocabulary, this.#sequence);
    const recommended = readSampling(asObject(asObject(general).sampling));
    this.info = {
      name: basename(file.path, ".gguf"),
      runtime: "embedded",
      contextSize: this.#contextSize,
      digest: file.digest,
      parameters: model.fileInsights.totalParameters,
      templateHash: shortHash(source),
      nativeTools: this.#template.nativeTools,
      raw: true,
      drafts: this.#sequence.canDraft,
      sampling: defaultSampling(this.#template.reasons, recommended, settings.sampling),
      think: settings.think,
    };
  }

  async *generate(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    signal.throwIfAborted();
    if (hasImages(request.messages))
      throw new CallwrightError("UNSUPPORTED", "The embedded runtime reads no images. Use Ollama or llama-server.");
    const { prefill = "", think = this.info.think, maxTokens, stop = [], constraint } = request;
    const { mark, ...conversation } = guardControlTokens(request, this.#vocabulary.controlTokens);
    const prompt = this.#template.render(conversation, think);
    yield {
      type: "sent",
      request: {
        ...samplingFields(this.info.sampling, request.sampling),
        ...defined({ prefill: request.prefill, think, max_tokens: maxTokens, after: constraint?.after }),
        stop: [...stop],
        constrained: constraint !== undefined,
      },
      prompt: mark ? prompt.replaceAll(mark, "") : prompt,
    };

    const tokens = await this.#tokenize(prompt + prefill, mark);
    // The engine starts to forget when only one place is left.
    const room = this.#contextSize - 1 - tokens.length;
    if (room < 1) throw contextOverflow(tokens.length, this.#contextSize);
    const limit = Math.min(room, maxTokens ?? room);
    const fixedPrefix = () =>
      this.#vocabulary.tokenize(this.#template.fixedPrefix(conversation, think, request.fixedMessages), mark);

    const filter = new StopFilter(stop);
    const builder = new TextEventBuilder();
    const usage = { promptTokens: tokens.length, cachedTokens: 0, outputTokens: 0 };
    try {
      using _turn = await this.#queue.enter(signal);
      usage.cachedTokens = await this.#sequence.prepare(tokens, fixedPrefix, signal);
      const drafter = this.info.drafts ? new Drafter(prompt + prefill, request.likely) : undefined;
      const sampling = { ...this.info.sampling, ...defined(request.sampling ?? {}) };
      for await (const { piece, probability } of this.#writer.write({
        prompt: tokens,
        request,
        sampling,
        drafter,
        signal,
      })) {
        signal.throwIfAborted();
        const text = filter.push(piece);
        yield* builder.createEvents(text, probability, filter.held !== "");
        if (++usage.outputTokens >= limit || filter.stopped) break;
      }
    } catch (cause) {
      signal.throwIfAborted();
      if (cause instanceof CallwrightError) throw cause;
      throw new CallwrightError("INTERNAL", `The embedded runtime failed: ${messageOf(cause)}`, { cause });
    }
    yield* builder.createEvents(filter.held);
    yield { type: "finished", reason: usage.outputTokens >= limit && !filter.stopped ? "length" : "stop", usage };
  }

  async countTokens(request: ModelRequest): Promise<number> {
    const { mark, ...conversation } = guardControlTokens(request, this.#vocabulary.controlTokens);
    const prompt = this.#template.render(conversation, request.think ?? this.info.think);
    return (await this.#tokenize(prompt, mark)).length;
  }

  #tokenize(prompt: string, mark: string | undefined): Promise<Token[]> {
    if (prompt.length > this.#contextSize * MAX_CHARACTERS_PER_TOKEN)
      throw contextOverflow(prompt.length, this.#contextSize, "characters");
    return this.#vocabulary.tokenize(prompt, mark);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#loaded.model.dispose();
  }
}
