import { Ajv2020 } from "ajv/dist/2020.js";
import * as fc from "fast-check";
import { getLlama } from "node-llama-cpp";
import { expect, test } from "vitest";
import type { JsonSchema } from "../../src/protocol/json.ts";
import { schemaGrammar } from "../../src/schema/grammar.ts";

const llama = await getLlama({ gpu: false, build: "never" });

/** llama.cpp's own verdict on a text. */
async function matcher(schema: JsonSchema): Promise<(text: string) => boolean> {
  const grammar = await llama.createGrammar({ grammar: schemaGrammar(schema) });
  return (text) => grammar._testText(text);
}

const call = (name: string, parameters: JsonSchema) => ({
  type: "object",
  properties: { name: { const: name }, arguments: parameters },
  required: ["name", "arguments"],
  additionalProperties: false,
});
const write = {
  type: "object",
  properties: { path: { type: "string" }, "é]-": { enum: ['"', 2] }, lines: { type: "integer" } },
  required: ["path"],
};
const calls = {
  type: "array",
  minItems: 1,
  items: { anyOf: [call("write", write), call("wait", { type: "object" })] },
};

test.each([
  [true, '[{"name": "write", "arguments": {"path": "a\\n😀"}}]'],
  [
    true,
    '\n[\n  {"name":"write","arguments":{"lines":-3,"é]-":"\\"","pat":null,"path":""}}, {"name": "wait", "arguments": {}}\n]',
  ],
  [false, "[]"],
  [false, '[{"name": "erase", "arguments": {}}]'],
  [false, '[{"name": "write", "arguments": {}}]'],
  [false, '[{"name": "write", "arguments": {"path": "a", "path": "b"}}]'],
  [false, '[{"name": "write", "arguments": {"path": "a", "lines": "3"}}]'],
  [false, '[{"name": "write", "arguments": {"path": "a", "é]-": 3}}]'],
  [false, '[{"name": "wait", "arguments": {}, "more": 1}]'],
  [false, `[${" ".repeat(50)}{"name": "wait", "arguments": {}}]`],
])("allows (%s) %s", async (allowed, text) => {
  expect((await matcher(calls))(text)).toBe(allowed);
});

test("allows every value that the schema allows", async () => {
  const key = fc.constantFrom("a", "ab", "b", "", 'q"', "c", "d", "e");
  const scalar = fc.constantFrom(null, true, 0, -1.5, 7, "", "a", 'é"\n');
  const { schema, value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      scalar,
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { noNullPrototype: true }),
    ),
    schema: fc.oneof(
      { maxDepth: 2 },
      fc.record({ const: scalar }),
      fc.record(
        {
          type: fc.constantFrom("object", "array", "integer", "string", ["object", "null"]),
          properties: fc.dictionary(key, fc.oneof(fc.boolean(), tie("schema"))),
          required: fc.uniqueArray(key, { maxLength: 2 }),
          additionalProperties: fc.oneof(fc.boolean(), tie("schema")),
          items: tie("schema"),
          minItems: fc.nat(2),
          maxItems: fc.nat(3),
          anyOf: fc.array(tie("schema"), { minLength: 1, maxLength: 2 }),
        },
        { requiredKeys: [] },
      ),
    ),
  }));
  const ajv = new Ajv2020({ strict: false });
  const values = await fc.sample(value, { seed: 1, numRuns: 150 });
  let checked = 0;
  for (const sample of await fc.sample(schema, { seed: 1, numRuns: 120 })) {
    const [allows, isValid] = [await matcher(sample), ajv.compile(sample)];
    const texts = values.filter((candidate) => isValid(candidate)).map((valid) => JSON.stringify(valid));
    expect(
      texts.filter((text) => !allows(text)),
      JSON.stringify(sample),
    ).toEqual([]);
    checked += texts.length;
  }
  expect(checked).toBeGreaterThan(500);
});

test("a schema with too many choices is held only to JSON", async () => {
  const allows = await matcher({ enum: Array.from({ length: 5000 }, (_, index) => `option ${index}`) });
  expect([allows('{"any": 1}'), allows("prose")]).toEqual([true, false]);
});

test.each(['print("hi")', 'say("a", b)\\nx = "c"', 'import "fmt"\\n'])(
  "a late grammar does not cut %s short",
  async (code) => {
    const text = `{"path": "${code}", "lines": 1}`;
    const late = await llama.createGrammar({ grammar: schemaGrammar(write, "", { bareQuotes: true }) });
    expect([late._testText(text), (await matcher(write))(text)]).toEqual([true, false]);
    expect(late._testText('{"lines": 1}')).toBe(false);
  },
);
