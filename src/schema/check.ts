import { type Schema, type SchemaDraft, Validator } from "@cfworker/json-schema";
import { messageOf } from "../protocol/errors.ts";
import { isObject, type JsonSchema } from "../protocol/json.ts";

export interface CheckedSchema {
  validator: Validator;
  root: JsonSchema;
  /** Some keyword runs a regular expression. */
  matches: boolean;
}

const MAX_DEPTH = 100;
/** Nested `anyOf` over recursive references takes exponential time. */
const MAX_EVALUATIONS = 2_000_000;
const TYPES = ["string", "number", "integer", "boolean", "object", "array", "null"];

type Rule = [expected: string, holds: (value: unknown) => boolean];

const isString = (value: unknown) => typeof value === "string";
const isType = (value: unknown) => isString(value) && TYPES.includes(value);
const each = (keywords: string, rule: Rule) => keywords.split(" ").map((keyword) => [keyword, rule] as const);

const ONE_SCHEMA = new Set(
  "items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames not if then else".split(
    " ",
  ),
);
const SCHEMA_LIST = new Set(["items", "prefixItems", "allOf", "anyOf", "oneOf"]);
const SCHEMA_MAP = new Set(["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]);

/** The validator trusts its schema, and lets any value past a misspelt rule such as `"maximum": "ten"`. */
const RULES = new Map<string, Rule>([
  ["type", [`one of ${TYPES.join(", ")}, or a list of them`, (value) => [value].flat().every(isType)]],
  ["required", ["a list of names", (value) => Array.isArray(value) && value.every(isString)]],
  ["uniqueItems", ["true or false", (value) => typeof value === "boolean"]],
  ...each("enum prefixItems allOf anyOf oneOf", ["a list", Array.isArray]),
  ...each("$ref pattern format", ["a string", isString]),
  ...each([...SCHEMA_MAP, "dependentRequired", "dependencies"].join(" "), ["an object", isObject]),
  ...each(
    "minimum maximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains",
    ["a number", Number.isFinite],
  ),
]);

/** Unicode mode refuses needless escapes such as `\_`, which schemas written for other engines have. */
function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return new RegExp(pattern);
  }
}

/** Returns the maximum nesting depth of the groups in `pattern`. */
export function getGroupDepth(pattern: string): number {
  let [depth, maxDepth] = [0, 0];
  for (const [token] of pattern.matchAll(/\\.|\[(?:[^\]\\]|\\.)*\]?|[()]/gs)) {
    if (token === "(") maxDepth = Math.max(maxDepth, ++depth);
    else if (token === ")") depth--;
  }
  return maxDepth;
}

type PatternMatcher = (regExp: RegExp, value: string) => boolean;

let matchPattern: PatternMatcher = (regExp, value) => regExp.test(value);

/** Replaces the function that matches `pattern` and `patternProperties`, for the whole process. */
export function setPatternMatcher(matcher: PatternMatcher): void {
  matchPattern = matcher;
}

function draftOf({ $schema }: JsonSchema): SchemaDraft {
  const uri = String($schema);
  if (uri.includes("draft-04")) return "4";
  if (/draft-0[67]/.test(uri)) return "7";
  return uri.includes("2019-09") ? "2019-09" : "2020-12";
}

function check(schema: JsonSchema): CheckedSchema {
  const draft = draftOf(schema);
  const root = { ...schema, $schema: undefined };
  const references: [from: JsonSchema, reference: string, place: string][] = [];
  const seen = new Set<unknown>();
  let matches = false;

  function checkPattern(pattern: string, place: string): void {
    matches = true;
    // Compiling deeply nested repetitions takes seconds, and cannot be interrupted.
    if (getGroupDepth(pattern) > MAX_DEPTH) throw new Error(`${place} nests more than ${MAX_DEPTH} groups`);
    try {
      compilePattern(pattern);
    } catch {
      throw new Error(`${place} is not a valid regular expression`);
    }
  }

  function visit(node: unknown, place: string, depth: number): void {
    if (typeof node === "boolean" || seen.has(node)) return;
    if (!isObject(node)) throw new Error(`${place} must be a schema`);
    if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    seen.add(node);
    for (const [keyword, value] of Object.entries(node)) {
      if (value === undefined) continue;
      const here = `${place}/${keyword}`;
      const rule = RULES.get(draft === "4" ? keyword : keyword.replace(/^exclusiveM/, "m"));
      if (rule && !rule[1](value)) throw new Error(`${here} must be ${rule[0]}`);

      if (keyword === "$ref") references.push([node, String(value), here]);
      if (keyword === "format") matches = true;
      if (keyword === "pattern") checkPattern(String(value), here);
      if (keyword === "patternProperties")
        for (const key of Object.keys(Object(value))) checkPattern(key, `${here}/${key}`);

      if (SCHEMA_MAP.has(keyword) || (SCHEMA_LIST.has(keyword) && Array.isArray(value)))
        for (const [key, child] of Object.entries(Object(value))) visit(child, `${here}/${key}`, depth + 1);
      else if (ONE_SCHEMA.has(keyword)) visit(value, here, depth + 1);
    }
  }

  visit(root, "#", 0);
  const validator = new Validator(root as Schema, {
    defaultDraft: draft,
    shortCircuit: false,
    maxErrors: 200,
    maxEvaluations: MAX_EVALUATIONS,
    regExp(pattern) {
      const compiled = compilePattern(pattern);
      return { test: (value) => matchPattern(compiled, value) };
    },
  });
  for (const [from, reference, place] of references) {
    const target = validator.resolve(reference, from);
    if (target === undefined) throw new Error(`${place} points to ${reference}, which is not in the schema`);
    visit(target, reference, 0);
  }
  return { validator, root, matches };
}

/** Weak, so that a schema seen once costs nothing after its request. */
const checked = new WeakMap<JsonSchema, CheckedSchema | string>();

/** The schema made ready for validation, or what is wrong with it. */
export function checkedSchema(schema: unknown): CheckedSchema | string {
  if (!isObject(schema)) return "it must be an object";
  let result = checked.get(schema);
  if (result === undefined) {
    try {
      result = check(schema);
    } catch (error) {
      result = messageOf(error);
    }
    checked.set(schema, result);
  }
  return result;
}
