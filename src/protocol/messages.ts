import type { JsonObject, JsonSchema } from "./json.ts";

/** What a model is told about a tool. */
export interface ToolSpec {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export type ToolChoice = "auto" | "none" | "required" | { name: string };

export interface ToolCall {
  id: string;
  name: string;
  arguments: JsonObject;
}

export interface AssistantMessage {
  role: "assistant";
  content: string;
  reasoning?: string;
  calls?: ToolCall[];
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  name: string;
  content: string;
}

export type Message =
  | { role: "system"; content: string }
  | { role: "user"; content: string /** As `data:` URLs. */; images?: string[] }
  | AssistantMessage
  | ToolMessage;

const ID_ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/** Nine letters or digits, because Mistral's templates refuse any other id. */
export function newCallId(): string {
  return Array.from({ length: 9 }, () => ID_ALPHABET[Math.floor(Math.random() * ID_ALPHABET.length)]).join("");
}
