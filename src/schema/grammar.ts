import { isObject, type JsonObject, type JsonSchema } from "../protocol/json.ts";
import { inlineRefs } from "./wire.ts";

const JSON_RULES = String.raw`
ws ::= | " " | "\n" [ \t]{0,24}
comma ::= "," ws
colon ::= ":" " "?
escape ::= "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string-rest ::= ([^"\\\x00-\x1F] | escape)* "\""
integer ::= "-"? ("0" | [1-9] [0-9]*)
number ::= integer ("." [0-9]+)? ([eE] [-+]? [0-9]+)?
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" ws (value (comma value)* ws)? "]"
object ::= "{" ws (string colon value (comma string colon value)* ws)? "}"
value ::= object | array | string | number | boolean | null`;

const STRICT_STRING = String.raw`string ::= "\"" string-rest`;
/** Lets a quote stand unescaped where JSON could not go on after it. Closing the string there would cut the value short. */
const LENIENT_STRING = String.raw`string ::= "\"" ([^"\\\x00-\x1F] | escape | "\""+ ("," | ":")? " "? ([^,:}\]{["\\\x00-\x20] | escape))* "\""+`;

const SCALARS = ["string", "number", "integer", "boolean", "null"];
const EVERY_TYPE = ["object", "array", "string", "number", "boolean", "null"];

/** Free order costs a rule for each subset of the keys. Keys past this many may repeat or be missing. */
const MAX_TRACKED_KEYS = 6;
/** llama.cpp unrolls counted repetition, and gives up on large counts. */
const MAX_COUNTED_ITEMS = 32;
/** The engine's time for a token grows with the square of the choices, so a larger schema is held only to JSON. */
const MAX_PARTS = 4000;

/**
 * A GBNF grammar for the JSON that fits a schema, after the literal text `lead`. It holds structure, types, keys and
 * enums. It allows every value that the schema allows, and leaves patterns, lengths and ranges to validation: a
 * grammar would meet those by bending the value that the model meant. With `bareQuotes`, the parser has the last word.
 */
export function schemaGrammar(schema: JsonSchema, lead = "", { bareQuotes = false } = {}): string {
  const grammar = new Grammar();
  const value = grammar.value(inlineRefs(schema));
  const rules = grammar.parts > MAX_PARTS ? ["value"] : [value, ...grammar.rules];
  return `root ::= ${lead && literal(lead)} ws ${rules.join("\n")}${JSON_RULES}\n${bareQuotes ? LENIENT_STRING : STRICT_STRING}\n`;
}

function escapeCharacter(character: string): string {
  return `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
}

function literal(text: string): string {
  return `"${text.replace(/["\\\p{Cc}]/gu, escapeCharacter)}"`;
}

interface Member {
  rule: string;
  required: boolean;
}

class Grammar {
  /** The subschemas, keys and constants met so far. */
  parts = 0;
  readonly #names = new Map<string, string>();

  get rules(): string[] {
    return [...this.#names].map(([body, name]) => `${name} ::= ${body}`);
  }

  value(schema: unknown): string {
    if (++this.parts > MAX_PARTS || !isObject(schema)) return "value";
    const orNull = schema.nullable === true ? ["null"] : [];
    return this.#rule([...this.#forms(schema), ...orNull]);
  }

  #forms(schema: JsonObject): string[] {
    if ("const" in schema) return [this.#exactly(schema.const)];
    if (Array.isArray(schema.enum)) return schema.enum.map((option) => this.#exactly(option));

    // Where several keywords all apply, any one of them allows at least what the schema does.
    const branches = schema.anyOf ?? schema.oneOf ?? (Array.isArray(schema.allOf) && schema.allOf.slice(0, 1));
    if (Array.isArray(branches) && !schema.properties && !schema.items)
      return branches.map((branch) => this.value(isObject(branch) ? { type: schema.type, ...branch } : branch));

    return [schema.type ?? EVERY_TYPE].flat().map((type) => {
      if (type === "object") return this.#object(schema);
      if (type === "array") return this.#array(schema);
      return SCALARS.find((scalar) => scalar === type) ?? "value";
    });
  }

  #rule(alternatives: string[]): string {
    const body = [...new Set(alternatives)].join(" | ") || "value";
    return /^[\w-]+$/.test(body) ? body : this.#names.getOrInsert(body, `r${this.#names.size}`);
  }

  #exactly(value: unknown): string {
    this.parts++;
    if (Array.isArray(value)) return `"[" ws ${value.map((item) => this.#exactly(item)).join(" comma ")} ws "]"`;
    if (!isObject(value)) return literal(JSON.stringify(value));
    const members = Object.entries(value).map(([key, item]) => `${this.#exactly(key)} colon ${this.#exactly(item)}`);
    return `"{" ws ${members.join(" comma ")} ws "}"`;
  }

