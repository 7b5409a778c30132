import type { BareServer } from "../evals/bare/server.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Model } from "../protocol/model.ts";
import { asObjects } from "../runtimes/fields.ts";
import type { Question } from "./examiner.ts";
import type { ServerView } from "./server-view.ts";
import type { Visit } from "./through-callwright.ts";
import { modelCalls, type Transcript } from "./transcript.ts";

/** Asks the bare server, and recovers what it does not show by itself. */
export class BareRoute {
  readonly #visit: Visit;
  readonly #server: BareServer;
  readonly #view: ServerView;
  readonly model: Model;

  constructor(visit: Visit, server: BareServer, view: ServerView, model: Model) {
    this.#visit = visit;
    this.#server = server;
    this.#view = view;
    this.model = model;
  }

  /** `fields` go with the first request only, since a forced call would otherwise never let the model answer. */
  async ask(question: Question, fields: JsonObject = {}): Promise<Transcript> {
    this.#server.amend = (body) => {
      const { stream_options: _, ...unstreamed } = body;
      if (asObjects(body.messages).length > 1) return body;
      return { ...(fields.stream === false ? unstreamed : body), ...fields };
    };
    const transcript = await this.#visit.examiner.ask(this.model, "bare", question);
    for (const exchange of transcript.exchanges) {
      exchange.request = this.#server.amend(exchange.request as JsonObject);
      exchange.prompt = await this.#view.render(exchange.request);
    }
    transcript.window = (await this.#view.loadedContext()) ?? transcript.window;
    return transcript;
  }

  /** Adds the raw text of the first reply or, where that cannot be had, a sign of whether the tools were sent on. */
  async lookBehind(transcript: Transcript, question: Question): Promise<void> {
    const { model, examiner } = this.#visit;
    const [first] = transcript.exchanges;
    if (!first) return;
    if (model.info.raw && model.info.nativeTools) {
      // The same template, seed and settings, with no parser in the way.
      const again = await examiner.ask(model, "bare", { ...question, check: "raw", steps: 1 });
      const raw = again.exchanges[0]?.raw;
      if (raw?.includes(first.text.trim())) first.raw = raw;
    } else if (first.prompt === undefined && first.usage && !modelCalls(transcript).length) {
      const plain = await this.ask({ check: "prompt", prompt: question.prompt, tools: [], maxTokens: 1 });
      const without = plain.exchanges[0]?.usage?.promptTokens;
      if (without) transcript.toolsCounted = first.usage.promptTokens > without;
    }
  }
}
