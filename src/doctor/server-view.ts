import { CallwrightError } from "../protocol/errors.ts";
import type { Json, JsonObject } from "../protocol/json.ts";
import type { ModelInfo } from "../protocol/model.ts";
import { asNumber, asObject, asObjects, asString } from "../runtimes/fields.ts";
import type { Server } from "../runtimes/http.ts";

/** Ollama loads the model in order to render a prompt. */
const PATIENCE_MS = 120_000;

/** What a server will tell about itself. Each answer is undefined where it will not. */
export class ServerView {
  readonly #server: Server;
  readonly #info: ModelInfo;
  readonly #signal: AbortSignal;

  constructor(server: Server, info: ModelInfo, signal: AbortSignal) {
    this.#server = server;
    this.#info = info;
    this.#signal = signal;
  }

  /** The prompt that the server's own template makes of a chat request. */
  async render(request: Json): Promise<string | undefined> {
    const { stream_options: _, ...body }: JsonObject = { ...asObject(request), stream: false, max_tokens: 1 };
    const { runtime } = this.#info;
    if (runtime === "llama-server") return asString((await this.#ask("/apply-template", body)).prompt) || undefined;
    if (runtime !== "ollama") return undefined;
    const answer = await this.#ask("/v1/chat/completions", { ...body, _debug_render_only: true });
    return asString(asObject(answer._debug_info).rendered_template) || undefined;
  }

  /** The context with which Ollama has the model loaded now, which is set by the latest request. */
  async loadedContext(): Promise<number | undefined> {
    if (this.#info.runtime !== "ollama") return undefined;
    const running = asObjects((await this.#ask("/api/ps")).models);
    return asNumber(running.find(({ digest }) => digest === this.#info.digest)?.context_length);
  }

  async quantisation(): Promise<string | undefined> {
    if (this.#info.runtime !== "ollama") return undefined;
    const { details } = await this.#ask("/api/show", { model: this.#info.name });
    return asString(asObject(details).quantization_level) || undefined;
  }

  async #ask(path: string, body?: JsonObject): Promise<JsonObject> {
    const timeout = AbortSignal.timeout(PATIENCE_MS);
    const signal = AbortSignal.any([this.#signal, timeout]);
    try {
      return await (body ? this.#server.post(path, body, signal) : this.#server.get(path, signal));
    } catch (error) {
      if (error instanceof CallwrightError || timeout.aborted) return {};
      throw error;
    }
  }
}
