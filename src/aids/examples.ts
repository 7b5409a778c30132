import type { Aid } from "../protocol/aid.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Message } from "../protocol/messages.ts";
import { restated } from "./restate.ts";

type Step = [tool: string, args: JsonObject, result: string];

interface Example {
  task: string;
  steps: Step[];
  answer: string;
}

const read = (path: string, text: string): Step => ["read_file", { path }, text];
const write = (path: string, content: string, result: string): Step => ["write_file", { path, content }, result];
const run = (command: string, output = "Done, with no output."): Step => ["run_command", { command }, output];

/** Few and short: on a CPU, every token here slows every token generated. */
const EXAMPLES: Example[] = [
  {
    task: "Create cube.py to print 12 cubed, and run it.",
    steps: [write("cube.py", "print(12 ** 3)\n", "Created cube.py (1 line)."), run("python3 cube.py", "1728")],
    answer: "cube.py prints 1728.",
  },
  {
    task: "Delete the .bak files and rename cv.txt to me.txt.",
    steps: [run("rm *.bak && mv cv.txt me.txt")],
    answer: "Done.",
  },
  {
    task: "Which order in sales.log was refunded?",
    steps: [["search", { pattern: "refund" }, "sales.log:812: order 77 refunded"]],
    answer: "Order 77 was refunded.",
  },
  {
    task: "In tv.conf, raise the volume to 9 and add a line for mute.",
    steps: [
      read("tv.conf", "input: hdmi\nvolume: 4\nzoom: 1\n"),
      write("tv.conf", "input: hdmi\nvolume: 9\nzoom: 1\nmute: no\n", "Replaced all of tv.conf (4 lines)."),
    ],
    answer: "Done.",
  },
];

function messagesOf({ task, steps, answer }: Example, example: number): Message[] {
  const exchanges = steps.flatMap(([name, args, result], step): Message[] => {
    const id = `example${example}${step}`;
    const reminder = restated(task, name !== "read_file" && name !== "search");
    return [
      { role: "assistant", content: "", calls: [{ id, name, arguments: args }] },
      { role: "tool", callId: id, name, content: `${result}\n\n${reminder}` },
    ];
  });
  return [{ role: "user", content: task }, ...exchanges, { role: "assistant", content: answer }];
}

/** Worked jobs with the workspace's tools. They never change, so they are evaluated once and then cached. */
export const examples: Aid = {
  name: "examples",
  prime(tools) {
    const offered = new Set(tools.map(({ name }) => name));
    return EXAMPLES.filter(({ steps }) => steps.every(([name]) => offered.has(name))).flatMap(messagesOf);
  },
};
