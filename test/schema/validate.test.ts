import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test } from "vitest";
import { checkSchema, guardPatterns, validate } from "../../src/schema/validate.ts";

const object = (properties, required = []) => ({ type: "object", properties, required, additionalProperties: false });
const text = { type: "string" };

test("names the missing and the unexpected parameter, and the near match", () => {
  expect(validate(object({ path: text, content: text }, ["path"]), { file_path: "a" })).toEqual([
    '"path" is required but missing.',
    '"file_path" is not a parameter. Did you mean "path"? The parameters are "path", "content".',
  ]);
});

test.each([
  [{ type: "integer" }, "7", '"v" must be of type integer, not the string "7".'],
  [{ maximum: 3 }, 9, '"v" must be at most 3, not 9.'],
  [{ enum: ["low", "high"] }, "High", '"v" must be one of "low", "high", not "High". Did you mean "high"?'],
  [{ pattern: "^a\\_b$" }, "x", '"v" must match /^a\\_b$/, and "x" does not.'],
  [{ anyOf: [text, { type: "null" }] }, 1, '"v" must be of type string or null, not the number 1.'],
  [{ anyOf: [{ type: "null" }, object({ a: text }, ["a"])] }, {}, '"v.a" is required but missing.'],
  [{ items: object({ "é/+ %": text }) }, [{ "é/+ %": null }], '"v[0].é/+ %" must be of type string, not null.'],
  [{ $ref: "#/$defs/unit" }, "kg", '"v" must be one of "metre", not "kg".'],
  [{ items: [text] }, [true], '"v[0]" must be of type string, not the boolean true.'],
  [{ prefixItems: [text] }, [true], '"v[0]" must be of type string, not the boolean true.'],
])("explains %j", (schema, value, message) => {
  expect(validate({ ...object({ v: schema }), $defs: { unit: { enum: ["metre"] } } }, { v: value })).toEqual([message]);
});

test("never quotes a huge value", () => {
  const huge = "x".repeat(1e5);
  expect(validate(object({ n: { type: "number" } }), { n: huge, [huge]: 1 }).join().length).toBeLessThan(300);
});

test("treats the names of Object.prototype as ordinary keys", () => {
  const schema = JSON.parse('{"properties":{"__proto__":{"type":"string"}},"required":["constructor"]}');
  expect(validate(schema, JSON.parse('{"__proto__":1}'))).toHaveLength(2);
  expect(validate(schema, JSON.parse('{"__proto__":"a","constructor":1}'))).toEqual([]);
  expect(validate(object({}), JSON.parse('{"__proto__":1,"toString":1}'))).toHaveLength(2);
});

test.each(["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema", "urn:other"])(
  "tolerates unknown keywords and formats under %s",
  ($schema) => {
    const schema = Object.freeze({ $schema, "x-order": 1, ...object({ a: { ...text, format: "colour" } }) });
    expect(validate(schema, { a: "red" })).toEqual([]);
    expect(validate(schema, { a: 1 })).toHaveLength(1);
  },
);

test.each([
  [object({ a: { type: "text" } }), "#/properties/a/type must be one of"],
  [object({ a: { maximum: "ten" } }), "#/properties/a/maximum must be a number"],
  [object({ a: { pattern: "(" } }), "#/properties/a/pattern is not a valid regular expression"],
  [{ pattern: `${"(".repeat(101)}a${")*".repeat(101)}` }, "#/pattern nests more than 100 groups"],
  [object({ a: "string" }), "#/properties/a must be a schema"],
  [{ $ref: "other.json" }, "#/$ref points to other.json, which is not in the schema"],
  [[], "it must be an object"],
])("refuses the schema %j, and every value under it", (schema, message) => {
  expect(() => checkSchema(schema, 'tool "t"')).toThrow(`Invalid schema for tool "t": ${message}`);
  expect(validate(schema, {})).toHaveLength(1);
});

test("fails closed on a reference to itself", () => {
  expect(validate({ $ref: "#" }, {})).toEqual([expect.stringContaining("could not be checked")]);
});

test("a guard stops a catastrophic pattern", () => {
  guardPatterns((work) => runInNewContext("work()", { work }, { timeout: 50 }));
  onTestFinished(() => guardPatterns((work) => work()));
  expect(validate({ pattern: "^(a+)+$" }, `${"a".repeat(60)}!`)).toEqual([expect.stringContaining("timed out")]);
});
