import type { Fact } from "../protocol/events.ts";
import { truncateResult } from "../protocol/message-history.ts";
import type { Message } from "../protocol/messages.ts";
import type { RunState } from "../protocol/run-state.ts";
import { summarizeEarlierRequests, summarizeProgress } from "./context-summary.ts";

type Compaction = Extract<Fact, { type: "context.compacted" }>;

/** On the low side: code and JSON have fewer characters to a token than prose. */
const CHARACTERS_PER_TOKEN = 3;
const MAX_REPLY_TOKENS = 4096;
/** In characters. Between these, a summary gets a quarter of the conversation's length. */
const MIN_SUMMARY_LENGTH = 600;
const MAX_SUMMARY_LENGTH = 8000;
/** A summary that must be shorter than this is removed. */
const MIN_USEFUL_SUMMARY_LENGTH = 200;

const measureMessage = (message: Message) => JSON.stringify(message).length;
const sumValues = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

/** Whether the next prompt would leave too little of the window for the reply. */
export function isNearContextLimit({ measured, messages }: RunState, contextSize: number | undefined): boolean {
  if (!contextSize || !measured) return false;
  const replyTokens = Math.min(contextSize / 5, MAX_REPLY_TOKENS);
  const addedTokens = sumValues(messages.slice(measured.messages).map(measureMessage)) / CHARACTERS_PER_TOKEN;
  return measured.tokens + addedTokens > contextSize - replyTokens;
}

/**
 * Frees about half of the conversation in one step, since each step costs the runtime its cache. Old results are
 * truncated first. Then earlier requests are replaced by a summary, each with all of its messages, and then the
 * current request's old exchanges are. The current request and its latest exchange stay; if the prompt has
 * `overflowed` and nothing else is left, that exchange's results are truncated, and last the summaries.
 */
export function planCompaction(state: RunState, overflowed: boolean): Compaction | undefined {
  const { messages, messageSources, task } = state;
  const latestReplyIndex = Math.max(
    task.index,
    messages.findLastIndex(({ role }) => role === "assistant"),
  );
  const lengths = messages.map(measureMessage);
  const totalLength = sumValues(lengths);
  let excessLength = totalLength / 2;
  const shrunk: string[] = [];
  const dropped: number[] = [];

  const truncateResults = (from: number, to: number) => {
    for (let index = from; index < to && excessLength > 0; index++) {
      const message = messages[index];
      if (message?.role !== "tool") continue;
      const savedLength = message.content.length - truncateResult(message.content).length;
      if (savedLength <= 0) continue;
      shrunk.push(message.callId);
      lengths[index] = measureMessage(message) - savedLength;
      excessLength -= savedLength;
    }
  };
  /** Removes whole groups of messages; `startsGroup` says at which indexes one begins. */
  const dropGroups = (from: number, to: number, startsGroup: (index: number) => boolean) => {
    for (let index = from; index < to && (excessLength > 0 || (index > from && !startsGroup(index))); index++) {
      if (messageSources[index]?.note === "summary") continue;
      dropped.push(index);
      excessLength -= lengths[index] ?? 0;
    }
  };

  truncateResults(0, latestReplyIndex);
  dropGroups(0, task.index, (index) => messageSources[index]?.request !== messageSources[index - 1]?.request);
  dropGroups(task.index + 1, latestReplyIndex, (index) => messages[index]?.role === "assistant");
  if (dropped.length) {
    const summaryLength = Math.min(Math.max(totalLength / 4, MIN_SUMMARY_LENGTH), MAX_SUMMARY_LENGTH);
    return { type: "context.compacted", shrunk, ...replaceWithSummary(state, dropped, summaryLength) };
  }
  if (!shrunk.length && overflowed) truncateResults(latestReplyIndex, messages.length);
  if (shrunk.length) return { type: "context.compacted", shrunk, dropped };

  const summaries = messages.filter(
    ({ role }, index) => role === "assistant" && messageSources[index]?.note === "summary",
  );
  if (!overflowed || !summaries.length) return undefined;
  const halvedLength = Math.max(...summaries.map(({ content }) => content.length)) / 2;
  return { type: "context.compacted", shrunk, ...replaceWithSummary(state, [], halvedLength) };
}

/** Summarizes the messages at `indexes` together with those that earlier compactions removed. */
function replaceWithSummary(
  state: RunState,
  indexes: number[],
  maxLength: number,
): Pick<Compaction, "dropped" | "summary"> {
  const { messages, messageSources, task } = state;
  const selected = new Set(indexes);
  const firstKeptRequest =
    messageSources.find(({ note }, index) => note !== "summary" && !selected.has(index))?.request ?? task.number;
  const dropped = messageSources.flatMap(({ request, note }, index) => {
    const isReplacedSummary = note === "summary" && (request < firstKeptRequest || request === task.number);
    return selected.has(index) || isReplacedSummary ? [index] : [];
  });
  if (maxLength < MIN_USEFUL_SUMMARY_LENGTH) return { dropped, summary: {} };

  const keptCallIds = new Set(
    messages.flatMap((message, index) => (message.role === "tool" && !selected.has(index) ? [message.callId] : [])),
  );
  const removedCalls = task.calls.filter(({ call }) => !keptCallIds.has(call.id));
  const summary = {
    ...(firstKeptRequest > 1 && { earlierRequests: summarizeEarlierRequests(state, firstKeptRequest - 1, maxLength) }),
    ...(dropped.some((index) => index > task.index) && {
      currentRequest: summarizeProgress(state, removedCalls, maxLength),
    }),
  };
  return { dropped, summary };
}
