import type { JsonObject } from "../protocol/json.ts";
import type { AssistantMessage, Message, ToolCall } from "../protocol/messages.ts";
import type { SchemaReader } from "../schema/wire.ts";
import { joinTexts, tidyHistory } from "./history.ts";

/** The form in which one template, or one server, wants a conversation. */
export interface Dialect {
  /** Without it, the instructions open the first user message. */
  systemRole: boolean;
  /** It fails unless `tools` is a list, even when there are none. */
  emptyToolList: boolean;
  arguments: "object" | "string";
  /** The content of a message that only calls. */
  noContent: "" | null;
  proseBesideCalls: boolean;
  parallelCalls: boolean;
  userAfterResult: boolean;
  /** Kimi shows the model a call's name only as part of its id. */
  namesInIds: boolean;
  reasoningField?: string;
  schemas: SchemaReader;
}

export const USUAL_DIALECT: Dialect = {
  systemRole: true,
  emptyToolList: false,
  arguments: "object",
  noContent: "",
  proseBesideCalls: true,
  parallelCalls: true,
  userAfterResult: true,
  namesInIds: false,
  schemas: "whole",
};

/** Stands between a result and the user's next words, where a template insists that the assistant speak first. */
const BRIDGE: Message = { role: "assistant", content: "…" };

function foldSystem(messages: Message[]): Message[] {
  const [system, user, ...rest] = messages;
  if (system?.role !== "system" || !user) return messages;
  return [{ ...user, content: joinTexts(system.content, user.content) }, ...rest];
}

/** Rewrites each message of several calls as one exchange for each call. */
function separateCalls(messages: Message[]): Message[] {
  let waiting: ToolCall[] = [];
  return messages.flatMap((message): Message[] => {
    if (message.role === "assistant" && message.calls?.length) {
      waiting = message.calls.slice(1);
      return [{ ...message, calls: message.calls.slice(0, 1) }];
    }
    const next = message.role === "tool" ? waiting.splice(0, 1) : [];
    return next.length > 0 ? [message, { role: "assistant", content: "", calls: next }] : [message];
  });
}

function bridgeResults(messages: Message[]): Message[] {
  return messages.flatMap((message, index) =>
    message.role === "user" && messages[index - 1]?.role === "tool" ? [BRIDGE, message] : [message],
  );
}

/** Chat messages in a dialect. Each depends only on those before it, so the prompt's start stays the same. */
export function speak(history: readonly Message[], dialect: Dialect): JsonObject[] {
  let messages = tidyHistory(history);
  if (!dialect.systemRole) messages = foldSystem(messages);
  if (!dialect.parallelCalls) messages = separateCalls(messages);
  if (!dialect.userAfterResult) messages = bridgeResults(messages);

  const ids = new Map<string, string>();
  let callCount = 0;

  function spokenCall({ id, name, arguments: args }: ToolCall): JsonObject {
    const index = callCount++;
    // Mistral's templates refuse any id but nine letters or digits.
    const plainId = /^[a-zA-Z0-9]{9}$/.test(id) ? id : `call${String(index).padStart(5, "0")}`;
    const spokenId = dialect.namesInIds ? `functions.${name}:${index}` : plainId;
    ids.set(id, spokenId);
    const spokenArguments = dialect.arguments === "string" ? JSON.stringify(args) : args;
    return { id: spokenId, type: "function", function: { name, arguments: spokenArguments } };
  }

  function spokenReply({ content, reasoning, calls = [] }: AssistantMessage): JsonObject {
    const thought = dialect.reasoningField && reasoning ? { [dialect.reasoningField]: reasoning } : {};
    if (calls.length === 0) return { role: "assistant", content, ...thought };
    const prose = (dialect.proseBesideCalls && content) || dialect.noContent;
    return { role: "assistant", content: prose, ...thought, tool_calls: calls.map(spokenCall) };
  }

  return messages.map((message): JsonObject => {
    const { role, content } = message;
    if (message.role === "assistant") return spokenReply(message);
    if (message.role === "tool")
      return { role, content, name: message.name, tool_call_id: ids.get(message.callId) ?? message.callId };
    return message.role === "user" && message.images?.length
      ? { role, content, images: message.images }
      : { role, content };
  });
}
