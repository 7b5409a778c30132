import { isObject, type JsonObject } from "../protocol/json.ts";
import type { AssistantMessage, Message, ToolSpec } from "../protocol/messages.ts";
import { outline } from "./tool-outline.ts";

/** Many small models have met this tag in training even when their template has no tools. */
export const CALL_OPENER = "<tool_call>";

export const RESULT_OPENER = "<tool_response>";

/** Begins a reply that should be an answer. A label such as "Answer:" gets worse answers from a small model. */
export const ANSWER_OPENER = "The";

// The results' tag goes unnamed: told of it, a small model writes it in place of its call.
const FORM = `${CALL_OPENER}[{"name": "tool_name", "arguments": {"parameter": "value"}}]</tool_call>`;
const HOW_TO_CALL = `You can call tools. To do so, reply with only a list of calls in this form:
${FORM}
When no tool fits or none is needed, answer in plain text.`;
/** Where no examples follow, a small model needs the terms in which it was taught to call. */
const HOW_TO_CALL_FUNCTIONS = `You are an expert in calling functions. Given a question and a set of functions, make the one or more calls that achieve its purpose. If no function can be used, say so and refuse. If the question lacks a required parameter, say that too.
Write calls in exactly this form, with values of the right type and no other text. If no call is needed, leave the list empty.
${FORM}

You have access to the following tools:`;

/** `signatures` is enough where worked examples follow. */
export type ToolStyle = "json" | "outline" | "signatures";

/** JSON spaced as Python writes it, which is how models saw it in training. */
function spacedJson(value: unknown): string {
  return JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma: string) => (comma ? ", " : ""));
}

/** Undefined unless every parameter is a plain scalar, so that no part of a contract is hidden. */
function signature({ name, description, parameters }: ToolSpec): string | undefined {
  const required = [parameters.required].flat();
  const properties = Object.entries(isObject(parameters.properties) ? parameters.properties : {});
  const parts = properties.map(([key, schema]) => {
    const { type, description: meaning, minLength: _, ...more } = isObject(schema) ? schema : {};
    if (typeof type !== "string" || Object.keys(more).length) return undefined;
    return `${key}${required.includes(key) ? "" : "?"}${type === "string" ? "" : `: ${type}`}${meaning ? ` /* ${meaning} */` : ""}`;
  });
  return parts.includes(undefined) ? undefined : `${name}(${parts.join(", ")}): ${description}`;
}

function describeTools(tools: readonly ToolSpec[], style: ToolStyle): string {
  if (style === "outline") return `${HOW_TO_CALL_FUNCTIONS}\n<tools>\n${tools.map(outline).join("\n\n")}\n</tools>`;
  const lines = tools.map(
    ({ name, description, parameters }) =>
      (style === "signatures" && signature({ name, description, parameters })) ||
      spacedJson({ name, description, parameters }),
  );
  return `${HOW_TO_CALL}\n\n<tools>\n${lines.join("\n")}\n</tools>`;
}

const VALUE_OPENERS = new Map(Object.entries({ string: ' "', integer: " ", number: " " }));

/** What stands between the values of a call to this tool, in order. */
function phrasesOf({ name, parameters: { properties } }: ToolSpec): string[] {
  let before = `{"name": ${JSON.stringify(name)}, "arguments": {`;
  return Object.entries(isObject(properties) ? properties : {}).map(([key, schema]) => {
    const type = isObject(schema) ? String(schema.type) : "";
    const phrase = `${before}${JSON.stringify(key)}:${VALUE_OPENERS.get(type) ?? ""}`;
    before = type === "string" ? '", ' : ", ";
    return phrase;
  });
}

/** The fixed text of calls to these tools, from which a runtime can draft. */
export function callPhrases(tools: readonly ToolSpec[]): string[] {
  return [`assistant\n${CALL_OPENER}[{"name": "`, "}}]</tool_call>", '}, {"name": "', ...tools.flatMap(phrasesOf)];
}

/** The start of a call to this tool, up to the opening quote of the next argument's name. */
export function callOpening(name: string, given: JsonObject = {}): string {
  const call = spacedJson({ name, arguments: { ...given, "": 0 } });
  return `${CALL_OPENER}[${call.slice(0, call.lastIndexOf('": 0'))}`;
}

function assistantText({ content, calls }: AssistantMessage): string {
  if (!calls?.length) return content;
  const list = spacedJson(calls.map((call) => ({ name: call.name, arguments: call.arguments })));
  return `${content}${CALL_OPENER}${list}</tool_call>`;
}

/** A result must not close its own tag and go on as the user. Copied into a JSON string, `<\/` reads as `</` again. */
function resultText(content: string): string {
  return `${RESULT_OPENER}\n${content.replace(/<(?=\/tool_response)/gi, "<\\")}\n</tool_response>`;
}

/** The conversation for a model whose template knows nothing of tools: system, user and assistant text alone. */
export function promptedMessages(
  messages: readonly Message[],
  tools: readonly ToolSpec[],
  style: ToolStyle = "json",
): Message[] {
  const plain: Message[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "assistant") plain.push({ role: "assistant", content: assistantText(message) });
    else if (message.role !== "tool") plain.push(message);
    else {
      const earlier = messages[index - 1]?.role === "tool" ? `${plain.pop()?.content}\n` : "";
      plain.push({ role: "user", content: earlier + resultText(message.content) });
    }
  }
  if (!tools.length) return plain;
  const instructions = plain[0]?.role === "system" ? `${plain.shift()?.content}\n\n` : "";
  return [{ role: "system", content: instructions + describeTools(tools, style) }, ...plain];
}
