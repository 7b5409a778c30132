import type { OutputUnit } from "@cfworker/json-schema";
import { distance } from "fastest-levenshtein";
import { isObject, type Json, type JsonSchema } from "../protocol/json.ts";
import type { CheckedSchema } from "./check.ts";

const MAX_MESSAGES = 8;
const MAX_QUOTED = 60;
const MAX_LISTED = 20;

/** Keywords that only announce the errors which follow them. */
const SUMMARIES =
  /^(\$ref|\$dynamicRef|\$recursiveRef|allOf|if|properties|patternProperties|dependentSchemas|(additional|unevaluated)(Properties|Items)|items|prefixItems)$/;

const BOUNDS = new Map([
  ["minimum", "must be at least %"],
  ["maximum", "must be at most %"],
  ["exclusiveMinimum", "must be more than %"],
  ["exclusiveMaximum", "must be less than %"],
  ["minLength", "must have at least % characters"],
  ["maxLength", "must have at most % characters"],
  ["minItems", "must have at least % items"],
  ["maxItems", "must have at most % items"],
]);

function shorten(text: string, length = MAX_QUOTED): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** A value as a message shows it: on one line, and short. */
export function quote(value: unknown): string {
  return typeof value === "string" ? JSON.stringify(shorten(value)) : shorten(JSON.stringify(value) ?? "nothing");
}

export function list(values: readonly unknown[]): string {
  return values.slice(0, MAX_LISTED).map(quote).join(", ") + (values.length > MAX_LISTED ? ", …" : "");
}

/** A question that names the option nearest to a misspelt word, or nothing. */
export function suggestion(word: unknown, options: readonly unknown[]): string {
  if (typeof word !== "string" || !word || word.length > MAX_QUOTED) return "";
  const typed = word.toLowerCase();
  const near = options
    .filter((option) => typeof option === "string")
    .map((option) => ({ option, lower: option.toLowerCase() }))
    .map(({ option, lower }) => ({ option, lower, edits: distance(typed, lower) }))
    .filter(
      ({ lower, edits }) => edits <= Math.ceil(typed.length / 3) || lower.includes(typed) || typed.includes(lower),
    )
    .sort((a, b) => a.edits - b.edits)[0];
  return near ? ` Did you mean ${quote(near.option)}?` : "";
}

function steps(pointer: string): string[] {
  const decode = (step: string) => new URLSearchParams(`k=${step.replace(/[+&]/g, encodeURIComponent)}`).get("k") ?? "";
  return pointer
    .split("/")
    .slice(1)
    .map((step) => decode(step).replaceAll("~1", "/").replaceAll("~0", "~"));
}

function child(parent: unknown, key: string): unknown {
  return Object.hasOwn(Object(parent), key) ? Object(parent)[key] : undefined;
}

function schemaAt({ root, validator }: CheckedSchema, path: string[]): JsonSchema {
  let node: unknown = root;
  for (const key of path) {
    const next = child(node, key);
    node = key === "$ref" && typeof next === "string" ? validator.resolve(next, node as JsonSchema) : next;
  }
  return isObject(node) ? node : {};
}

function pathName(path: string[]): string {
  const parts = path.map((key, index) => (/^\d+$/.test(key) ? `[${key}]` : `${index ? "." : ""}${shorten(key)}`));
  return path.length ? JSON.stringify(parts.join("")) : "The value";
}

function describe(value: unknown): string {
  if (value === null) return "null";
  return `the ${Array.isArray(value) ? "array" : typeof value} ${quote(value)}`;
}

function message(error: OutputUnit, schema: CheckedSchema, root: Json): string {
  const { keyword, params = {} } = error;
  const path = steps(error.instanceLocation);
  const location = steps(error.keywordLocation);
  const owner = schemaAt(schema, location.slice(0, -1));
  const value = path.reduce(child, root);
  const name = pathName(path);
  const bound = BOUNDS.get(keyword);
  if (bound) return `${name} ${bound.replace("%", String(params.limit))}, not ${params.actual}.`;

  switch (keyword) {
    case "type":
      return `${name} must be of type ${[params.expectedType].flat().join(" or ")}, not ${describe(value)}.`;
    case "required":
      return `${pathName([...path, params.missingProperty ?? ""])} is required but missing.`;
    case "enum": {
      const options = [owner.enum].flat();
      return `${name} must be one of ${list(options)}, not ${quote(value)}.${suggestion(value, options)}`;
    }
    case "const":
      return `${name} must be ${quote(owner.const)}, not ${quote(value)}.`;
    case "pattern":
      return `${name} must match /${shorten(String(owner.pattern), 200)}/, and ${quote(value)} does not.`;
    case "format":
      return `${name} must be in the format ${quote(params.format)}, and ${quote(value)} is not.`;
    case "false": {
      if (!location.at(-1)?.endsWith("Properties")) return `${name} is not allowed.`;
      const known = Object.keys(Object(owner.properties));
      const given = path.slice(0, -1).reduce(child, root);
      const unused = known.filter((key) => child(given, key) === undefined);
      const allowed = known.length ? `The parameters are ${list(known)}.` : "There are none.";
      return `${name} is not a parameter.${suggestion(path.at(-1), unused)} ${allowed}`;
    }
    default:
      return `${name} is not valid: ${shorten(error.error, 200)}`;
  }
}

/** Of the branches of an `anyOf` or `oneOf`, keeps the errors of the one that the value comes nearest to. */
function nearestBranch(choice: OutputUnit, causes: OutputUnit[]): OutputUnit[] {
  const index = (cause: OutputUnit) =>
    Number.parseInt(cause.keywordLocation.slice(choice.keywordLocation.length + 1), 10);
  const isWrongType = (cause: OutputUnit) =>
    cause.keyword === "type" && cause.instanceLocation === choice.instanceLocation;
  const branches = [...Map.groupBy(causes, index).values()].map(plainErrors);
  const cost = (branch: OutputUnit[]) =>
    branch.length + 10 * branch.filter(({ keyword }) => keyword === "const").length;
  const [nearest] = branches.filter((branch) => !branch.some(isWrongType)).sort((a, b) => cost(a) - cost(b));
  if (nearest) return nearest;
  const expectedType = [
    ...new Set(
      branches
        .flat()
        .filter(isWrongType)
        .flatMap(({ params }) => params?.expectedType ?? []),
    ),
  ];
  return [expectedType.length ? { ...choice, keyword: "type", params: { expectedType } } : choice];
}

function plainErrors(errors: OutputUnit[]): OutputUnit[] {
  const plain: OutputUnit[] = [];
  for (let at = 0; at < errors.length; ) {
    const error = errors[at++] as OutputUnit;
    if (error.keyword === "anyOf" || error.keyword === "oneOf") {
      const first = at;
      while (errors[at]?.keywordLocation.startsWith(`${error.keywordLocation}/`)) at++;
      plain.push(...nearestBranch(error, errors.slice(first, at)));
    } else if (!SUMMARIES.test(error.keyword)) plain.push(error);
  }
  return plain;
}

/** The validator's errors as sentences that tell a model what to change. Never empty. */
export function explain(errors: OutputUnit[], schema: CheckedSchema, value: Json): string[] {
  const messages = [...new Set(plainErrors(errors).map((error) => message(error, schema, value)))];
  if (!messages.length) return ["The value does not fit the schema."];
  return messages.length > MAX_MESSAGES ? [...messages.slice(0, MAX_MESSAGES), "There are more errors."] : messages;
}
