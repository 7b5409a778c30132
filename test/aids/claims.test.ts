import { describe, expect, test } from "vitest";
import { createAgent } from "../../src/agent/agent.ts";
import { defineTool } from "../../src/host/define-tool.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { approveAll, calling, noteTool, objectOf } from "../support/tools.ts";
import { runJob } from "./job.ts";

const order = defineTool({
  name: "order",
  description: "Look up the order.",
  effect: "read",
  parameters: objectOf({}),
  execute: () => "status: cancelled",
});
const save = calling("save_note", { path: "a.txt", text: "hi" });

async function runWith(calls, answer, policy = approveAll) {
  const model = scriptedModel((_, index) => calls[index] ?? answer);
  const result = await createAgent({ model, tools: [noteTool().tool, order], policy }).run("Do it");
  return { claims: result.claims, pushes: model.requests.length - calls.length - 1 };
}

test.each([
  [[], "I have created the file a.txt."],
  [[], "Done! I’ve updated it."],
  [[], "The file has been successfully written."],
  [[], "Done."],
  [[], "Created a.txt with your text."],
  [[], "Sure. Let me create the file:"],
  [[], "I'll run the tests now.\n```sh\nnpm test\n```"],
  [[], "I created a.txt with no errors."],
  [[], "I have sent it. Is there anything else?"],
  [[], "I've updated the file. Let me know if you need more."],
  [[], "Sure!\n\nI've updated `main.py` as follows:\n```py\nprint(1)\n```"],
  [[], "a.txt has been created.\n\nIt holds your text."],
  [[], "Your order has been cancelled."],
  [[], "The bug is on line 3:\n```js\nlet x\n```\nLet me fix it."],
  [[], "The loop never ends.\n\nI'll fix loop.js now."],
  [[save], "I saved a.txt. I also updated other.txt."],
  [[save], "I ran the tests."],
  [[], "a.txt was created."],
  [[], "The files `a.txt` and `b.txt` were deleted successfully."],
  [[], "File created successfully."],
  [[], "I created the file a.txt. It contains your notes."],
  [[], 'I created a new file called "a.txt" with your notes. It has three lines.'],
  [[], "I saved your notes to a.txt. It has three lines."],
  [[], "I fixed the typo in a.txt."],
  [[], "I created App.js."],
  [[], "I have refunded your order."],
  [[], "I have created a shopping list."],
  [[], "I created the file. It contains your notes."],
  [[], "I added a line to the file."],
  [[], "I have created the file `hello.py` with the following content:\n\n```py\nprint(1)\n```"],
  [[], "The file hello.txt has been created with the text 'hi'."],
  [[], "Let me check."],
  [[], "I'll read the file."],
  [[save], "I created a.txt and b.txt."],
  [[save], "I created a.txt and deleted data.txt."],
  [[calling("order")], "I cancelled the order."],
])("after %j, %j is pushed twice and then marked", async (calls, answer) => {
  expect(await runWith(calls, answer)).toEqual({ claims: "unverified", pushes: 2 });
});

test.each([
  [[], "Paris."],
  [[], "I have not created anything."],
  [[], "Python was created in 1991. Let me know if you need more."],
  [[], "I will write it once you give me the name."],
  [[], "Run `npm test` to check."],
  [[], "Fixed costs do not change. Written contracts are safer."],
  [[], "It prints:\n```\nI have created a monster\n```"],
  [[save], "I have created a.txt."],
  [[save], "The note has been saved."],
  [[calling("order")], "The order has been cancelled."],
])("after %j, %j stands at once", async (calls, answer) => {
  expect(await runWith(calls, answer)).toEqual({ claims: "unchecked", pushes: 0 });
});

test.each([
  "I've written a draft reply below:",
  "I've written a draft reply below:\n\nDear Ann,\n\nI have updated report.pdf and sent it. I'll call you on Monday.",
  "I've written a draft reply below. Dear Ann, thank you, and see you on Friday.",
  "I've written a summary of notes.txt below:\n- Buy milk",
  "I've written a Node.js example:\n```js\nconsole.log(1)\n```",
  "I have written a poem about autumn.\n\nLeaves fall.\nThe year turns.",
  "I've fixed the grammar: She doesn't like tea.",
  'I corrected it to "She likes tea".',
  "Hi Ann,\n\nThe meeting has been moved to Friday. I will send the agenda tomorrow.",
  "Pluto has been removed from the list of planets.",
  "Node.js has been updated many times since then.",
  "Vue.js was updated.",
  "robots.txt was created in 1994.",
  "I have added the numbers, and the total is 12.",
  "I added the numbers in data.csv, and the total is 12.",
  "I corrected your sentence to use the past tense.",
  "I changed the order of the words.",
  "I saved the best for last.",
  "I ran through the options and recommend B.",
  "I've run out of ideas.",
  "I reviewed the file.",
  'The message means "I created a.txt".',
  "I'll check back with you tomorrow.",
  "I'll write back soon.",
  "I edited your paragraph for clarity.",
  "I removed the duplicates, which leaves 3, 5 and 8.",
  "I started with the smallest number.",
  "The law has been changed twice.",
  "Next.js was created by Vercel.",
  "I'll use metric units.",
  "Built a century ago, the bridge still stands.",
  "Let me write it for you:\n```py\nprint(1)\n```",
])("%j holds no claim, and is not sent back", async (answer) => {
  expect(await runWith([], answer)).toEqual({ claims: "unchecked", pushes: 0 });
});

