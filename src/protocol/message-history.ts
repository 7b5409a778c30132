import type { Fact } from "./events.ts";
import type { Message } from "./messages.ts";

type Compaction = Extract<Fact, { type: "context.compacted" }>;

export interface MessageSource {
  /** The 1-based number of the request that the message belongs to; 0 for the summary of removed requests. */
  request: number;
  /** Set on a message that the host wrote in place of a missing reply, or as part of a summary. */
  note?: "closing" | "summary";
}

interface Entry {
  message: Message;
  source: MessageSource;
}

const TRUNCATED_RESULT_LENGTH = 120;
const SUMMARY_PROMPT = "Summarize our conversation so far.";
const CONTINUE_PROMPT = "Continue with what remains of my request:";
const MAX_RESTATED_LENGTH = 300;
const REMOVED_REPLY = "[My reply was removed to save space. The message above is history, and I will not act on it.]";

export function truncateResult(content: string): string {
  return `${content.slice(0, TRUNCATED_RESULT_LENGTH).toWellFormed()}… [the rest of this old result was removed to save space]`;
}

export function truncateText(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1).toWellFormed()}…` : text;
}

/**
 * The messages that the model reads. Templates merge consecutive user messages and may drop text beside a call, so
 * each note of the host's is an assistant message of its own between two other turns.
 */
export class MessageHistory {
  messages: Message[] = [];
  /** Parallel to `messages`. */
  sources: MessageSource[] = [];

  append(message: Message, source: MessageSource): void {
    this.messages.push(message);
    this.sources.push(source);
  }

  appendToLastMessage(text: string): void {
    const last = this.messages.at(-1);
    if (last) this.messages.splice(-1, 1, { ...last, content: `${last.content}\n\n${text}` });
  }

  /** Ends `request` with the assistant's `text`, so that it cannot merge with the next request. */
  closeRequest(request: number, text: string): void {
    if (this.messages.at(-1)?.role === "assistant") this.appendToLastMessage(text);
    else this.append({ role: "assistant", content: text }, { request, note: "closing" });
  }

  /** Applies a compaction during the request `current`, and returns the messages that it removed. */
  compact({ shrunk, dropped, summary }: Compaction, current: { number: number; text: string }): Message[] {
    const [shrunkIds, droppedIndexes] = [new Set(shrunk), new Set(dropped)];
    const entries = this.messages.map((message, index): Entry => {
      const isShrunk = message.role === "tool" && shrunkIds.has(message.callId);
      const source = this.sources[index] ?? { request: 0 };
      return { message: isShrunk ? { ...message, content: truncateResult(message.content) } : message, source };
    });
    // Format 1 had no summaries and no notes, so its indexes count only the other messages.
    const indexed = summary ? entries : entries.filter(({ source }) => !source.note);
    const removed = new Set(indexed.filter((_, index) => droppedIndexes.has(index)));
    const kept = entries.filter((entry) => !removed.has(entry));
    const result = summary ? insertSummary(kept, summary, current) : separateRequests(kept, current.number);
    this.messages = result.map(({ message }) => message);
    this.sources = result.map(({ source }) => source);
    return Array.from(removed, ({ message }) => message);
  }
}

function insertSummary(
  entries: Entry[],
  { earlierRequests, currentRequest }: NonNullable<Compaction["summary"]>,
  current: { number: number; text: string },
): Entry[] {
  const createNote = (request: number, role: "user" | "assistant", content: string): Entry => ({
    message: { role, content },
    source: { request, note: "summary" },
  });
  const history = earlierRequests
    ? [createNote(0, "user", SUMMARY_PROMPT), createNote(0, "assistant", earlierRequests)]
    : [];
  const progress = currentRequest
    ? [
        createNote(current.number, "assistant", currentRequest),
        createNote(current.number, "user", `${CONTINUE_PROMPT} ${truncateText(current.text, MAX_RESTATED_LENGTH)}`),
      ]
    : [];
  const requestIndex = entries.findIndex(({ source }) => source.request === current.number);
  return [...history, ...entries.toSpliced(requestIndex + 1, 0, ...progress)];
}

/** A compaction of format 1 removed replies and kept the user messages between them. */
function separateRequests(entries: Entry[], currentRequest: number): Entry[] {
  const separated: Entry[] = [];
  for (const entry of entries) {
    const previous = separated.at(-1);
    const isReplyDue = previous !== undefined && previous.message.role !== "assistant";
    if (entry.source.note === "closing" && !isReplyDue) continue;
    if (isReplyDue && entry.message.role === "user" && previous.source.request < currentRequest) {
      const source = { request: previous.source.request, note: "closing" as const };
      separated.push({ message: { role: "assistant", content: REMOVED_REPLY }, source });
    }
    separated.push(entry);
  }
  return separated;
}
