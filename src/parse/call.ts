import { looksLikeCall, openEnvelope, shapeInEnvelope, type WrittenCall } from "./envelope.ts";
import { Shape } from "./shape.ts";
import type { Entry } from "./syntax.ts";
import type { Toolbox } from "./toolbox.ts";
import { isBoundary } from "./values/continuation.ts";
import { ElementReader } from "./values/elements.ts";
import { undelimited } from "./values/gemma.ts";
import { descend, LiteralReader } from "./values/literal.ts";
import { TagReader } from "./values/tags.ts";
import { type Cursor, cutOff, type Fields, type Value } from "./values/value.ts";

const GLUED_KEY_END = /<\/arg_key>/y;
const DELIMITER_AHEAD = /[^\n]{0,2000}?(?:<\|"\|>|<escape>)/y;
const NEXT_BRACE_OR_CALL = /\}|call:|<tool_call\|>|<end_function_call>/g;
const WRAPPED_JSON = /\(\s*(?=\{\s*")/y;
const CLOSING_PARENTHESIS = /\s*\)/y;
const OPENING_FENCE = /```(?:json)?\s*(?=\{)/y;

/** Reads JSON that holds its tool's name. Unless a call is `certain` here, other JSON gives no calls. */
export function readEnvelope(cursor: Cursor, toolbox: Toolbox, certain: boolean): WrittenCall[] {
  const reader = new LiteralReader(cursor, {
    dialect: "json",
    envelope: true,
    shapeOf: (frames) => shapeInEnvelope(toolbox, frames),
  });
  const fields = reader.arguments();
  return certain || looksLikeCall(fields) ? openEnvelope(fields, toolbox, cursor) : [];
}

/** GLM drops the tag between the name and the first key. Moves the cursor back to that key, if only one can be meant. */
function splitGluedName(cursor: Cursor, toolbox: Toolbox, written: string): string {
  if (!cursor.source.match(GLUED_KEY_END, cursor.at)) return written;
  const [tool, other] = toolbox.tools.filter(
    ({ name }) => written.startsWith(name) && toolbox.shapeOf(name)?.keys.has(written.slice(name.length)),
  );
  if (!tool || other) return written;
  cursor.at -= written.length - tool.name.length;
  return tool.name;
}

/** The name in a head that the cursor has just passed. */
export function nameIn([whole, name = ""]: RegExpExecArray, cursor: Cursor, toolbox: Toolbox): string {
  if (whole !== name) return name;
  return cursor.source.char(cursor.at) === "{" ? toolbox.withoutCallId(name) : splitGluedName(cursor, toolbox, name);
}

function readGemma(cursor: Cursor, shape: Shape, wrapped: boolean): Fields {
  const dialect = wrapped || cursor.source.match(DELIMITER_AHEAD, cursor.at) ? "gemma" : "stripped";
  const fields = new LiteralReader(cursor, { dialect, shapeOf: (frames) => descend(shape, frames) }).arguments();
  // A later brace may be the real end, and this one part of a string.
  if (cursor.repaired("undelimited-string") && cursor.source.find(NEXT_BRACE_OR_CALL, cursor.at)?.[0] === "}")
    throw undelimited();
  return fields;
}

/** Reads the arguments after a head. Nothing, when what follows is not the body of a call at all. */
export function readArguments(cursor: Cursor, { values }: Entry, shape = Shape.ANY, wrapped = true): Value | undefined {
  const literal = (dialect: "json" | "python") =>
    new LiteralReader(cursor, { dialect, shapeOf: (frames) => descend(shape, frames) });
  if (values === "gemma") return readGemma(cursor, shape, wrapped);
  if (values === "python") {
    // `name({"key": 1})` holds the arguments, unless it could be the value of the only required parameter.
    const [key] = shape.required;
    const couldBePositional = shape.required.size === 1 && shape.property(String(key)).allows("object");
    if (couldBePositional || !cursor.take(WRAPPED_JSON)) return literal("python").arguments();
    cursor.repair("mixed-formats");
    const fields = literal("json").arguments();
    if (!cursor.take(CLOSING_PARENTHESIS)) throw cursor.expected('")"');
    return fields;
  }

  const next = cursor.peek();
  if (next === "{" || (next === "`" && cursor.take(OPENING_FENCE))) {
    if (values !== "json") cursor.repair("mixed-formats");
    return literal("json").arguments();
  }
  if (values !== "json")
    return "prefix" in values
      ? new ElementReader(cursor, values.prefix, shape).arguments()
      : new TagReader(cursor, values, shape).arguments();
  if (next === '"') return literal("json").value();
  if (!next) throw cutOff();
  return isBoundary(cursor, cursor.at) ? new Map() : undefined;
}
