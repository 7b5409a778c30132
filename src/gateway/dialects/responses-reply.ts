import type { JsonObject } from "../../protocol/json.ts";
import type { ToolCall } from "../../protocol/messages.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Frames } from "../dialect.ts";
import type { Failure } from "../failure.ts";
import { openAiError } from "./openai.ts";
import { EVENT_STREAM, endingOf, namedEvent, newId, unixTime } from "./writing.ts";

/** A tool as the client knows it. */
export interface Declared {
  name: string;
  namespace: string | undefined;
  isCustom: boolean;
}

type Tools = ReadonlyMap<string, Declared>;

/** Text and reasoning stream alike, under different names. Clients show reasoning only when it is a summary. */
const PROSE = {
  text: {
    idPrefix: "msg_",
    item: (id: string, content: JsonObject[]) => ({ type: "message", id, role: "assistant", content }),
    part: (text: string): JsonObject => ({ type: "output_text", text, annotations: [] }),
    partEvent: "content_part",
    textEvent: "output_text",
    fields: { content_index: 0, logprobs: [] },
  },
  reasoning: {
    idPrefix: "rs_",
    item: (id: string, summary: JsonObject[]) => ({ type: "reasoning", id, summary }),
    part: (text: string): JsonObject => ({ type: "summary_text", text }),
    partEvent: "reasoning_summary_part",
    textEvent: "reasoning_summary_text",
    fields: { summary_index: 0 },
  },
};

interface Prose {
  kind: (typeof PROSE)[keyof typeof PROSE];
  id: string;
  text: string;
}

function newProse(kind: Prose["kind"], text = ""): Prose {
  return { kind, id: newId(kind.idPrefix), text };
}

function proseItem({ kind, id, text }: Prose, status = "completed"): JsonObject {
  return { ...kind.item(id, [kind.part(text)]), status };
}

/** A call's item, with the field that holds its payload and the events in which that streams. */
function describeCall(call: ToolCall, tools: Tools) {
  const { name = call.name, namespace, isCustom } = tools.get(call.name) ?? {};
  const [type, field, payload] = isCustom
    ? (["custom_tool_call", "input", String(call.arguments.input)] as const)
    : (["function_call", "arguments", JSON.stringify(call.arguments)] as const);
  const id = newId(isCustom ? "ctc_" : "fc_");
  const item = { type, id, call_id: call.id, name, ...(namespace && { namespace }), [field]: payload };
  return { item: { ...item, status: "completed" }, field, payload };
}

function newResponse(model: string) {
  const pending = { status: "in_progress", error: null, incomplete_details: null, usage: null };
  return { id: newId("resp_"), object: "response", created_at: unixTime(), model, ...pending };
}

function ending(turn: Turn) {
  const { promptTokens, outputTokens, cachedTokens = 0 } = turn.usage;
  const isCut = endingOf(turn) === "length";
  return {
    status: isCut ? "incomplete" : "completed",
    incomplete_details: isCut ? { reason: "max_output_tokens" } : null,
    usage: {
      input_tokens: promptTokens,
      input_tokens_details: { cached_tokens: cachedTokens },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: promptTokens + outputTokens,
    },
  };
}

export function wholeResponse(turn: Turn, model: string, tools: Tools): JsonObject {
  const prose = [newProse(PROSE.reasoning, turn.reasoning), newProse(PROSE.text, turn.content)];
  const output = [
    ...prose.filter(({ text }) => text).map((written) => proseItem(written)),
    ...turn.calls.map((call) => describeCall(call, tools).item),
  ];
  return { ...newResponse(model), ...ending(turn), output };
}

export class ResponseEvents implements Frames {
  readonly contentType = EVENT_STREAM.contentType;
  readonly patienceMs = EVENT_STREAM.patienceMs;
  readonly streamsOverflow = true;
  readonly #response: JsonObject;
  readonly #tools: Tools;
  readonly #done: JsonObject[] = [];
  #open: Prose | undefined;
  #sequence = 0;

  constructor(model: string, tools: Tools) {
    this.#response = newResponse(model);
    this.#tools = tools;
  }

  start(): string {
    return this.#snapshot("created") + this.#snapshot("in_progress");
  }

  reasoning(text: string): string {
    return this.#write(PROSE.reasoning, text);
  }

  text(text: string): string {
    return this.#write(PROSE.text, text);
  }

  /** Codex counts only real events as signs of life. */
  keepAlive(): string {
    return this.#snapshot("in_progress");
  }

  finish(turn: Turn): string {
    const fields = ending(turn);
    const items = this.#close() + turn.calls.map((call) => this.#call(call)).join("");
    return items + this.#snapshot(fields.status, fields);
  }

  fail(failure: Failure): string {
    const { code, message } = openAiError(failure).error;
    return this.#snapshot("failed", { status: "failed", error: { code, message } });
  }

  #write(kind: Prose["kind"], delta: string): string {
    let opening = "";
    if (this.#open?.kind !== kind) {
      opening = this.#close();
      this.#open = newProse(kind);
      opening += this.#itemEvent("output_item.added", {
        item: { ...kind.item(this.#open.id, []), status: "in_progress" },
      });
      opening += this.#proseEvent(this.#open, `${kind.partEvent}.added`, { part: kind.part("") });
    }
    this.#open.text += delta;
    return opening + this.#proseEvent(this.#open, `${kind.textEvent}.delta`, { delta });
  }

  #close(): string {
    const prose = this.#open;
    if (!prose) return "";
    this.#open = undefined;
    const { kind, text } = prose;
    return (
      this.#proseEvent(prose, `${kind.textEvent}.done`, { text }) +
      this.#proseEvent(prose, `${kind.partEvent}.done`, { part: kind.part(text) }) +
      this.#complete(proseItem(prose))
    );
  }

  #call(call: ToolCall): string {
    const { item, field, payload } = describeCall(call, this.#tools);
    return (
      this.#itemEvent("output_item.added", { item: { ...item, [field]: "", status: "in_progress" } }) +
      this.#itemEvent(`${item.type}_${field}.delta`, { item_id: item.id, delta: payload }) +
      this.#itemEvent(`${item.type}_${field}.done`, { item_id: item.id, name: item.name, [field]: payload }) +
      this.#complete(item)
    );
  }

  #complete(item: JsonObject): string {
    const event = this.#itemEvent("output_item.done", { item });
    this.#done.push(item);
    return event;
  }

  /** Clients replace what they have gathered with this, so it holds the open item too. */
  #snapshot(name: string, fields: object = {}): string {
    const output = this.#open ? [...this.#done, proseItem(this.#open, "in_progress")] : this.#done;
    return this.#event(name, { response: { ...this.#response, output, ...fields } });
  }

  #proseEvent({ kind, id }: Prose, name: string, fields: object): string {
    return this.#itemEvent(name, { item_id: id, ...kind.fields, ...fields });
  }

  #itemEvent(name: string, fields: object): string {
    return this.#event(name, { output_index: this.#done.length, ...fields });
  }

  #event(name: string, fields: object): string {
    return namedEvent({ type: `response.${name}`, sequence_number: this.#sequence++, ...fields });
  }
}
