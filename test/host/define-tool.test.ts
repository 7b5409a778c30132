import { expect, test } from "vitest";
import * as z from "zod";
import { defineTool } from "../../src/host/define-tool.ts";
import { toolsHash } from "../../src/host/host.ts";
import { weaknessesOf } from "../../src/host/lint.ts";
import { validate } from "../../src/schema/validate.ts";
import { settle } from "./harness.ts";

const define = (parameters, more) =>
  defineTool({ name: "t", description: "T", parameters, execute: (args) => args, ...more });
const object = (properties, more) => ({ type: "object", properties, ...more });
const text = { type: "string" };

test("the model sees a Zod schema closed and without noise, and a tool that declares nothing writes", () => {
  const tool = define(z.object({ count: z.int().default(1), to: z.object({ email: z.email() }) }));
  const closed = (properties, ...required) => object(properties, { required, additionalProperties: false });
  expect(tool.effect).toBe("write");
  expect(tool.parameters).toEqual(
    closed(
      { count: { type: "integer", default: 1 }, to: closed({ email: { ...text, format: "email" } }, "email") },
      "to",
    ),
  );
});

test("Zod's defaults, transforms and refinements apply, to results too", async () => {
  const parameters = z.object({
    id: z
      .string()
      .refine((id) => id !== "0", "not zero")
      .transform(Number),
    secret: z.string().default("s"),
  });
  const tool = define(parameters, { effect: "read", resultSchema: z.object({ id: z.number().max(9) }) });
  const run = await settle({ tools: [tool] }, ...["7", "0", "10"].map((id) => ["t", { id }]));
  expect(run.outcomes()).toEqual([
    { ok: true, content: '{"id":7}' },
    { ok: false, error: { code: "VALIDATION_ERROR", message: "id: not zero." } },
    { ok: false, error: { code: "INVALID_RESULT", message: expect.stringMatching(/^The call ran.*id: /) } },
  ]);
});

const [a, b] = [z.object({ a: z.string() }), z.object({ b: z.string() })];
const $defs = { A: object({ a: text }) };
test.each([
  ["a union", z.object({ v: z.union([a, b]) }), { b: "" }],
  ["an intersection", z.object({ v: z.intersection(a, b) }), { a: "", b: "" }],
  ["a reference", object({ v: { $ref: "#/$defs/A" } }, { $defs }), { a: "" }],
  [
    "an extended reference",
    object({ v: { allOf: [{ $ref: "#/$defs/A" }, object({ b: text })] } }, { $defs }),
    { a: "", b: "" },
  ],
  ["alternatives", object({ v: object({ a: text }, { oneOf: [object({ b: text })] }) }), { a: "", b: "" }],
])("%s takes what it declares and nothing else", (_, source, v) => {
  const { parameters } = define(source);
  expect(validate(parameters, { v })).toEqual([]);
  expect(validate(parameters, { v: { ...v, extra: 1 } })).not.toEqual([]);
});

test("an object that says it is open stays open, and the author's schema is untouched", () => {
  const source = object({ map: { type: "object" }, loose: object({}, { additionalProperties: true }) });
  expect(validate(define(source).parameters, { map: { x: 1 }, loose: { y: 1 } })).toEqual([]);
  expect(source).not.toHaveProperty("additionalProperties");
});

test.each([
  [object({}), { name: "look up" }, "needs a name"],
  [object({}), { effect: "readonly" }, "needs an effect"],
  [object({}), { cost: Number.NaN }, "needs a cost"],
  [object({}), { limits: { concurrency: 0 } }, "limits.concurrency"],
  [object({}), { resultSchema: { type: "text" } }, "the result of t"],
  [object({ a: { pattern: "(" } }), {}, "regular expression"],
  [undefined, {}, "give a JSON Schema"],
  [z.string(), {}, "must describe an object"],
  [z.object({ when: z.date() }), {}, "Date"],
  [{ "~standard": { vendor: "valibot", validate() {} } }, {}, "valibot's Standard JSON Schema adapter"],
])("a bad definition fails in one line (%#)", (parameters, more, cause) => {
  const oneLine = expect.objectContaining({ code: "INVALID_SCHEMA", message: expect.not.stringContaining("\n") });
  expect(() => define(parameters, more)).toThrow(oneLine);
  expect(() => define(parameters, more)).toThrow(cause);
});

test("the hash follows what the model sees, and nothing else", () => {
  const hash = (more) => toolsHash([define(object({}), more)]);
  expect(hash({ cost: 1 })).toBe(hash());
  expect(hash({ description: "Other" })).not.toBe(hash());
});

test("weak contracts are flagged, and bounded ones are not", () => {
  const loose = object({
    outputPath: text,
    file_type: text,
    argv: { type: "array", items: text },
    options: { type: "object" },
  });
  expect(weaknessesOf(define(loose, { description: " " })).map(({ message }) => message)).toEqual([
    "it has no description",
    "outputPath can be any path",
    "argv can be any command",
    "options takes undeclared properties",
  ]);
  expect(weaknessesOf(define(object({ path: { ...text, pattern: "^\\w+$" } })))).toEqual([]);
  expect(weaknessesOf(define(object({ path: text }), { authorize: () => true }))).toEqual([]);
});
