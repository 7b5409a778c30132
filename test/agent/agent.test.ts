import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createAgent } from "../../src/agent/agent.ts";
import { startClock } from "../../src/agent/clock.ts";
import { fill, route } from "../../src/agent/forms.ts";
import { defineTool } from "../../src/host/define-tool.ts";
import { CallwrightError } from "../../src/protocol/errors.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { approveAll, calling, noteTool, objectOf, stockTool, tagged } from "../support/tools.ts";

const lookUp = calling("lookup_stock", { sku: "A-104" });
const save = calling("save_note", { path: "a.txt", text: "hi" });
const reader = (name, execute) =>
  defineTool({
    name,
    description: name,
    effect: "read",
    parameters: objectOf({ n: { type: "integer" } }, []),
    execute,
  });
const never = (_, { signal }) => sleep(1e6, "late", { signal });

afterEach(() => vi.useRealTimers());

describe("a run", () => {
  test("can be awaited", async () => {
    const model = scriptedModel([lookUp, "17 units."]);
    const result = await createAgent({ model, tools: [stockTool] }).run("Stock?");
    expect(result).toEqual({
      runId: expect.any(String),
      why: "answered",
      claims: "unchecked",
      answer: "17 units.",
      summary: { request: 1, commands: [], calls: [], warnings: [] },
    });
    expect(model.requests[1].messages.at(-1)).toMatchObject({ role: "tool", content: '{"sku":"A-104","units":17}' });
  });

  test("can be iterated, and its events survive JSON", async () => {
    const agent = createAgent({ model: scriptedModel([lookUp, "17."]), tools: [stockTool] });
    const events = await Array.fromAsync(agent.run("Stock?"));
    expect(events.map(({ type }) => type).join(" ")).toBe(
      "run.started user.said turn.attempted turn.finished call.started call.settled text.delta turn.attempted turn.finished run.stopped",
    );
    expect(JSON.parse(JSON.stringify(events))).toEqual(events);
  });

  test("gives results in the order of the calls, whichever finishes first", async () => {
    const second = Promise.withResolvers();
    const tools = [reader("slow", () => second.promise), reader("quick", () => "two")];
    const model = scriptedModel([{ calls: [{ name: "slow" }, { name: "quick" }] }, "Both."]);
    await createAgent({ model, tools }).run("Go", {
      onEvent: ({ type }) => type === "call.settled" && second.resolve("one"),
    });
    expect(model.requests[1].messages.slice(-2).map(({ content }) => content)).toEqual(["one", "two"]);
  });

  test("tells the model of a denial, and goes on", async () => {
    const { tool, saved } = noteTool();
    const model = scriptedModel([save, "I was not allowed to."]);
    const result = await createAgent({
      model,
      tools: [tool],
      approve: () => ({ verdict: "deny", reason: "Not there" }),
    }).run("Save");
    expect({ why: result.why, saved }).toEqual({ why: "answered", saved: [] });
    expect(model.requests[1].messages.at(-1).content).toMatch(/APPROVAL_DENIED.*Not there/);
  });

  test("tells the model which of its calls was left out", async () => {
    const model = scriptedModel([tagged("lookup_stock", { sku: "A-104" }) + tagged("lookup_stock", {}), "17."]);
    await createAgent({ model, tools: [stockTool] }).run("Stock?");
    expect(model.requests[1].messages.at(-1)).toMatchObject({
      role: "tool",
      content: expect.stringMatching(/17.*not run.*sku/s),
    });
  });

  test("takes a follow-up with its history", async () => {
    const model = scriptedModel(["One.", "Two."]);
    const agent = createAgent({ model, tools: [] });
    const { runId } = await agent.run("First");
    await agent.run("Second", { runId });
    expect(model.requests[1].messages.map(({ content }) => content)).toEqual(["First", "One.", "Second"]);
  });

  test("passes each caller's own context to the tools", async () => {
    const model = scriptedModel(({ messages }) =>
      messages.length === 1 ? calling("whoami") : messages.at(-1).content,
    );
    const agent = createAgent({ model, tools: [reader("whoami", (_, { context }) => context.user)] });
    const results = await Promise.all(["ann", "bo"].map((user) => agent.run("Who?", { context: { user } })));
    expect(results.map(({ answer }) => answer)).toEqual(["ann", "bo"]);
  });

  test("forces only its first turn", async () => {
    const model = scriptedModel([lookUp, "17."]);
    await createAgent({ model, tools: [stockTool] }).run("Stock?", { toolChoice: "required" });
    expect(model.requests.map((request) => Boolean(request.constraint))).toEqual([true, false]);
  });
});

