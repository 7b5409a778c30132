import { hash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { Model, ModelEvent, ModelRequest } from "../../src/protocol/model.ts";

/** Replays a model's replies to the requests that it has met, so that a changed set-up runs only what it changes. */
export class ReplyCache implements Model {
  readonly info: Model["info"];
  readonly #model: Model;
  readonly #file: string;
  readonly #recordings: Map<string, ModelEvent[]>;
  #trial = { tokensLeft: Infinity, stop: new AbortController() };

  constructor(model: Model, file: string) {
    this.info = model.info;
    this.#model = model;
    this.#file = file;
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
    this.#recordings = new Map(lines.map((line) => JSON.parse(line)));
  }

  /** Gives nothing if the model writes more than `tokens`. A limit in seconds would let a replay go further. */
  async limited<Result>(tokens: number, run: (signal: AbortSignal) => Promise<Result>): Promise<Result | undefined> {
    for (;;) {
      this.#trial = { tokensLeft: tokens, stop: new AbortController() };
      const { signal } = this.#trial.stop;
      const result = await run(signal).catch((error) => (signal.aborted ? undefined : Promise.reject(error)));
      if (!signal.aborted || this.#trial.tokensLeft < 0) return result;
    }
  }

  async *generate(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const key = this.#keyOf(request);
    const trial = this.#trial;
    for await (const event of this.#recordings.get(key) ?? this.#record(key, request, signal)) {
      if (event.type === "text" && --trial.tokensLeft < 0) trial.stop.abort();
      signal.throwIfAborted();
      yield event;
      if (event.type === "finished") return;
    }
    // The reply was broken off when it was recorded, and more is wanted now, so the trial starts again.
    this.#recordings.delete(key);
    trial.stop.abort();
    signal.throwIfAborted();
  }

  async *#record(key: string, request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const events: ModelEvent[] = [];
    try {
      for await (const event of this.#model.generate(request, signal)) {
        events.push(event);
        yield event;
      }
    } finally {
      this.#recordings.set(key, events);
      appendFileSync(this.#file, `${JSON.stringify([key, events])}\n`);
    }
  }

  /** Ids and a job's folder differ from run to run. */
  #keyOf({ likely: _, ...request }: ModelRequest): string {
    const isId = (key: string, value: unknown) => /^(?:id|callId)$/.test(key) && typeof value === "string";
    const text = JSON.stringify([this.info.digest, request], (key, value) => (isId(key, value) ? "" : value));
    return hash("sha1", text.replace(/callwright-eval-\w+/g, ""));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#model[Symbol.asyncDispose]();
  }
}
