import type { Json, JsonObject } from "../protocol/json.ts";
import { quote } from "../schema/validate-messages.ts";
import { MAX_NESTING } from "./limits.ts";
import { type Shape, typeOf } from "./shape.ts";
import { parseLiteral } from "./values/literal.ts";
import { type Fields, tooDeep, Unreadable, Untyped, type Value } from "./values/value.ts";

type Note = (repair: string) => void;

/** Python's spellings are how several templates write raw values, so they are no repair there. */
const PYTHON_SPELLINGS = ["python-literal", "single-quotes"];

function kindOf(value: Value): string {
  return value instanceof Untyped ? "number" : typeOf(value);
}

/** The number, unless JavaScript would hold a different one. */
function exactNumber(text: string): number | undefined {
  const number = Number(text);
  if (!Number.isFinite(number)) return undefined;
  const isRounded =
    /^[-+]?\d{16,}$/.test(text) && BigInt(text) !== BigInt(number.toLocaleString("en", { useGrouping: false }));
  return isRounded ? undefined : number;
}

/** The value that some text spells, when the schema wants that kind of value. */
function spelledValue(text: string, shape: Shape, optional: boolean): ReturnType<typeof parseLiteral> {
  const mayBeText = shape.allows("string");
  if (mayBeText && !["number", "boolean", "null", "array", "object"].some((type) => shape.allows(type)))
    return undefined;
  const literal = parseLiteral(text, shape);
  if (!literal || typeof literal.value === "string") return undefined;
  const { value, repairs } = literal;
  if (!mayBeText) return shape.allows(kindOf(value)) || (value === null && optional) ? literal : undefined;
  // Where text would do too, only an exact spelling counts: `1.10` and ` true` stay text.
  const isExact = value instanceof Untyped ? String(Number(text)) === text : text === text.trim();
  return isExact && shape.allows(kindOf(value)) && repairs.every((kind) => PYTHON_SPELLINGS.includes(kind))
    ? literal
    : undefined;
}

function fitValue(value: Value, shape: Shape, note: Note, depth: number, optional = false): Json {
  if (depth > MAX_NESTING) throw tooDeep();
  if (value instanceof Map) return fit(value, shape, note, depth + 1);
  if (Array.isArray(value)) return value.map((item, index) => fitValue(item, shape.item(index), note, depth + 1));

  if (value instanceof Untyped && value.isNumeral) {
    if (!shape.allows("number") && shape.allows("string")) {
      note("number-as-string");
      return value.text;
    }
    const number = exactNumber(value.text);
    if (number !== undefined) return number;
    throw new Unreadable("VALIDATION_ERROR", `The number ${quote(value.text)} is too large to be passed on exactly.`);
  }

  const isRaw = value instanceof Untyped;
  if (!isRaw && (typeof value !== "string" || shape.allows("string"))) return value;
  const text = isRaw ? value.text : value;
  const literal = spelledValue(text, shape, optional);
  if (!literal) return text;
  if (!isRaw) note("value-in-string");
  for (const kind of literal.repairs) if (!PYTHON_SPELLINGS.includes(kind)) note(kind);
  return fitValue(literal.value, shape, note, depth);
}

/** Gives written values the types that the schema asks for, where that leaves their meaning as it is. */
export function fit(fields: Fields, shape: Shape, note: Note, depth = 0): JsonObject {
  const entries: [string, Json][] = [];
  for (const [key, written] of fields) {
    const property = shape.property(key);
    const optional = shape.keys.has(key) && !shape.required.has(key);
    const value = fitValue(written, property, note, depth, optional);
    if (value === null && optional && !property.allows("null")) note("null-omitted");
    else entries.push([key, value]);
  }
  return Object.fromEntries(entries);
}
