import { expect, test } from "vitest";
import { createParser, parse } from "../../src/parse/index.ts";
import { MAX_CALLS, MAX_REPLY_LENGTH } from "../../src/parse/limits.ts";
import { FORMATS } from "./render.ts";
import { callsOf, stream, TOOLS } from "./support.ts";

const codesOf = ({ calls, problems }) => [calls, problems.map(({ code }) => code)];

test("the last events hold the calls and problems in order, with their places in the reply", () => {
  const sound = '<tool_call>{"name": "ping", "arguments": {}}';
  const reply = `Go.\n<tool_call>{"name": "pong"}</tool_call>\nAnd:\n${sound}`;
  const parser = createParser({ tools: TOOLS.map((tool) => ({ type: "function", function: tool })) });
  for (const char of reply) parser.push(char);
  const [problem, call] = parser.end().events.filter(({ type }) => type !== "text");
  expect(problem.problem.message).toMatch(/^There is no tool named "pong"\. Did you mean "ping"\? The tools are/);
  expect(reply.slice(...call.call.span)).toBe(sound);
});

test("a format can be added", () => {
  const formats = [{ name: "arrows", open: ">>>", close: "<<<", head: /(\w{1,64})\n/ }];
  const { reading, text } = stream('Sure. >>>shell\n{"line": "echo "a""}<<<', [1], { formats });
  expect(text).toBe("Sure.");
  expect(reading.calls).toMatchObject([{ format: "arrows", name: "shell", arguments: { line: 'echo "a"' } }]);
  expect(() => parse("", { tools: TOOLS, formats: [{ name: "empty" }] })).toThrow('The format "empty" needs');
});

test.each(["hermes", "qwen-xml", "gemma4", "pythonic"])(
  "%s takes prototype names as ordinary names and keys",
  (format) => {
    const calls = [["constructor", JSON.parse('{"__proto__": {"polluted": true}, "toString": "a"}')]];
    const reading = parse(FORMATS[format](calls), { tools: [{ name: "constructor" }] });
    expect(JSON.stringify(callsOf(reading))).toBe(JSON.stringify(calls));
    expect(reading.calls[0].arguments.polluted).toBeUndefined();
  },
);

test("raw values are typed through references and unions", () => {
  const properties = {
    size: { $ref: "#/$defs/size" },
    label: { anyOf: [{ type: "string" }, { type: "null" }] },
    version: { type: ["string", "number"] },
  };
  const tools = [{ name: "make", parameters: { properties, $defs: { size: { type: "integer" } } } }];
  const calls = [["make", { size: 3, label: null, version: "1.10" }]];
  expect(callsOf(parse(FORMATS["qwen-xml"](calls), { tools }))).toEqual(calls);
});

test("a tool with an invalid schema is never called", () => {
  const tools = [{ name: "ping", parameters: { type: "text" } }];
  expect(codesOf(parse(FORMATS.hermes([["ping", {}]]), { tools }))).toEqual([[], ["VALIDATION_ERROR"]]);
});

test.each(["hermes", "qwen-xml", "gemma4", "pythonic"])("%s carries a 5 MB file", (format) => {
  const body = 'say("a\\b") {}\n'.repeat(360_000);
  const { reading } = stream(FORMATS[format]([["save", { file: "a", body }]]), [1000]);
  expect(reading.calls[0].arguments.body === body).toBe(true);
});

test("too many calls, or too much text, runs nothing", () => {
  const calls = Array.from({ length: MAX_CALLS + 1 }, (_, seconds) => ["shell", { line: "ls", seconds }]);
  expect(parse(FORMATS.hermes(calls.slice(1)), { tools: TOOLS }).calls).toHaveLength(MAX_CALLS);
  for (const reply of [
    FORMATS.hermes(calls),
    FORMATS["bare-json"](calls),
    FORMATS.hermes([calls[0]]) + " ".repeat(MAX_REPLY_LENGTH),
  ])
    expect(codesOf(parse(reply, { tools: TOOLS }))).toEqual([[], ["LIMIT_EXCEEDED"]]);
});
