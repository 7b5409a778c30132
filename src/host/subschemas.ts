import { isObject, type JsonObject } from "../protocol/json.ts";

export interface Subschema {
  schema: JsonObject;
  /** The property names that lead to the value that it describes. */
  path: string[];
  /** It describes only some of the value; other schemas add to it. */
  partial: boolean;
  /** The `$ref` by which others name it. */
  ref?: string;
}

const CONJUNCTS = ["allOf", "then", "else"];
const ALTERNATIVES = ["anyOf", "oneOf"];

function listed(schema: JsonObject, keywords: string[]): JsonObject[] {
  return keywords.flatMap((keyword) => schema[keyword]).filter(isObject);
}

function named(schema: JsonObject, keyword: string): [string, JsonObject][] {
  const children = schema[keyword];
  if (!isObject(children)) return [];
  return Object.entries(children).filter((entry): entry is [string, JsonObject] => isObject(entry[1]));
}

/** A schema and each one inside it that describes an accepted value, which leaves out `if` and `not`. */
export function* subschemas(
  schema: JsonObject,
  path: string[] = [],
  partial = false,
  ref?: string,
): Generator<Subschema> {
  yield { schema, path, partial, ref };
  const shared = partial || "properties" in schema || "allOf" in schema;
  for (const child of listed(schema, CONJUNCTS)) yield* subschemas(child, path, true);
  for (const child of listed(schema, ALTERNATIVES)) yield* subschemas(child, path, shared);
  for (const child of listed(schema, ["items", "prefixItems", "additionalProperties"]))
    yield* subschemas(child, path, partial);
  for (const [name, child] of named(schema, "properties")) yield* subschemas(child, [...path, name], partial);
  for (const keyword of ["$defs", "definitions"])
    for (const [name, child] of named(schema, keyword)) yield* subschemas(child, [name], false, `#/${keyword}/${name}`);
}
