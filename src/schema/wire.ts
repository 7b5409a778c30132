import { isObject, type JsonObject, type JsonSchema } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/messages.ts";

const HOLDS_ONE = new Set(["items", "additionalProperties", "contains", "propertyNames", "not", "if", "then", "else"]);
const HOLDS_LIST = new Set(["anyOf", "oneOf", "allOf", "prefixItems", "items"]);
const HOLDS_NAMED = new Set(["properties", "patternProperties", "dependentSchemas"]);
const BOOKKEEPING = new Set(["$ref", "$defs", "definitions", "$schema", "$id", "$anchor", "$comment"]);
const ANNOTATIONS = new Set(["title", "description", "default", "examples"]);

/** A few nested references can expand to billions of characters. */
const MAX_INLINED_LENGTH = 200_000;

function mapSubschemas(schema: JsonSchema, change: (subschema: unknown, keyword: string) => unknown): JsonSchema {
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (Array.isArray(value)) return [keyword, HOLDS_LIST.has(keyword) ? value.map((v) => change(v, keyword)) : value];
    if (HOLDS_ONE.has(keyword)) return [keyword, change(value, keyword)];
    if (!HOLDS_NAMED.has(keyword) || !isObject(value)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, v]) => [name, change(v, keyword)]))];
  });
  return Object.fromEntries(entries);
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function resolvePointer(root: JsonSchema, ref: unknown): unknown {
  if (typeof ref !== "string" || !/^#(\/|$)/.test(ref)) return undefined;
  let target: unknown = root;
  for (const step of ref.split("/").slice(1)) {
    if (typeof target !== "object" || target === null) return undefined;
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    const name = Object.hasOwn(target, key) ? key : percentDecoded(key);
    target = Object.hasOwn(target, name) ? Reflect.get(target, name) : undefined;
  }
  return target;
}

/** The same schema without `$ref` or `$defs`. A reference that recurs, or leads elsewhere, allows any value. */
export function inlineRefs(root: JsonSchema): JsonSchema {
  let budget = MAX_INLINED_LENGTH;

  function inline(schema: JsonSchema, open: readonly unknown[]): JsonSchema {
    const kept = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !BOOKKEEPING.has(keyword)));
    const own = mapSubschemas(kept, (subschema) => (isObject(subschema) ? inline(subschema, open) : subschema));
    const target = resolvePointer(root, schema.$ref);
    if (!isObject(target)) return own;
    if (open.includes(target) || budget <= 0) return target.type ? { type: target.type, ...own } : own;

    budget -= JSON.stringify(target).length;
    const inlined = inline(target, [...open, target]);
    const clashes = Object.keys(own).some((keyword) => keyword in inlined && !ANNOTATIONS.has(keyword));
    return clashes ? { ...own, allOf: [inlined, ...[own.allOf ?? []].flat()] } : { ...inlined, ...own };
  }
  return inline(root, [root]);
}

/**
 * How much of a schema its reader can take.
 * - `whole`: it prints the schema as it is.
 * - `compiled`: it may build a grammar, and then fails on patterns and large bounds.
 * - `basic`: it knows types, descriptions, enums, properties and items, and drops the rest.
 */
export type SchemaReader = "whole" | "compiled" | "basic";

const SIZE_BOUNDS = ["minLength", "maxLength", "minItems", "maxItems"];
const NUMBER_BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const LOST_ON_BASIC = new Set([...SIZE_BOUNDS, ...NUMBER_BOUNDS, "pattern", "format", "default", "multipleOf"]);
const LOST_ON_COMPILED = new Set(["pattern", "format", "multipleOf", "uniqueItems"]);
const MAX_COMPILED_BOUND = 100;

function isLost(keyword: string, value: unknown, reader: SchemaReader): boolean {
  if (reader === "whole") return false;
  if (LOST_ON_COMPILED.has(keyword)) return true;
  if (reader === "basic") return LOST_ON_BASIC.has(keyword);
  return SIZE_BOUNDS.includes(keyword) && Number(value) > MAX_COMPILED_BOUND;
}

/** Zod gives every integer these bounds, which tell a model nothing. */
function isNoise(keyword: string, value: unknown): boolean {
  return NUMBER_BOUNDS.includes(keyword) && Math.abs(Number(value)) >= Number.MAX_SAFE_INTEGER;
}

/** A reader that wants one `type` would show "X or null" as nothing at all, so it is shown X. */
function withOneType(schema: JsonSchema): JsonSchema {
  const { anyOf, ...rest } = schema;
  const branches = Array.isArray(anyOf) ? anyOf.filter((branch) => !isObject(branch) || branch.type !== "null") : [];
  if (branches.length === 1 && isObject(branches[0])) return { ...branches[0], ...rest };
  const values = "const" in schema ? [schema.const] : [schema.enum ?? []].flat();
  const stated = [schema.type ?? (values.length > 0 && values.every((v) => typeof v === "string") ? "string" : [])];
  const types = stated.flat().filter((type) => type !== "null");
  return types.length === 1 ? { ...schema, type: types[0] } : schema;
}

function simplify(original: JsonSchema, reader: SchemaReader): JsonSchema {
  const schema = reader === "basic" ? withOneType(original) : original;
  const simple = mapSubschemas(schema, (subschema, keyword) => {
    if (isObject(subschema)) return simplify(subschema, reader);
    return keyword === "additionalProperties" ? subschema : {};
  });
  const kept = new Map<string, unknown>();
  const restated: string[] = [];
  for (const [keyword, value] of Object.entries(simple)) {
    if (isNoise(keyword, value)) continue;
    if (isLost(keyword, value, reader))
      restated.push(`${keyword}: ${typeof value === "string" && value ? value : JSON.stringify(value)}`);
    else if (reader === "basic" && keyword === "const") kept.set("enum", [value]);
    else if (reader === "basic" && keyword === "oneOf") kept.set("anyOf", value);
    else kept.set(keyword, value);
  }
  if (restated.length > 0) kept.set("description", `${schema.description ?? ""} (${restated.join(", ")})`.trim());
  if (isObject(schema.properties) && isObject(simple.properties)) {
    const forbidden = new Set(Object.entries(schema.properties).flatMap(([name, v]) => (v === false ? [name] : [])));
    kept.set("properties", Object.fromEntries(Object.entries(simple.properties).filter(([n]) => !forbidden.has(n))));
  }
  return Object.fromEntries(kept);
}

/** Every turn sends the same tools again. */
const simplified = new WeakMap<JsonSchema, Map<SchemaReader, JsonObject>>();

/** A schema that the reader accepts. What it would lose is said in descriptions; validate against the original. */
export function wireSchema(schema: JsonSchema, reader: SchemaReader): JsonObject {
  const forms = simplified.getOrInsertComputed(schema, () => new Map());
  return forms.getOrInsertComputed(reader, () => simplify(inlineRefs(schema), reader) as JsonObject);
}

/** Tools in the shape that chat APIs and chat templates share. */
export function wireTools(tools: readonly ToolSpec[], reader: SchemaReader): JsonObject[] {
  return tools.map(({ name, description, parameters }) => ({
    type: "function",
    function: { name, description, parameters: { type: "object", properties: {}, ...wireSchema(parameters, reader) } },
  }));
}
