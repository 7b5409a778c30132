import { canonicalJson } from "../protocol/json.ts";
import type { Model, ModelSettings } from "../protocol/model.ts";
import { Queue } from "../runtimes/embedded/queue.ts";

export type LoadModel = (settings: ModelSettings, signal: AbortSignal) => Promise<Model>;

const EMBEDDED = "embedded";

/** Shares models between jobs, with one slot for each server and one for the embedded runtime. Slots are independent. */
export class SharedModel implements AsyncDisposable {
  readonly #loadModel: LoadModel;
  readonly #slots = new Map<string, ModelSlot>();

  constructor(loadModel: LoadModel) {
    this.#loadModel = loadModel;
  }

  /** Returns a model that is reloaded whenever another has replaced it in its slot. Disposing of it does nothing. */
  async open(settings: ModelSettings, signal: AbortSignal): Promise<Model> {
    const key = settings.url ?? settings.runtime ?? EMBEDDED;
    // A server on this machine may need the embedded model's memory.
    if (key !== EMBEDDED) await this.#slots.get(EMBEDDED)?.unloadIfIdle(signal);
    return this.#slots.getOrInsertComputed(key, () => new ModelSlot(this.#loadModel)).open(settings, signal);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#slots.values().map((slot) => slot.unload()));
  }
}

/** Holds one model at a time. Requests are served in order, one response at a time. */
class ModelSlot {
  readonly #loadModel: LoadModel;
  readonly #queue = new Queue();
  #loaded: { key: string; model: Model } | undefined;

  constructor(loadModel: LoadModel) {
    this.#loadModel = loadModel;
  }

  async open(settings: ModelSettings, signal: AbortSignal): Promise<Model> {
    using _lock = await this.#queue.enter(signal);
    const { info } = await this.#ensureLoaded(settings, signal);
    return {
      info,
      generate: (request, signal) => this.#generate(settings, request, signal),
      async [Symbol.asyncDispose]() {},
    };
  }

  async unloadIfIdle(signal: AbortSignal): Promise<void> {
    if (!this.#queue.isEmpty) return;
    using _lock = await this.#queue.enter(signal);
    await this.unload();
  }

  async unload(): Promise<void> {
    await using _model = this.#loaded?.model;
    this.#loaded = undefined;
  }

  async *#generate(settings: ModelSettings, ...[request, signal]: Parameters<Model["generate"]>) {
    using _lock = await this.#queue.enter(signal);
    yield* (await this.#ensureLoaded(settings, signal)).generate(request, signal);
  }

  async #ensureLoaded(settings: ModelSettings, signal: AbortSignal): Promise<Model> {
    const key = canonicalJson(settings);
    if (this.#loaded?.key === key) return this.#loaded.model;
    await this.unload();
    this.#loaded = { key, model: await this.#loadModel(settings, signal) };
    return this.#loaded.model;
  }
}
