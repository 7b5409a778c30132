import type { Awaitable, JsonObject } from "../protocol/json.ts";
import type { FinishReason, Model, ModelEvent, ModelInfo, ModelRequest } from "../protocol/model.ts";

/** A string is the model's raw text, which is parsed like a real model's. An error is thrown as the runtime's. */
export type ScriptedReply =
  string | { text?: string; calls?: { name: string; arguments?: JsonObject }[]; finish?: FinishReason } | Error;

type Author = (request: ModelRequest, index: number) => Awaitable<ScriptedReply>;

export interface ScriptedModel extends Model {
  /** Every request so far. */
  readonly requests: readonly ModelRequest[];
}

/** A model that gives these replies in order, or whatever a function makes of each request. */
export function scriptedModel(
  script: readonly (ScriptedReply | Author)[] | Author,
  info?: Partial<ModelInfo>,
): ScriptedModel {
  const requests: ModelRequest[] = [];
  return {
    info: { name: "scripted", runtime: "scripted", nativeTools: true, raw: false, sampling: {}, ...info },
    requests,
    async *generate(request, signal): AsyncIterable<ModelEvent> {
      signal.throwIfAborted();
      const index = requests.push(request) - 1;
      const entry = typeof script === "function" ? script : script[index];
      if (entry === undefined) throw new Error(`The script has ${index} replies, and the model was asked for another.`);
      yield { type: "sent", request: { reply: index } };

      const reply = typeof entry === "function" ? await entry(request, index) : entry;
      signal.throwIfAborted();
      if (reply instanceof Error) throw reply;
      const { text, calls = [], finish = "stop" } = typeof reply === "string" ? { text: reply } : reply;
      if (text) yield { type: "text", text };
      for (const call of calls)
        yield { type: "call", name: call.name, arguments: JSON.stringify(call.arguments ?? {}) };
      yield { type: "finished", reason: finish, usage: { promptTokens: 0, outputTokens: 0 } };
    },
    async [Symbol.asyncDispose]() {},
  };
}
