import type { ToolCall } from "../../protocol/messages.ts";
import type { Usage } from "../../protocol/model.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Frames } from "../dialect.ts";
import type { Failure } from "../failure.ts";
import { EVENT_STREAM, endingOf, namedEvent, newId } from "./writing.ts";

const STOP_REASONS = { calls: "tool_use", stop: "end_turn", length: "max_tokens" };

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
};

/** It proves nothing, but clients leave unsigned thinking out of the history that they send back. */
const SIGNATURE = "callwright";

export function anthropicError({ status, code, message }: Failure) {
  // Claude Code compacts on these words.
  const stated = code === "CONTEXT_OVERFLOW" ? `prompt is too long: ${message}` : message;
  return { type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message: stated } };
}

/** Here, cached tokens are not part of the input's count. */
function writeUsage({ promptTokens, outputTokens, cachedTokens = 0 }: Usage) {
  return {
    input_tokens: promptTokens - cachedTokens,
    cache_read_input_tokens: cachedTokens,
    cache_creation_input_tokens: 0,
    output_tokens: outputTokens,
  };
}

function emptyMessage(model: string) {
  return {
    id: newId("msg_"),
    type: "message",
    role: "assistant",
    model,
    content: [],
    stop_reason: null,
    stop_sequence: null,
    usage: writeUsage({ promptTokens: 0, outputTokens: 0 }),
  };
}

function toolUse({ id, name, arguments: input }: ToolCall) {
  return { type: "tool_use", id, name, input };
}

export function wholeMessage(turn: Turn, model: string, showsThinking: boolean) {
  const { reasoning: thinking, content: text } = turn;
  return {
    ...emptyMessage(model),
    content: [
      ...(showsThinking && thinking ? [{ type: "thinking", thinking, signature: SIGNATURE }] : []),
      ...(text ? [{ type: "text", text }] : []),
      ...turn.calls.map(toolUse),
    ],
    stop_reason: STOP_REASONS[endingOf(turn)],
    usage: writeUsage(turn.usage),
  };
}

export function messageEvents(model: string, showsThinking: boolean): Frames {
  let index = -1;
  let openType: string | undefined;

  const add = (delta: object) => namedEvent({ type: "content_block_delta", index, delta });

  function close(): string {
    const closing = openType;
    openType = undefined;
    if (!closing) return "";
    const signature = closing === "thinking" ? add({ type: "signature_delta", signature: SIGNATURE }) : "";
    return signature + namedEvent({ type: "content_block_stop", index });
  }

  /** Starts the block, unless prose of its kind is being written. */
  function enter(block: { type: string; [field: string]: unknown }): string {
    if (openType === block.type && block.type !== "tool_use") return "";
    const closed = close();
    openType = block.type;
    return closed + namedEvent({ type: "content_block_start", index: ++index, content_block: block });
  }

  const call = (proposed: ToolCall) =>
    enter({ ...toolUse(proposed), input: {} }) +
    add({ type: "input_json_delta", partial_json: JSON.stringify(proposed.arguments) });

  return {
    ...EVENT_STREAM,
    start: () => namedEvent({ type: "message_start", message: emptyMessage(model) }),
    reasoning: (thinking) =>
      showsThinking
        ? enter({ type: "thinking", thinking: "", signature: "" }) + add({ type: "thinking_delta", thinking })
        : "",
    text: (text) => enter({ type: "text", text: "" }) + add({ type: "text_delta", text }),
    keepAlive: () => namedEvent({ type: "ping" }),
    finish: (turn) =>
      [
        ...turn.calls.map(call),
        close(),
        namedEvent({
          type: "message_delta",
          delta: { stop_reason: STOP_REASONS[endingOf(turn)], stop_sequence: null },
          usage: writeUsage(turn.usage),
        }),
        namedEvent({ type: "message_stop" }),
      ].join(""),
    fail: (failure) => namedEvent(anthropicError(failure)),
  };
}