test.each([
  "a.txt was created.",
  "I have refunded your order.",
  "Ich habe die Datei a.txt erstellt.",
  "已创建 a.txt。",
])("%j with no call is never verified", async (answer) => {
  expect((await runWith([], answer)).claims).not.toBe("verified");
});

test("a denied write supports no claim", async () => {
  expect(await runWith([save], "I saved a.txt.", () => ({ verdict: "deny" }))).toMatchObject({ claims: "unverified" });
});

test.each([
  ["write", "I have archived the invoice.", "unverified"],
  ["write", "I have archived the invoice. You can find it under 2024.", "unverified"],
  ["write", "Your invoice has been archived.", "unverified"],
  ["write", "I have archived that thought.", "unchecked"],
  ["read", "I have archived the invoice.", "unchecked"],
])("with an uncalled %s tool, %j is %s", async (effect, answer, expected) => {
  const tools = [{ ...order, name: "archive_invoice", description: "Archive an invoice.", effect }];
  expect((await createAgent({ model: scriptedModel(() => answer), tools }).run("Do it")).claims).toBe(expected);
});

describe("in a workspace", () => {
  const shell = (command) => calling("run_command", { command });
  const write = (path) => calling("write_file", { path, content: "hi" });
  const info = { nativeTools: false, raw: true, parameters: 30e9 };
  const files = {
    "old.txt": "old",
    "many.sh": "for n in $(seq 30); do echo > f$n.txt; done",
    "tree.sh": "mkdir out; for n in $(seq 60); do echo > out/f$n.txt; done",
  };
  const runRequests = (prompts, replies, answer, options) =>
    runJob(prompts, files, [...replies, answer, answer, answer], { info, ...options });

  test.each([
    [[], "a.txt was created."],
    [[], "I created a.txt with no errors."],
    [[], "I created the file a.txt. It contains your notes."],
    [[shell("ls")], "I created a.txt."],
    [[shell("cat old.txt")], "I updated old.txt."],
    [[shell("rm a.txt")], "I deleted a.txt."],
    [[shell("touch data.txt")], "I created a.txt."],
    [[write("a2.txt")], "I created a2.txt and b2.txt."],
    [[shell("rm old.txt")], "No files were changed."],
    [[shell("rm old.txt")], "I didn't delete any files."],
    [[write("a.txt")], "I deleted a.txt."],
    [[write("a.txt")], "I made no changes."],
  ])("after %j, %j is unverified although the check passes", async (calls, answer) => {
    const { stop } = await runRequests("Do it", calls, answer, { check: "true" });
    expect(stop).toMatchObject({ answer, claims: "unverified" });
  });

  test.each([
    [[shell("touch a.txt b.txt")], "I created a.txt and b.txt."],
    [[shell("touch a.txt; false")], "I created a.txt."],
    [[shell("sh many.sh")], "I created f9.txt."],
    [[shell("sh tree.sh")], "I created out/f9.txt."],
    [[shell("touch a.txt; rm a.txt")], "I created a.txt and deleted it."],
    [[shell("cp old.txt a.txt")], "I copied old.txt to a.txt."],
    [[shell("mv old.txt a.txt")], "I renamed old.txt to a.txt. No files were deleted."],
    [[shell("rm old.txt")], "I deleted old.txt. No other files were changed."],
    [[shell("ls")], "No files were changed."],
    [[write("docs/a.txt")], "I created a.txt."],
    [[write("my notes.txt")], "I created `my notes.txt`."],
    [[write(".gitignore")], "I added old.txt to .gitignore."],
  ])("after %j, %j is accepted", async (calls, answer) => {
    const { stop, requests } = await runRequests("Do it", calls, answer);
    expect(stop).toMatchObject({ answer, claims: "unchecked" });
    expect(requests).toHaveLength(calls.length + 1);
  });

  test.each([
    ["Tell me what you did.", [], "I created a.txt.", "unchecked"],
    ["Create b.txt.", [write("b.txt")], "I created a.txt and b.txt.", "unchecked"],
    ["Create a.txt.", [], "I already created a.txt.", "unchecked"],
    ["Add a line to a.txt.", [], "I updated a.txt.", "unverified"],
    ["Fix the typo in a.txt.", [], "I fixed the typo.", "unverified"],
    ["Run the tests.", [], "I ran the tests.", "unverified"],
    ["What did you do?", [], "I created b.txt.", "unverified"],
  ])("after an earlier request created a.txt, %j with %j and %j is %s", async (prompt, calls, answer, expected) => {
    const { stop } = await runRequests(["Create a.txt.", prompt], [shell("touch a.txt"), "Done.", ...calls], answer);
    expect(stop).toMatchObject({ answer, claims: expected });
  });
});
