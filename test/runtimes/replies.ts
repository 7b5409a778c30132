import type { ToolSpec } from "../../src/protocol/messages.ts";
import type { Model, ModelEvent, ModelRequest } from "../../src/protocol/model.ts";

export const lookupStock: ToolSpec = {
  name: "lookup_stock",
  description: "Says how many of an item are in stock.",
  parameters: {
    type: "object",
    properties: { sku: { type: "string", description: "The item.", pattern: "^[A-Z]-\\d{3}$" } },
    required: ["sku"],
  },
};

export function ask(content: string, rest: Partial<ModelRequest> = {}): ModelRequest {
  return { messages: [{ role: "user", content }], tools: [], ...rest };
}

/** A whole reply, by kind of event. */
export async function reply(model: Model, request: ModelRequest, signal = new AbortController().signal) {
  const events = await Array.fromAsync(model.generate(request, signal));
  const all = <Type extends ModelEvent["type"]>(type: Type) =>
    events.filter((event): event is Extract<ModelEvent, { type: Type }> => event.type === type);
  const [{ reason, usage }] = all("finished");
  return {
    events,
    sent: all("sent")[0],
    text: all("text")
      .map(({ text }) => text)
      .join(""),
    reasoning: all("reasoning")
      .map(({ text }) => text)
      .join(""),
    calls: all("call").map(({ name, arguments: args }) => [name, args]),
    reason,
    usage,
  };
}
