import { escapedMark } from "../prompt/control-tokens.ts";
import type { ModelEvent } from "../protocol/model.ts";
import { undecidedFrom } from "./raw.ts";
import { TextEventBuilder } from "./text-events.ts";

/** Takes the guard's mark out of a reply, so that text which the model copies comes back as it was. */
export async function* unmarked(events: AsyncIterable<ModelEvent>, mark?: string): AsyncGenerator<ModelEvent> {
  if (!mark) return yield* events;
  const spellings = [mark, escapedMark(mark)];
  const clean = (text: string) => spellings.reduce((rest, spelling) => rest.replaceAll(spelling, ""), text);

  const builder = new TextEventBuilder();
  let held = "";
  for await (const event of events) {
    if (event.type === "text") {
      const text = clean(held + event.text);
      const end = undecidedFrom(text, spellings);
      held = text.slice(end);
      yield* builder.createEvents(text.slice(0, end), event.probability, held !== "");
      continue;
    }
    yield* builder.createEvents(held);
    held = "";
    if (event.type === "reasoning") yield { ...event, text: clean(event.text) };
    else if (event.type === "call") yield { ...event, arguments: clean(event.arguments) };
    else yield event;
  }
}
