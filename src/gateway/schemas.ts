import { LRUCache } from "lru-cache";
import { CallwrightError } from "../protocol/errors.ts";
import type { JsonSchema } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/messages.ts";
import { checkSchema } from "../schema/validate.ts";
import { inlineRefs } from "../schema/wire.ts";
import { tooLarge } from "./failure.ts";

const MOST_SCHEMA_BYTES = 1_000_000;

function boundedJson(value: unknown, what: string): string {
  const json = JSON.stringify(value);
  if (Buffer.byteLength(json) > MOST_SCHEMA_BYTES) throw tooLarge(what, MOST_SCHEMA_BYTES);
  return json;
}

export function checkAnswerSchema(schema: JsonSchema): void {
  boundedJson(schema, "The answer's schema");
  checkSchema(schema, "the answer");
}

/**
 * Checks the tools of requests. An agent sends the same ones every time, and gets the same objects back, so whatever
 * other layers have derived from them is reused.
 */
export class ToolLists {
  readonly #recent = new LRUCache<string, readonly ToolSpec[]>({
    max: 32,
    maxSize: 4 * MOST_SCHEMA_BYTES,
    sizeCalculation: (_, json) => json.length,
  });

  /** In order of name: a client that lists them differently each time would defeat the runtime's cache. */
  checked(given: readonly ToolSpec[]): readonly ToolSpec[] {
    const json = boundedJson(given, "The tools");
    const known = this.#recent.get(json);
    if (known) return known;

    const tools = given.toSorted((a, b) => (a.name < b.name ? -1 : 1));
    const hasReferences = json.includes('"$ref"');
    let inlinedLength = 0;
    for (const [index, { name, parameters }] of tools.entries()) {
      const what = `tool ${JSON.stringify(name)}`;
      if (name === tools[index - 1]?.name) throw new CallwrightError("USAGE", `The ${what} is declared twice.`);
      checkSchema(parameters, what);
      if (hasReferences) inlinedLength += JSON.stringify(inlineRefs(parameters)).length;
      if (inlinedLength > MOST_SCHEMA_BYTES) throw tooLarge("The tools, with their references", MOST_SCHEMA_BYTES);
    }
    this.#recent.set(json, tools);
    return tools;
  }
}
