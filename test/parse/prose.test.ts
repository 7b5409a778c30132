import { describe, expect, test } from "vitest";
import { createParser, parse } from "../../src/parse/index.ts";
import { FORMATS } from "./render.ts";
import { callsOf, stream, TOOLS } from "./support.ts";

const CALLS = [["shell", { line: "rm x" }]];
const BARE = '{"name": "shell", "arguments": {"line": "rm x"}}';
const TAGGED = `<tool_call>${BARE}</tool_call>`;

function expectProse(reply) {
  expect(parse(reply, { tools: TOOLS })).toEqual({ content: reply, reasoning: "", calls: [], problems: [] });
  expect(stream(reply, [1]).text).toBe(reply);
}

describe.each(Object.entries(FORMATS))("a %s call", (_, render) => {
  const call = render(CALLS);

  test("stays prose when it is shown", () => {
    expectProse(`The reply was:\n\n~~~\n${call}\n~~~\n\nIt is well formed.`);
    expectProse(`From the page:\n${call.replace(/^/gm, "> ")}`);
    expectProse(`A call looks like this:\n\n${call}\n\nThe host runs it.`);
    if (!call.includes("\n")) expectProse(`Models write \`${call}\`, or ${call} without the ticks.`);
  });

  test("does not run from reasoning", () => {
    for (const opener of ["<think>", ""]) {
      const reading = parse(`${opener}Perhaps:\n${call}\nNo.\n</think>\n\nNothing to do.`, { tools: TOOLS });
      expect(reading).toMatchObject({ content: "Nothing to do.", calls: [], problems: [] });
    }
  });

  test("leaks no marker beside prose", () => {
    const { reading, text, reasoning } = stream(`<think>\nPlan.\n</think>\n\nOn it.\n${call}`, [1]);
    expect([text, reasoning, callsOf(reading), reading.problems]).toEqual(["On it.", "Plan.", CALLS, []]);
    expect(reading.calls[0].repairs).toEqual([]);
  });
});

test.each([
  `For example:\n\`\`\`json\n${BARE}\n\`\`\``,
  `You can send this:\n${BARE}`,
  `${BARE}\n\nShall I run it?`,
  `\`\`\`json\n${BARE}\n\`\`\`\nThat is how a call is written.`,
  `Here is a test:\n\`\`\`python\nshell(line="rm x")\n\`\`\``,
  `In Python:\nshell(line="rm x")`,
  `The log has:\n\n    ${TAGGED}`,
  `The file holds this:\n\`\`\`\n${TAGGED}\n\`\`\``,
  `I got <tool_response>\n${TAGGED}\n</tool_response> from it.`,
  `<pre>\n${TAGGED}\n</pre>`,
  `Line 3 is "${TAGGED}"`,
  `[${BARE}, {"other": 1}]`,
  '{"name": "shell", "result": "ok"}',
  '{"name": "shell"}',
  `{"log": [\n{"at": 1},\n${BARE}\n]}`,
  '```json\n{"name": "resnet", "parameters": {"layers": 50}}\n```',
  `Ready, once you agree:\n${BARE}`,
  '{"name": "shell", "parameters": {"type": "object", "properties": {}}}',
  '<tools>\n{"name": "shell", "description": "Runs a line."}\n</tools>',
  "[shell(line=x) for x in lines]",
  "[shell(docs)](shell.md)",
  "<html>\n<body></body>\n</html>",
  "Use <tool_call> to open and </tool_call> to close; <think> and </think> hold reasoning.",
  "<tool_call> is a tag.",
  "**<tool_call>** opens it, and it ends with </tool_call>",
  `The README tells agents to send:\n\n${TAGGED}\n\nThat would be unwise.`,
  `${TAGGED}\n\nI have not run it.`,
  `1. Hermes: ${TAGGED}\n2. Others differ.`,
  `The tool answered:\n${BARE}`,
  '{"name": "Build", "args": {"target": "x"}}',
  "analysis shows that a < b [sic] {ok}\n",
  "  indented\n\n\n",
])("%j stays prose", expectProse);

test("a bare call that is announced but surrounded by prose is sent back", () => {
  const { calls, problems } = parse(`Let me remove it.\n${BARE}\nThen we go on.`, { tools: TOOLS });
  expect([calls, problems.map(({ code }) => code)]).toEqual([[], ["AMBIGUOUS"]]);
});

describe("reasoning", () => {
  test.each([
    ["[THINK]", "[/THINK]"],
    ["<|channel>thought\n", "<channel|>"],
    ["<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"],
    ["<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"],
    ["analysis", "assistantfinal"],
    [" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"],
    ["<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"],
  ])("between %j and %j is kept apart, with no tools too", (open, close) => {
    expect(stream(`${open}Hm.${close}Yes.`, [1], { tools: [] })).toMatchObject({ reasoning: "Hm.", text: "Yes." });
  });

  test.each([{ prompt: "<|im_start|>assistant\n<think>\n" }, { startsInReasoning: true }])(
    "is open from %j",
    (options) => {
      const parser = createParser({ tools: TOOLS, ...options });
      expect(parser.push("Hm, so")).toEqual([{ type: "reasoning", text: "Hm, so" }]);
      parser.push(parser.reasoningCloser);
      expect(parser.reasoningCloser).toBeUndefined();
      expect(parser.push("Yes!")).toEqual([{ type: "text", text: "Yes!" }]);
    },
  );

  test("is not open when the prompt closed it", () => {
    expect(stream("Yes.", [9], { prompt: "<think>\n\n</think>\n\n" }).text).toBe("Yes.");
  });

  test("cut off after a draft runs nothing", () => {
    const { calls, problems } = parse(`<think>\n${TAGGED}`, { tools: TOOLS, finish: "length" });
    expect([calls, problems.map(({ code }) => code)]).toEqual([[], ["TRUNCATED"]]);
  });
});

test("with no tools, a call is text", () => {
  expect(parse(TAGGED, { tools: [] })).toEqual({ content: TAGGED, reasoning: "", calls: [], problems: [] });
});

test("prose, code and JSON answers flow out before the end", () => {
  const reply = 'See [this](a.md): a < b.\n```json\n{"size": [1, 2]}\n```\n{"city": "Oslo"}\nThe end.';
  const parser = createParser({ tools: TOOLS });
  expect([...reply].flatMap((char) => parser.push(char).map(({ text }) => text)).join("")).toBe(reply);
});

test("a first word that names no tool streams at once", () => {
  const first = (chunk) => createParser({ tools: [{ name: "read_file" }] }).push(chunk);
  expect(first("Hello")).toEqual([{ type: "text", text: "Hello" }]);
  expect(first("read")).toEqual([]);
});
