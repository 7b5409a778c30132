import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { CallwrightError, messageOf } from "../protocol/errors.ts";
import { isObject, type JsonObject, type JsonSchema } from "../protocol/json.ts";
import { checkSchema } from "../schema/validate.ts";
import { subschemas } from "./subschemas.ts";

export type Schema = StandardSchemaV1 | JsonSchema;

const COMPOSERS = ["allOf", "anyOf", "oneOf", "if", "$ref", "dependentSchemas", "dependencies"];
const OPENERS = ["additionalProperties", "unevaluatedProperties"];
/** Zod spells these out again as patterns of up to 400 characters. */
const WELL_KNOWN_FORMATS: unknown[] = ["email", "uuid", "date", "date-time", "duration", "ipv4", "ipv6"];

export function isStandard(schema: Schema): schema is StandardSchemaV1 {
  // ArkType's schemas are functions.
  return (isObject(schema) || typeof schema === "function") && "~standard" in schema;
}

/** The JSON Schema that the model sees and that arguments must fit. Throws INVALID_SCHEMA, naming `what`. */
export function parametersOf(source: Schema, what: string): JsonSchema {
  let schema: JsonObject;
  try {
    schema = isStandard(source) ? withoutNoise(copy(convert(source))) : copy(source);
    if (schema.type !== "object") throw new TypeError('it must describe an object, as {"type": "object"} does.');
  } catch (cause) {
    const message = `Invalid schema for ${what}: ${messageOf(cause)}`.replace(/\s+/g, " ");
    throw new CallwrightError("INVALID_SCHEMA", message, { cause });
  }
  checkSchema(schema, what);
  // A copy again, since what has been checked is cached by identity.
  return closed(copy(schema));
}

function copy(source: unknown): JsonObject {
  if (!isObject(source)) throw new TypeError("give a JSON Schema, or a Standard Schema such as Zod's.");
  return JSON.parse(JSON.stringify(source));
}

function convert({ "~standard": standard }: StandardSchemaV1 | StandardJSONSchemaV1): unknown {
  if ("jsonSchema" in standard) return standard.jsonSchema.input({ target: "draft-2020-12" });
  throw new TypeError(`a model needs JSON Schema, so wrap it in ${standard.vendor}'s Standard JSON Schema adapter.`);
}

/** The Standard Schema still checks all that is removed here. */
function withoutNoise({ $schema: _, ...root }: JsonObject): JsonObject {
  for (const { schema } of subschemas(root)) {
    if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
    if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
    if (WELL_KNOWN_FORMATS.includes(schema.format)) delete schema.pattern;
  }
  return root;
}

/** Makes each object that lists its properties refuse any other, unless it says what to do with them. */
function closed(root: JsonObject): JsonObject {
  const all = [...subschemas(root)];
  const extended = new Set(
    all.filter(({ schema, partial }) => partial || "properties" in schema).map(({ schema }) => schema.$ref),
  );
  for (const { schema, partial, ref } of all) {
    if (partial || (ref && extended.has(ref)) || OPENERS.some((keyword) => keyword in schema)) continue;
    const composed = COMPOSERS.some((keyword) => keyword in schema);
    if (composed && ("properties" in schema || "allOf" in schema)) schema.unevaluatedProperties = false;
    else if (!composed && ("properties" in schema || schema === root)) schema.additionalProperties = false;
  }
  return root;
}
