import type { Message } from "../protocol/messages.ts";

export function joinTexts(...texts: (string | undefined)[]): string {
  // Unlike `join`, this copies nothing, so merging a long run of messages takes linear time.
  return texts.reduce<string>((joined, text = "") => (joined && text ? `${joined}\n\n${text}` : joined || text), "");
}

function merge(earlier: Message, later: Message): Message | undefined {
  const content = joinTexts(earlier.content, later.content);
  // A remark in the middle of a tool loop joins the message before it: as a new turn it would make templates drop
  // the loop's reasoning, and with that the cached prefix.
  if (later.role === "system" && earlier.role !== "assistant") return { ...earlier, content };
  if (earlier.role === "user" && later.role === "user") {
    const images = [...(earlier.images ?? []), ...(later.images ?? [])];
    return { role: "user", content, ...(images.length > 0 && { images }) };
  }
  if (earlier.role === "assistant" && later.role === "assistant" && !earlier.calls?.length)
    return { ...later, content, reasoning: joinTexts(earlier.reasoning, later.reasoning) };
  return undefined;
}

function isEmptyReply(message: Message): boolean {
  return message.role === "assistant" && message.content === "" && !message.calls?.length;
}

/** The order that every template accepts: at most one system message, then the user, and no role twice in a row. */
export function tidyHistory(messages: readonly Message[]): Message[] {
  const tidy: Message[] = [];
  for (const message of messages) {
    const last = tidy.at(-1);
    const merged = last && merge(last, message);
    if (merged) tidy.splice(-1, 1, merged);
    else if (message.role === "system" && last) tidy.push({ role: "user", content: message.content });
    else if (!isEmptyReply(message)) tidy.push(message);
  }
  const opening = tidy[0]?.role === "system" ? 1 : 0;
  if (tidy[opening]?.role !== "user") tidy.splice(opening, 0, { role: "user", content: "" });
  return tidy;
}

export function hasImages(messages: readonly Message[]): boolean {
  return messages.some((message) => message.role === "user" && message.images?.length);
}
