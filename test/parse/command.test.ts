import { expect, test } from "vitest";
import { newUser } from "../support/cli.ts";
import { FORMATS } from "./render.ts";
import { TOOLS } from "./support.ts";

const saved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

test("explains a reply as an editor saved it, with its control characters escaped", async () => {
  const reply = `<think>Hm.</think>Hi\x1b[2J\n${FORMATS["qwen-xml"]([
    ["shell", { line: "a\nb", seconds: 3 }],
    ["pong", {}],
  ])}`;
  const user = newUser({ "reply.txt": saved(reply), "tools.json": saved(JSON.stringify({ tools: TOOLS }, null, 2)) });
  const { code, stdout } = await user.callwright("parse", "reply.txt", "--tools", "tools.json");
  expect(code).toBe(0);
  expect(stdout).toContain(
    'Reasoning\n  Hm.\nText\n  Hi\\u{1b}[2J\nCall shell (qwen-xml)\n  line: "a\\nb"\n  seconds: 3\nProblem UNKNOWN_TOOL\n',
  );
});

test("without tools, shows any call and says that it is unchecked", async () => {
  const { stdout, stderr } = await newUser().start(["parse", "--json"], { input: FORMATS.gemma4([["any", { n: 1 }]]) });
  expect(JSON.parse(stdout).calls).toMatchObject([{ name: "any", arguments: { n: 1 } }]);
  expect(stderr).toContain("not checked");
});

test("a bad line is named, and loses no other", async () => {
  const line = (id, text) => JSON.stringify({ id, tools: TOOLS, text });
  const input = saved([line(1, "a\u2028b"), "", "{oops", line(4, FORMATS.hermes([["ping", {}]]))].join("\n"));
  const { code, stdout, stderr } = await newUser().start(["parse", "--jsonl"], { input });
  expect(
    stdout
      .trim()
      .split("\n")
      .map((text) => JSON.parse(text)),
  ).toMatchObject([
    { id: 1, content: "a\u2028b", calls: [] },
    { id: null, problems: [{ code: "BAD_LINE" }] },
    { id: 4, calls: [{ name: "ping", arguments: {}, repairs: [] }], problems: [] },
  ]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^callwright: Line 3: /)]);
});
