import { CallwrightError } from "../../protocol/errors.ts";
import type { Json, JsonObject } from "../../protocol/json.ts";
import type { Model, ModelInfo } from "../../protocol/model.ts";
import { asObject, asObjects } from "../../runtimes/fields.ts";
import { Server, ServerRefusal } from "../../runtimes/http.ts";
import { openOpenAi } from "../../runtimes/openai/model.ts";

/** The model's server as other clients meet it: through `/chat/completions`, with its own template and parser. */
export class BareServer extends Server {
  /** Changes each chat request on its way out, for fields that Callwright itself never sends. */
  amend = (body: JsonObject): JsonObject => body;
  readonly #info: ModelInfo;

  constructor(info: ModelInfo) {
    if (!info.url)
      throw new CallwrightError(
        "USAGE",
        `--bare measures a server, and ${info.name} runs on none. Name one with --url.`,
      );
    super(info.url, process.env.CALLWRIGHT_API_KEY?.trim());
    this.#info = info;
  }

  /** Disposing of the model closes this server's connections. */
  open(signal: AbortSignal): Promise<Model> {
    const { name, sampling, think } = this.#info;
    return openOpenAi(this, { model: name, sampling, think }, { signal });
  }

  override async *stream(path: string, given: Json, signal: AbortSignal): AsyncGenerator<JsonObject> {
    const body = this.amend(asObject(given));
    let mayHang = true;
    try {
      const frames = body.stream ? super.stream(path, body, signal) : [await this.post(path, body, signal)];
      for await (const frame of frames) {
        mayHang &&= !asObjects(frame.choices).some((choice) => choice.finish_reason);
        yield frame;
      }
    } catch (error) {
      mayHang = error instanceof ServerRefusal && error.status === 500;
      throw error;
    } finally {
      // A parser error can leave Ollama's model deaf to every later request until it is unloaded.
      if (mayHang && this.#info.runtime === "ollama")
        await this.post("/api/generate", { model: this.#info.name, keep_alive: 0 }, signal).catch(() => {});
    }
  }
}
