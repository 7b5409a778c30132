import { expect, test } from "vitest";
import { inlineRefs, wireSchema } from "../../src/schema/wire.ts";

test("references are inlined, and one that recurs keeps only its type", () => {
  const node = { type: "object", properties: { $ref: { type: "string" }, next: { $ref: "#/$defs/a~1node" } } };
  const schema = { $defs: { "a/node": node }, items: { $ref: "#/$defs/a~1node", description: "Mine." } };
  expect(inlineRefs(schema)).toEqual({
    items: { type: "object", description: "Mine.", properties: { $ref: { type: "string" }, next: { type: "object" } } },
  });
});

test("a reference to elsewhere allows anything", () => {
  expect(inlineRefs({ anyOf: [{ $ref: "other.json" }, { $ref: "#/constructor" }] })).toEqual({ anyOf: [{}, {}] });
});

test("references that double at each level stay small", () => {
  const level = (n: number) => [n, { anyOf: Array(2).fill({ $ref: `#/$defs/${n + 1}` }) }];
  const $defs = Object.fromEntries(Array.from({ length: 60 }, (_, n) => level(n)));
  expect(JSON.stringify(inlineRefs({ $defs, $ref: "#/$defs/0" })).length).toBeLessThan(100_000);
});

const schema = {
  type: "object",
  properties: {
    pattern: { type: "string", description: "A SKU.", pattern: "\\d+", minLength: 2, maxLength: 5000 },
    count: { anyOf: [{ type: "integer", minimum: 1, maximum: Number.MAX_SAFE_INTEGER }, { type: "null" }] },
    kind: { const: "box" },
    anything: true,
    never: false,
  },
  additionalProperties: false,
};

test("a server that compiles schemas gets no pattern, large bound or boolean property", () => {
  expect(wireSchema(schema, "compiled")).toEqual({
    ...schema,
    properties: {
      pattern: { type: "string", description: "A SKU. (pattern: \\d+, maxLength: 5000)", minLength: 2 },
      count: { anyOf: [{ type: "integer", minimum: 1 }, { type: "null" }] },
      kind: { const: "box" },
      anything: {},
    },
  });
});

test("a basic reader is told in words what it would drop", () => {
  expect(wireSchema(schema, "basic").properties).toEqual({
    pattern: { type: "string", description: "A SKU. (pattern: \\d+, minLength: 2, maxLength: 5000)" },
    count: { type: "integer", description: "(minimum: 1)" },
    kind: { type: "string", enum: ["box"] },
    anything: {},
  });
});
