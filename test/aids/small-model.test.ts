import { describe, expect, test } from "vitest";
import { AID_NAMES, PLAIN_QUESTION_AIDS } from "../../src/aids/names.ts";
import { calling } from "../support/tools.ts";
import { runJob, SMALL } from "./job.ts";

const write = (path, content = "x\n") => calling("write_file", { path, content });

const INTERVIEWS = PLAIN_QUESTION_AIDS.filter((name) => name !== "triage");
const modelProfile = { aids: AID_NAMES.filter((name) => !INTERVIEWS.includes(name)) };
/** The model takes each turn itself, as it does when no interview applies. */
const job = (prompt, files, script, options) => runJob(prompt, files, script, { modelProfile, ...options });

describe("orientation", () => {
  test("reads the files that the task names, and those that they name", async () => {
    const files = { "start.md": "See lib/next.md.", "lib/next.md": "42", "other.md": "no" };
    const { callsOf, requests } = await job("What does START.md lead to?", files, ["42."]);
    expect(callsOf("aid.called").map((call) => call.arguments.path)).toEqual([undefined, "start.md", "lib/next.md"]);
    expect(requests).toHaveLength(1);
  });

  test("cannot read what the model could not", async () => {
    const { requests } = await job("What is in .env?", { ".env": "TOKEN=hunter2" }, ["I cannot read it."]);
    expect(JSON.stringify(requests)).not.toContain("hunter2");
  });

  test("leaves a long file to search", async () => {
    const search = calling("search", { pattern: "end" });
    const { callsOf, requests } = await job("Where does big.log end?", { "big.log": `${"line\n".repeat(9000)}end\n` }, [
      search,
      "Line 9001.",
    ]);
    expect(callsOf("aid.called").map(({ name }) => name)).toEqual(["list_files"]);
    expect(requests[0].prefill).toBe('<tool_call>[{"name": "search", "arguments": {"');
  });
});

test("a question about a missing file is told that it is missing", async () => {
  const { requests } = await job("What is in gone.txt?", { "a.txt": "" }, [" file is missing."]);
  expect(requests[0].messages.at(-1).content).toContain("gone.txt does not exist");
});

test("steering asks for the answer to a question once there is something to answer from", async () => {
  const { requests, stop } = await job("Who is in a.txt?", { "a.txt": "Ida" }, [" name is Ida."]);
  expect(requests[0].prefill).toBe("The");
  expect(stop.answer).toBe("The name is Ida.");
});

test("a write that would drop a file's lines is asked for again as an append", async () => {
  const append = calling("write_file", { append: true, path: "a.txt", content: "z\n" });
  const { callsOf } = await job("Add z to a.txt.", { "a.txt": "x\ny\n" }, [write("a.txt", "z\n"), append, "Done."]);
  expect(callsOf("turn.finished")).toMatchObject(append.calls);
});

test("a denied write is not urged again", async () => {
  const options = { yes: false, approve: () => ({ verdict: "deny" }) };
  const { requests } = await job("Create a.txt.", {}, [write("a.txt"), "You declined."], options);
  expect(requests).toHaveLength(2);
});

test.each([
  ["capable", { ...SMALL, parameters: 27e9 }],
  ["unknown", {}],
])("an ideal trajectory takes no extra turn on a %s model", async (_, info) => {
  const { requests, callsOf, stop } = await runJob("Create a.txt.", {}, [write("a.txt"), "I created a.txt."], { info });
  expect({ turns: requests.length, stop }).toMatchObject({ turns: 2, stop: { why: "answered", claims: "unchecked" } });
  expect(callsOf("aid.called")).toEqual([]);
});

test("an ideal trajectory takes no extra turn on a small model, and one fewer with plain questions", async () => {
  const ordinary = await job("Create a.txt.", {}, [write("a.txt"), "I created a.txt."]);
  const plain = await runJob("Create a.txt.", {}, ["x"]);
  expect([ordinary, plain].map(({ requests, read }) => [requests.length, read("a.txt")])).toEqual([
    [2, "x\n"],
    [1, "x\n"],
  ]);
});
