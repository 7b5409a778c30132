import { joinTexts } from "../prompt/history.ts";
import type { AssistantMessage, Message, ToolCall, ToolMessage } from "../protocol/messages.ts";
import { tooLarge } from "./failure.ts";

const MOST_MESSAGES = 20_000;
/** Claude Code opens its instructions with this line, and changes it with every request. No cache survives that. */
const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/;
const NO_RESULT = "The client gave no result for this call.";

/** A reply of the model's, and what followed it up to the next. */
interface Round {
  reply?: AssistantMessage;
  results: ToolMessage[];
  rest: Message[];
}

/** A client's history as templates need it: each call has an id, and right after the calls come their results, in order. */
export function mendHistory(messages: readonly Message[]): Message[] {
  if (messages.length > MOST_MESSAGES) throw tooLarge("A history", MOST_MESSAGES, "messages");
  return roundsOf(messages).flatMap(({ reply, results, rest }) => {
    if (!reply?.calls?.length) return [...(reply ? [reply] : []), ...results.map(orphan), ...rest];
    const byId = Map.groupBy(results, ({ callId }) => callId || undefined);
    const unlabelled = Map.groupBy(byId.get(undefined) ?? [], ({ name }) => name);
    const used = new Set<ToolMessage | undefined>();
    const calls = withDistinctIds(reply.calls);
    const answers = reply.calls.map(({ id, name }, index): Message => {
      const result = byId.get(id)?.shift() ?? unlabelled.get(name)?.shift() ?? unlabelled.get("")?.shift();
      used.add(result);
      return { role: "tool", callId: calls[index]?.id ?? id, name, content: result?.content ?? NO_RESULT };
    });
    return [{ ...reply, calls }, ...answers, ...results.filter((result) => !used.has(result)).map(orphan), ...rest];
  });
}

function roundsOf(messages: readonly Message[]): Round[] {
  let round: Round = { results: [], rest: [] };
  const rounds = [round];
  for (const message of messages) {
    if (message.role === "tool") round.results.push(message);
    else if (message.role === "user") round.rest.push(message);
    else if (message.role === "system")
      round.rest.push({ ...message, content: message.content.replace(BILLING_LINE, "") });
    else if (round.reply && !round.results.length && !round.rest.length) extend(round.reply, message);
    else {
      round = { reply: { ...message, calls: [...(message.calls ?? [])] }, results: [], rest: [] };
      rounds.push(round);
    }
  }
  return rounds;
}

/** Some clients send a reply's reasoning, text and calls as a message each. */
function extend(reply: AssistantMessage, { content, reasoning, calls = [] }: AssistantMessage): void {
  reply.content = joinTexts(reply.content, content);
  reply.reasoning = joinTexts(reply.reasoning, reasoning);
  for (const call of calls) reply.calls?.push(call);
}

/** The ids that it makes depend only on position, so that the prompt is the same next time. */
function withDistinctIds(calls: ToolCall[]): ToolCall[] {
  const ids = new Set(calls.map(({ id }) => id));
  return ids.size === calls.length && !ids.has("") ? calls : calls.map((call, index) => ({ ...call, id: `#${index}` }));
}

/** A result whose call the client has dropped. Servers refuse one in its own role. */
function orphan({ content }: ToolMessage): Message {
  return { role: "user", content: `The result of an earlier tool call:\n${content}` };
}
