// What is sent to Callwright, and what the model says. All text comes from a seed.
import type { Message, ToolSpec } from "../../src/index.ts";
import { words } from "../fixtures.ts";
import type { Author, Reply } from "../model-server.ts";

export const PROMPT = "Carry on with the project.";
export const ANSWER = "That is all.";
export const LIMITS = { steps: 10_000, calls: 10_000, tokens: 1e9 };

const text = { type: "string" } as const;
export const READ_FILE = {
  name: "read_file",
  description: "Read a file.",
  parameters: { type: "object", properties: { path: text }, required: ["path"] },
} as const;
export const WRITE_FILE = {
  name: "write_file",
  description: "Write a file.",
  parameters: { type: "object", properties: { path: text, content: text }, required: ["path", "content"] },
} as const;
export const TOOLS: ToolSpec[] = [READ_FILE, WRITE_FILE];

function fillTo(kilobytes: number, part: (seed: number) => string): string {
  const parts: string[] = [];
  for (let length = 0; length < kilobytes * 1000; length += parts.at(-1)?.length ?? 0) parts.push(part(parts.length));
  return parts.join("");
}

/** With the quotes, backslashes and brackets that make real code hard to carry in a call. */
export const code = (kilobytes: number) =>
  fillTo(
    kilobytes,
    (n) => `if (a[${n}] < b) {\n  log("${words(n, 1 + (n % 7))} → \\n", { id: '${words(n, 1)}' });\n}\n`,
  );

export const markdown = (kilobytes: number) =>
  fillTo(kilobytes, (n) => `## ${words(n, 2)}\n\n${words(n, 20 + (n % 30))}.\n\n\`\`\`js\n${code(0.1)}\`\`\`\n\n`);

/** A call left in the text, with a trailing comma to repair. */
export const callInText = (kilobytes: number) =>
  `${words(0, 20)}.\n<tool_call>\n{"name": "write_file", "arguments": {"path": "a.js", "content": ${JSON.stringify(code(kilobytes))},}}\n</tool_call>`;

export const manyTools = (count: number): ToolSpec[] =>
  Array.from({ length: count }, (_, n) => ({
    name: `tool_${n}`,
    description: words(n, 30),
    parameters: {
      type: "object",
      properties: { [words(n, 1)]: text, mode: { enum: words(n, 4).split(" ") }, tags: { type: "array", items: text } },
    },
  }));

/** A request, then steps that each read 2 kB. */
export const history = (steps: number): Message[] => [
  { role: "user", content: PROMPT },
  ...Array.from({ length: steps }, (_, n): Message[] => [
    {
      role: "assistant",
      content: words(n, 10),
      calls: [{ id: `call${n}`, name: "read_file", arguments: { path: `${n}` } }],
    },
    { role: "tool", callId: `call${n}`, name: "read_file", content: code(2) },
  ]).flat(),
];

export const call = (name: string, values: object = {}): Reply => [{ name, arguments: values }];

/** Gives these replies in order, and then begins again. */
export function inOrder(...replies: Reply[]): Author {
  let next = 0;
  return () => replies[next++ % replies.length] as Reply;
}

/** Gives the reply of the last cue in this list that the request holds. */
export function onCue(...cues: [string, Reply][]): Author {
  return (request) => cues.findLast(([cue]) => request.includes(cue))?.[1] ?? ANSWER;
}