describe("waiting", () => {
  test("a write waits for approval, and runs once when resumed with it", async () => {
    const { tool, saved } = noteTool();
    const agent = createAgent({ model: scriptedModel([save, "I saved a.txt."]), tools: [tool] });
    const { runId, why, approval } = await agent.run("Save");
    expect({ why, saved }).toEqual({ why: "waiting", saved: [] });

    const decision = { verdict: "once" };
    await expect(agent.resume(runId, { approval: { digest: "other", decision } })).rejects.toMatchObject({
      code: "USAGE",
    });
    expect(await agent.resume(runId, { approval: { digest: approval.digest, decision } })).toMatchObject({
      why: "answered",
      claims: "unchecked",
    });
    await agent.resume(runId);
    expect(saved).toHaveLength(1);
  });

  test("a new message skips the call that was waiting", async () => {
    const { tool, saved } = noteTool();
    const model = scriptedModel([save, "Fine."]);
    const agent = createAgent({ model, tools: [tool] });
    await agent.run("Never mind", { runId: (await agent.run("Save")).runId });
    expect(saved).toEqual([]);
    expect(model.requests[1].messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user"]);
  });

  test("when retries run out, a person who is there is asked", async () => {
    const model = scriptedModel(["", "", "", "Hello."]);
    expect(await createAgent({ model, tools: [], ask: () => "Just greet me." }).run("Hi")).toMatchObject({
      answer: "Hello.",
    });
    expect(model.requests[3].messages.at(-1).content).toContain("Just greet me.");
  });
});

describe("stopping", () => {
  const counting = (_, index) => calling("count", { n: index });
  const count = reader("count", ({ n }) => `item ${n}`);

  test.each([
    ["steps", { limits: { steps: 4 } }, counting, { why: "limit", reason: expect.stringContaining("4 steps") }],
    [
      "time",
      { limits: { seconds: 0.1 }, tools: [reader("count", never)] },
      counting,
      { why: "limit", reason: expect.stringContaining("seconds") },
    ],
    ["empty replies", {}, () => "", { why: "failed", code: "NO_VALID_REPLY" }],
    ["a cut-off answer", {}, () => ({ text: "It is", finish: "length" }), { why: "limit" }],
    [
      "an outage",
      {},
      () => new CallwrightError("SERVER_UNREACHABLE", "Down."),
      { why: "failed", code: "SERVER_UNREACHABLE", reason: "Down." },
    ],
  ])("names the cause: %s", async (_, options, script, stop) => {
    const result = await createAgent({ model: scriptedModel(script), tools: [count], ...options }).run("Go");
    expect(result).toMatchObject(stop);
    expect(result.answer).toBeUndefined();
  });

  test("leaving the iteration cancels the run, and its call settles", async () => {
    const types = [];
    const agent = createAgent({ model: scriptedModel(counting), tools: [reader("count", never)] });
    const run = agent.run("Go", { onEvent: ({ type }) => types.push(type) });
    for await (const event of run) if (event.type === "call.started") break;
    expect(await run).toMatchObject({ why: "cancelled" });
    expect(types.slice(-2)).toEqual(["call.settled", "run.stopped"]);
  });

  test("a live run cannot be taken up twice", async () => {
    const stop = new AbortController();
    const agent = createAgent({ model: scriptedModel(counting), tools: [reader("count", never)] });
    const run = agent.run("Go", { signal: stop.signal });
    await expect(agent.resume(run.id)).rejects.toMatchObject({ code: "BUSY" });
    stop.abort();
    await run;
  });

  test("the clock does not count waiting", () => {
    vi.useFakeTimers();
    using clock = startClock(10);
    clock.paused = true;
    vi.advanceTimersByTime(60_000);
    expect(clock.signal.aborted).toBe(false);
    clock.paused = false;
    vi.advanceTimersByTime(11_000);
    expect(clock.signal.aborted).toBe(true);
  });
});

describe("cycles", () => {
  test("starting and killing a server gets one correction, then a stop", async () => {
    let pid = 100;
    const run = defineTool({
      name: "run",
      description: "Run.",
      parameters: objectOf({ command: { type: "string" } }),
      execute: ({ command }) => (command === "serve" ? `running as pid ${++pid}` : "stopped"),
    });
    const model = scriptedModel((_, index) => calling("run", { command: index % 2 ? `kill ${pid}` : "serve" }));
    const events = await Array.fromAsync(createAgent({ model, tools: [run], policy: approveAll }).run("Serve"));
    expect(events.filter(({ type }) => type === "aid.said")).toHaveLength(1);
    expect(events.at(-1)).toMatchObject({ why: "limit", reason: expect.stringContaining("repeating") });
    expect(model.requests.length).toBeLessThanOrEqual(16);
  });

  test("editing and testing with changing results is progress", async () => {
    const { tool, saved } = noteTool();
    const tests = reader("test", () => `${10 - saved.length} failed`);
    const model = scriptedModel((_, index) =>
      index === 20 ? "All pass." : index % 2 ? calling("test") : calling("save_note", { path: "a", text: `v${index}` }),
    );
    const events = await Array.fromAsync(createAgent({ model, tools: [tool, tests], policy: approveAll }).run("Fix"));
    expect(events.filter(({ type, outcome }) => type === "aid.said" || outcome?.ok === false)).toEqual([]);
    expect(events.at(-1).why).toBe("answered");
  });
});

describe("a full context", () => {
  /** A model with a small window, which refuses what does not fit, as a real runtime does. */
  function smallModel(steps, contextSize) {
    let step = 0;
    const model = scriptedModel(() => (++step > steps ? "Done." : calling("page", { n: step })), { contextSize });
    const generate = model.generate;
    model.generate = async function* (request, signal) {
      const promptTokens = Math.ceil(JSON.stringify(request.messages).length / 3);
      if (promptTokens > contextSize) throw new CallwrightError("CONTEXT_OVERFLOW", "The prompt is too long.");
      for await (const event of generate(request, signal)) {
        yield event.type === "finished" ? { ...event, usage: { promptTokens, outputTokens: 1 } } : event;
      }
    };
    return model;
  }
  const page = reader("page", ({ n }) => `page ${n}: ${"text ".repeat(150)}`);

  test("keeps the instructions, the task and each call with its result, in rare steps", async () => {
    const model = smallModel(100, 4000);
    const agent = createAgent({ model, tools: [page], instructions: "Rules.", limits: { steps: 200 } });
    const events = await Array.fromAsync(agent.run("The task."));
    expect(events.at(-1).why).toBe("answered");
    expect(events.filter(({ type }) => type === "context.compacted").length).toSatisfy(
      (count) => count > 0 && count < 20,
    );
    for (const { messages } of model.requests) {
      expect(messages.slice(0, 2).map(({ content }) => content)).toEqual(["Rules.", "The task."]);
      const called = messages.flatMap(({ calls = [] }) => calls.map(({ id }) => id));
      expect(messages.flatMap(({ callId }) => callId ?? [])).toEqual(called);
    }
  });

  test("a long conversation goes on", async () => {
    const model = smallModel(0, 1000);
    const agent = createAgent({ model, tools: [] });
    for (let turn = 0; turn < 40; turn++) {
      const prompt = `Request ${turn}. ${"word ".repeat(60)}`;
      expect((await agent.run(prompt, { runId: "chat" })).why).toBe("answered");
      expect(model.requests.at(-1).messages.at(-1).content).toBe(prompt);
    }
  });

  test("a task that cannot fit fails, and is never cut", async () => {
    const result = await createAgent({ model: smallModel(0, 100), tools: [] }).run("long ".repeat(500));
    expect(result).toMatchObject({ why: "failed", code: "CONTEXT_OVERFLOW" });
  });
});

describe("route and fill", () => {
  const intents = { refund: "wants money back", status: "asks where an order is" };
  const form = z.object({ name: z.string(), nights: z.int().refine((nights) => nights < 30, "Too long") });

  test.each([
    ["refund", "refund"],
    ["other", undefined],
  ])("route maps %s to %s", async (intent, routed) => {
    expect(await route(scriptedModel([calling("classify", { intent })]), "Hi", intents)).toBe(routed);
  });

  test("route never returns an intent that was not offered", async () => {
    const model = scriptedModel(() => calling("classify", { intent: "delete" }));
    await expect(route(model, "Hi", intents)).rejects.toMatchObject({ code: "NO_VALID_REPLY" });
  });

  test.each([
    [{ name: "Ada", nights: 2 }, { complete: true }],
    [{ name: "Ada" }, { complete: false, missing: ["nights"] }],
    [
      { name: "Ada", nights: 99 },
      { complete: false, missing: [], problem: "nights: Too long." },
    ],
  ])("fill drafts %j", async (values, draft) => {
    expect(await fill(scriptedModel([calling("fill_form", values)]), "Hi", form)).toEqual({ ...draft, values });
  });
});
