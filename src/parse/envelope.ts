import { quote } from "../schema/validate-messages.ts";
import { Shape } from "./shape.ts";
import type { Toolbox } from "./toolbox.ts";
import type { Frame } from "./values/continuation.ts";
import { descend } from "./values/literal.ts";
import { type Cursor, type Fields, isSame, Unreadable, type Value } from "./values/value.ts";

/** A call as it was written, before its name is resolved and its arguments are fitted. */
export interface WrittenCall {
  name: string;
  arguments: Value;
}

const NAME_KEYS = ["name", "tool_name", "function_name", "tool", "function", "action"];
export const ARGUMENT_KEYS = ["arguments", "parameters", "args", "params", "input", "tool_input", "action_input"];
const WRAPPER_KEYS = ["tool_calls", "tool_call", "function_call", "function"];
const BOOKKEEPING_KEYS = ["type", "id", "index", "tool_call_id", "call_id"];

const EXAMPLE = 'Write {"name": "the tool", "arguments": {…}}.';

/** The shape of the innermost open container, in JSON that holds the tool's name. */
export function shapeInEnvelope(toolbox: Toolbox, frames: readonly Frame[]): Shape {
  for (const [index, { fields, key = "" }] of frames.entries()) {
    const named = NAME_KEYS.map((nameKey) => toolbox.shapeOf(fields?.get(nameKey))).find(Boolean);
    const holdsArguments = ARGUMENT_KEYS.includes(key);
    if (named && !holdsArguments) return descend(named, frames.slice(index));
    const shape = holdsArguments ? (named ?? toolbox.anyShape()) : toolbox.shapeOf(key);
    if (shape) return index + 1 < frames.length ? descend(shape, frames.slice(index + 1)) : Shape.ANY;
  }
  return Shape.ANY;
}

function ownKeys(fields: Fields): string[] {
  return [...fields.keys()].filter((key) => !BOOKKEEPING_KEYS.includes(key));
}

function onlyValue(fields: Fields, keys: string[], what: string): Value | undefined {
  const [first, ...others] = keys.map((key) => fields.get(key));
  if (others.every((other) => isSame(first, other))) return first;
  throw new Unreadable("AMBIGUOUS", `The call gives ${what} twice, as ${keys.map(quote).join(" and ")}. ${EXAMPLE}`);
}

/** Whether JSON without a marker has the keys of a call, and no others. */
export function looksLikeCall(fields: Fields): boolean {
  const keys = ownKeys(fields);
  const inner = unwrap(fields);
  if (inner) return inner.length > 0 && inner.every((item) => item instanceof Map && looksLikeCall(item));
  const isNamed = keys.some((key) => NAME_KEYS.includes(key) && typeof fields.get(key) === "string");
  const given = keys.filter((key) => ARGUMENT_KEYS.includes(key)).map((key) => fields.get(key));
  const isSchema = (value: Value | undefined) =>
    value instanceof Map && value.get("type") === "object" && value.has("properties");
  const isKnown = (key: string) => NAME_KEYS.includes(key) || ARGUMENT_KEYS.includes(key);
  return isNamed && keys.every(isKnown) && given.some((value) => !Array.isArray(value) && !isSchema(value));
}

/** The calls inside a wrapper such as OpenAI's `{"tool_calls": […]}`. */
function unwrap(fields: Fields): Value[] | undefined {
  const [key, ...others] = ownKeys(fields);
  const inner = key !== undefined && !others.length && WRAPPER_KEYS.includes(key) ? fields.get(key) : undefined;
  if (Array.isArray(inner)) return inner;
  return inner instanceof Map ? [inner] : undefined;
}

/** The calls in a JSON value that names its own tool. */
export function openEnvelope(value: Value, toolbox: Toolbox, cursor: Cursor): WrittenCall[] {
  if (!(value instanceof Map)) throw new Unreadable("MALFORMED", `A call must be a JSON object. ${EXAMPLE}`);
  const keys = [...value.keys()];
  const [onlyKey = ""] = keys;
  if (keys.length === 1 && value.get(onlyKey) instanceof Map && toolbox.named(onlyKey))
    return [{ name: onlyKey, arguments: value.get(onlyKey) ?? null }];
  const inner = unwrap(value);
  if (inner?.length) return inner.flatMap((item) => openEnvelope(item, toolbox, cursor));

  const nameKeys = keys.filter((key) => NAME_KEYS.includes(key));
  const name = onlyValue(value, nameKeys, "its name");
  if (typeof name !== "string") throw new Unreadable("MALFORMED", `The call does not name a tool. ${EXAMPLE}`);

  const isParameter = (key: string) => toolbox.shapeOf(name)?.keys.has(key) && value.get(key) !== "function";
  const argumentKeys = keys.filter((key) => ARGUMENT_KEYS.includes(key));
  const others = keys.filter((key) => !nameKeys.includes(key) && !argumentKeys.includes(key));
  if (!argumentKeys.length) {
    const flat = others.filter((key) => isParameter(key) || !BOOKKEEPING_KEYS.includes(key));
    if (flat.length) cursor.repair("flat-arguments");
    return [{ name, arguments: new Map(flat.map((key) => [key, value.get(key) ?? null])) }];
  }
  const stray = others.find((key) => !BOOKKEEPING_KEYS.includes(key));
  if (stray !== undefined)
    throw new Unreadable("AMBIGUOUS", `${quote(stray)} stands outside the arguments. ${EXAMPLE}`);
  if (!argumentKeys.some((key) => key === "arguments" || key === "parameters")) cursor.repair("alternate-key");
  return [{ name, arguments: onlyValue(value, argumentKeys, "its arguments") ?? null }];
}