  #array({ items, prefixItems, minItems, maxItems }: JsonObject): string {
    const item = prefixItems ? "value" : this.value(items);
    const least = Math.min(Number(minItems) || 0, MAX_COUNTED_ITEMS);
    const most = typeof maxItems === "number" && maxItems <= MAX_COUNTED_ITEMS ? Math.max(maxItems, least) : undefined;
    if (most === 0) return `"[" ws "]"`;
    const more = most === 1 ? "" : `(comma ${item}){${Math.max(least - 1, 0)},${most ? most - 1 : ""}}`;
    return `"[" ws (${item} ${more} ws)${least === 0 ? "?" : ""} "]"`;
  }

  #object(schema: JsonObject): string {
    const required = new Set([schema.required].flat().filter((name) => typeof name === "string"));
    const properties = new Map<string, unknown>([...required].map((name) => [name, true]));
    for (const entry of Object.entries(isObject(schema.properties) ? schema.properties : {})) properties.set(...entry);

    // A tag such as a tool's name goes first, since it decides what the other keys may hold.
    const tags: string[] = [];
    const members: Member[] = [];
    for (const [name, property] of properties) {
      if (property === false) continue;
      const rule = this.#rule([`${this.#exactly(name)} colon ${this.value(property)}`]);
      if (required.has(name) && isObject(property) && "const" in property) tags.push(rule);
      else members.push({ rule, required: required.has(name) });
    }

    const repeatable = members.splice(MAX_TRACKED_KEYS).map((member) => member.rule);
    const others = schema.patternProperties ? true : schema.additionalProperties;
    if (others !== false) {
      const names = [...properties.keys()].filter((name) => JSON.stringify(name) === `"${name}"`);
      repeatable.push(`"\\"" ${this.#keyOtherThan(names)} colon ${this.value(others)}`);
    }
    const rest = this.#members(members, repeatable.length > 0 ? this.#rule(repeatable) : undefined, tags.length === 0);
    return `"{" ws ${tags.join(" comma ")} ${rest}`;
  }

  /** The rest of an object: each member at most once, in any order, and any number of `repeatable`. */
  #members(all: Member[], repeatable: string | undefined, isEmpty: boolean): string {
    const known = new Map<string, string>();
    const choices = (left: Member[], separator: string): string[] => [
      ...left.map((member, index) => `${separator} ${member.rule} ${after(left.toSpliced(index, 1))}`),
      ...(left.some((member) => member.required) ? [] : [separator ? `ws "}"` : `"}"`]),
    ];
    const after = (left: Member[]): string =>
      known.getOrInsertComputed(left.map((member) => member.rule).join(), () => {
        const next = this.#rule(choices(left, "comma"));
        return repeatable ? this.#rule([`(comma ${repeatable})* ${next}`]) : next;
      });
    if (!isEmpty) return after(all);
    return this.#rule([...choices(all, ""), ...(repeatable ? [`${repeatable} ${after(all)}`] : [])]);
  }

  /** The rest of a quoted key that is none of `names`, so that a known key cannot slip its type. */
  #keyOtherThan(names: string[]): string {
    if (names.length === 0) return "string-rest";
    const byFirst = Map.groupBy(names.filter(Boolean), ([first = ""]) => first);
    const taken = [...byFirst.keys()].join("").replace(/[^\w\P{ASCII}]/gu, escapeCharacter);
    return this.#rule([
      String.raw`([^"\\\x00-\x1F${taken}] | escape) string-rest`,
      ...[...byFirst].map(
        ([first, group]) => `${literal(first)} ${this.#keyOtherThan(group.map((name) => name.slice(first.length)))}`,
      ),
      ...(names.includes("") ? [] : [literal('"')]),
    ]);
  }
}
