import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createAgent } from "../../src/agent/agent.ts";
import { defineTool } from "../../src/host/define-tool.ts";
import { tidyHistory } from "../../src/prompt/history.ts";
import { ChatTemplate } from "../../src/prompt/template.ts";
import { CallwrightError } from "../../src/protocol/errors.ts";
import { RunState } from "../../src/protocol/run-state.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { realTemplates } from "../support/real-templates.ts";
import { record } from "../support/sample-runs.ts";
import { scratchStore } from "../support/scratch-store.ts";
import { approveAll, calling, noteTool, objectOf } from "../support/tools.ts";
import format1Events from "./fixtures/format-1-compacted.json" with { type: "json" };

const runId = "chat";
const saveNote = (path) => calling("save_note", { path, text: "hi" });
const pageTool = defineTool({
  name: "page",
  description: "Read a page.",
  effect: "read",
  parameters: objectOf({ n: { type: "integer" } }),
  execute: ({ n }) => `page ${n}: ${"text ".repeat(60)}`,
});

/** The messages of the latest request, after the merging that every template gets. */
const getMergedMessages = (model) => tidyHistory(model.requests.at(-1).messages);
const getUserTexts = (model) =>
  getMergedMessages(model).flatMap(({ role, content }) => (role === "user" ? content : []));

/** Rejects a prompt that exceeds `contextSize` as a runtime does, without using up a reply. */
function createSmallModel(getReply, contextSize) {
  const model = scriptedModel(getReply, { contextSize });
  const { generate } = model;
  model.generate = async function* (request, signal) {
    const promptTokens = Math.ceil(JSON.stringify(request.messages).length / 3);
    if (promptTokens > contextSize) throw new CallwrightError("CONTEXT_OVERFLOW", "The prompt is too long.");
    for await (const event of generate(request, signal))
      yield event.type === "finished" ? { ...event, usage: { promptTokens, outputTokens: 1 } } : event;
  };
  return model;
}

function createCancellingReply(controller) {
  return () => {
    controller.abort();
    return "unused";
  };
}

describe("a request that was left unanswered", () => {
  const outage = new CallwrightError("SERVER_UNREACHABLE", "Down.");

  test.each([
    ["cancelled", (cancel) => [cancel], {}, /user cancelled this request/],
    ["cancelled after a call", (cancel) => [saveNote("a.txt"), cancel], {}, /user cancelled this request/],
    ["failed", () => [outage], {}, /request failed/],
    ["limited", () => [saveNote("a.txt")], { limits: { steps: 1 } }, /stopped at a limit/],
    ["corrected and then cancelled", (cancel) => ["I have created a.txt.", cancel], {}, /user cancelled this request/],
  ])("is closed before the next one: %s", async (_, getReplies, options, expectedNote) => {
    const controller = new AbortController();
    const model = scriptedModel([...getReplies(createCancellingReply(controller)), "A title."]);
    const agent = createAgent({ model, tools: [noteTool().tool], policy: approveAll, ...options });
    const first = await agent.run("Delete the old CSV files", { runId, signal: controller.signal });
    expect(first).toMatchObject({ claims: "unchecked", summary: { request: 1 } });
    await agent.run("What is in README.md?", { runId });
    expect(getMergedMessages(model).slice(-2)).toEqual([
      { role: "assistant", content: expect.stringMatching(expectedNote) },
      { role: "user", content: "What is in README.md?" },
    ]);
  });

  test("is closed when its process ended without a stop", () => {
    const { messages } = RunState.from(["Delete it", "Hello"].map((text) => ({ type: "user.said", text })));
    expect(messages[1]).toEqual({ role: "assistant", content: expect.stringContaining("interrupted") });
  });

  test("stays live when it is resumed", async () => {
    const controller = new AbortController();
    const model = scriptedModel([createCancellingReply(controller), "One.", "Two."]);
    const agent = createAgent({ model, tools: [] });
    await agent.run("First", { runId, signal: controller.signal });
    await agent.resume(runId);
    await agent.run("Second", { runId });
    expect(model.requests[2].messages.map(({ content }) => content)).toEqual(["First", "One.", "Second"]);
  });
});

describe("compaction", () => {
  test("summarizes what was asked, done and left open, and keeps no old request or correction live", async () => {
    const controller = new AbortController();
    const replies = [
      saveNote("plan.txt"),
      "The plan is stored.",
      createCancellingReply(controller),
      "I have created b.txt.",
      "It was not done.",
    ];
    const model = createSmallModel((_, index) => {
      const reply = replies[index] ?? `A long answer: ${Array.from({ length: 400 }, (_, number) => number).join(" ")}`;
      return typeof reply === "function" ? reply() : reply;
    }, 3000);
    const agent = createAgent({ model, tools: [noteTool().tool], policy: approveAll });
    await agent.run("Store the plan", { runId });
    await agent.run("Delete the old CSV files", { runId, signal: controller.signal });
    await agent.run("Create b.txt", { runId });
    for (let index = 0; index < 8; index++) await agent.run(`Question ${index}`, { runId });

    const [, summary] = getMergedMessages(model);
    expect(summary.role).toBe("assistant");
    expect(summary.content).toMatch(/"Store the plan".*save_note "plan.txt": ok.*"The plan is stored."/);
    expect(summary.content).toMatch(/"Delete the old CSV files". The user cancelled/);
    expect(summary.content).toMatch(/"Create b.txt". I answered "It was not done."/);
    expect(JSON.stringify(model.requests.at(-1).messages)).not.toContain("Call the tool now");
    expect(getUserTexts(model).slice(1)).toSatisfy((texts) => texts.every((text) => /^Question \d$/.test(text)));
  });

  test("keeps the calls that the current request has already made", async () => {
    const getReply = (_, index) =>
      index === 0 ? saveNote("invoice.txt") : index < 40 ? calling("page", { n: index }) : "Read.";
    const model = createSmallModel(getReply, 1500);
    const agent = createAgent({ model, tools: [noteTool().tool, pageTool], policy: approveAll });
    expect((await agent.run("Save, then read")).why).toBe("answered");
    const [request, progress] = getMergedMessages(model);
    expect(request.content).toBe("Save, then read");
    expect(progress).toEqual({ role: "assistant", content: expect.stringContaining('save_note "invoice.txt": ok') });
  });

  test("never merges two user messages or separates a call from its result", async () => {
    const request = fc.record({
      length: fc.nat(150),
      steps: fc.array(fc.constantFrom("read", "write", "claim"), { maxLength: 12 }),
      ending: fc.constantFrom("answer", "outage"),
    });
    const property = fc.asyncProperty(fc.array(request, { minLength: 1, maxLength: 12 }), async (requests) => {
      let replies = [];
      const model = createSmallModel(() => replies.shift(), 1200);
      const agent = createAgent({ model, tools: [noteTool().tool, pageTool], policy: approveAll });
      for (const [number, { length, steps, ending }] of requests.entries()) {
        const getReply = (step, n) =>
          ({ read: calling("page", { n }), write: saveNote(`${n}.md`), claim: "I have created b.txt." })[step];
        replies = [
          ...steps.map(getReply),
          ending === "answer" ? "Fine." : new CallwrightError("SERVER_ERROR", "Down."),
        ];
        const prompt = `Request ${number}. ${"word ".repeat(length)}`;
        expect((await agent.run(prompt, { runId })).code).not.toBe("CONTEXT_OVERFLOW");
        expect(getUserTexts(model)).toContain(prompt);
      }
      for (const { messages } of model.requests) {
        expect(messages.map(({ role }) => role).join()).not.toMatch(/^[^u]|user,user|tool,user/);
        const callIds = messages.flatMap(({ calls = [] }) => calls.map(({ id }) => id));
        expect(messages.flatMap(({ callId }) => callId ?? [])).toEqual(callIds);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("gives up the summary before it fails a request that fits alone", async () => {
    const model = createSmallModel(() => "Fine.", 500);
    const agent = createAgent({ model, tools: [] });
    await agent.run("word ".repeat(250), { runId });
    expect((await agent.run("long ".repeat(280), { runId })).why).toBe("answered");
  });
});

test("a log of format 1 resumes, and its old requests are no longer live", async () => {
  const { store } = scratchStore();
  record(store, runId, format1Events);
  const model = scriptedModel(["Deleted nothing."]);
  const result = await createAgent({ model, tools: [], journal: store.journal }).resume(runId);
  expect(result).toMatchObject({ why: "answered", summary: { request: 6 } });
  const { messages } = model.requests[0];
  expect(messages.map(({ role }) => role).join()).toMatch(/^(user,assistant,)+user$/);
  expect(messages[1].content).toContain("cancelled");
  expect(messages.slice(-3).map(({ content }) => content)).toEqual(["Capital of Italy?", "Rome.", "Delete the logs"]);
  expect(JSON.stringify(messages)).not.toContain("It describes the project");
  expect(RunState.from(format1Events).stop.claims).toBe("unchecked");
});

test("every chat template shows the cancellation, the undo and both summaries", () => {
  const call = { id: "call00001", name: "page", arguments: { n: 1 }, format: "hermes", repairs: [] };
  const noPaths = { count: 0, paths: [] };
  const { messages } = RunState.from([
    { type: "user.said", text: "Removed" },
    { type: "user.said", text: "Delete the old CSV files" },
    { type: "run.stopped", why: "cancelled", claims: "unchecked" },
    {
      type: "undo.applied",
      cursor: 1,
      files: { created: noPaths, changed: noPaths, deleted: { count: 1, paths: ["a.txt"] } },
    },
    { type: "user.said", text: "What is in README.md?" },
    { type: "turn.finished", content: "", calls: [call] },
    { type: "call.settled", callId: call.id, outcome: { ok: true, content: "Text" }, checks: [], durationMs: 0 },
    {
      type: "context.compacted",
      shrunk: [],
      dropped: [0, 1],
      summary: { earlierRequests: "HISTORY", currentRequest: "PROGRESS" },
    },
  ]);
  const renderedNames = [];
  for (const [name, source] of realTemplates()) {
    let prompt = "";
    try {
      const template = new ChatTemplate(source, { bos: "<s>", eos: "</s>" });
      const conversation = template.nativeTools
        ? { messages, tools: [pageTool] }
        : { messages: messages.slice(0, -2), tools: [] };
      prompt = template.render(conversation);
    } catch (error) {
      expect(error.code, name).toBe("TEMPLATE_ERROR");
      continue;
    }
    expect(prompt, name).toMatch(/HISTORY.*CSV files.*user cancelled.*Deleted: a\.txt.*README\.md.*PROGRESS/s);
    renderedNames.push(name);
  }
  expect(renderedNames.length).toBeGreaterThan(40);
});

describe("claims", () => {
  test.each([
    ["a check that passes", () => true, "Fertig.", { why: "answered", claims: "verified" }],
    ["a check that fails", () => false, "Fertig.", { why: "limit", claims: "unchecked" }],
    ["no check", undefined, "Fertig.", { why: "answered", claims: "unchecked" }],
    ["a passing check and a false claim", () => true, "I created a.txt.", { why: "answered", claims: "unverified" }],
  ])("with %s", async (_, until, answer, expected) => {
    const agent = createAgent({ model: scriptedModel(() => answer), tools: [noteTool().tool], until });
    expect(await agent.run("Go")).toMatchObject(expected);
  });

  test("the summary counts the calls that can have an effect", async () => {
    const model = scriptedModel([calling("page", { n: 1 }), saveNote("a.txt"), saveNote("b.txt"), "Fine."]);
    const approve = ({ arguments: { path } }) => ({ verdict: path === "a.txt" ? "once" : "deny" });
    const { summary } = await createAgent({ model, tools: [noteTool().tool, pageTool], approve }).run("Go");
    expect(summary.calls).toEqual([{ tool: "save_note", succeeded: 1, failed: 1 }]);
  });
});
