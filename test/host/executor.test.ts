import { afterEach, expect, test, vi } from "vitest";
import { createHost } from "../../src/host/host.ts";
import { once, openRun, settle, tool } from "./harness.ts";

const never = () => new Promise(() => {});
const tick = () => new Promise(setImmediate);
const untilAborted = (_, { signal }) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(new Error("aborted"))));

async function inFakeTime(start) {
  vi.useFakeTimers();
  const done = start();
  await vi.runAllTimersAsync();
  return await done;
}

afterEach(() => vi.useRealTimers());

test("reads overlap up to their concurrency, a write runs alone, and results keep call order", async () => {
  const trace = [];
  async function execute({ n }) {
    trace.push(`+${n}`);
    for (let ticks = n === 1 ? 3 : 1; ticks > 0; ticks--) await tick();
    trace.push(`-${n}`);
    return String(n);
  }
  const tools = [tool("r", "read", { execute, limits: { concurrency: 2 } }), tool("w", "write", { execute })];
  const run = await settle({ tools, policy: once }, ...[..."rrrwr"].map((name, index) => [name, { n: index + 1 }]));
  expect(trace.join(" ")).toBe("+1 +2 -2 +3 -3 -1 +4 -4 +5 -5");
  expect(run.state.messages.slice(2).map(({ content }) => content)).toEqual([..."12345"]);
});

test.each([
  ["read", never, "TIMEOUT", 2],
  ["write", untilAborted, "TIMEOUT", 1],
  ["write", never, "OUTCOME_UNKNOWN", 1],
  ["write", (...args) => untilAborted(...args).catch(() => "finished after all"), "ok", 1],
])("a slow %s (%#)", async (effect, work, code, tries) => {
  const execute = vi.fn(work);
  const run = await inFakeTime(() => settle({ tools: [tool("slow", effect, { execute })], policy: once }, "slow"));
  expect(run.codes()).toEqual([code]);
  expect(execute).toHaveBeenCalledTimes(tries);
});

test("when a read's retry times out too, a person says whether to go on", async () => {
  const execute = vi.fn(never);
  const ask = vi.fn().mockReturnValueOnce("Yes").mockReturnValueOnce("use the cache");
  const run = await inFakeTime(() => settle({ tools: [tool("slow", "read", { execute })], ask }, "slow"));
  expect(execute).toHaveBeenCalledTimes(3);
  expect(run.outcomes()[0].error).toEqual({ code: "TIMEOUT", message: expect.stringContaining("use the cache") });
});

test.each([
  ["a read that ignores it", "read", { execute: never }, once, "CANCELLED"],
  ["a person who has not answered", "write", {}, never, "CANCELLED"],
  ["a write that stops", "write", { execute: untilAborted }, once, "CANCELLED"],
  ["a write that ignores it", "write", { execute: never }, once, "OUTCOME_UNKNOWN"],
])("cancelling %s settles every call once", async (_, effect, stages, approve, code) => {
  const last = vi.fn();
  const run = openRun();
  await run.propose("first", "last");
  const host = createHost({
    tools: [tool("first", effect, stages), tool("last", "write", { execute: last })],
    approve,
  });
  await inFakeTime(() => {
    setTimeout(run.cancel, 10);
    return host.settle(run);
  });
  expect(run.codes()[0]).toBe(code);
  expect(run.of("call.settled")).toHaveLength(2);
  expect(last).not.toHaveBeenCalled();
});

test("a call queued behind another run's can be cancelled", async () => {
  const holder = Promise.withResolvers();
  const execute = vi.fn(() => holder.promise);
  const tools = [tool("one", "read", { execute, limits: { concurrency: 1 } })];
  const first = settle({ tools }, "one");
  await tick();
  const run = openRun();
  await run.propose("one");
  setImmediate(run.cancel);
  await createHost({ tools }).settle(run);
  holder.resolve("done");
  expect([...(await first).codes(), ...run.codes()]).toEqual(["ok", "CANCELLED"]);
  expect(execute).toHaveBeenCalledOnce();
});

test.each([
  ["POSTCONDITION_FAILED", { postcondition: () => false }],
  ["POSTCONDITION_FAILED", { postcondition: () => Promise.reject(new Error("gone")) }],
  ["INVALID_RESULT", { resultSchema: { type: "number" } }],
  ["INVALID_RESULT", { execute: () => 1n }],
])("a call that ran is not a success: %s", async (code, stages) => {
  const run = await settle({ tools: [tool("w", "write", stages)], policy: once }, "w");
  expect(run.codes()).toEqual([code]);
  expect(run.outcomes()[0].error.message).toContain("The call ran");
});

test("what a tool remembers is kept only when it succeeds, and its output is streamed", async () => {
  function execute({ n }, { remember, recall, output }) {
    output(`saw ${recall("n")}`);
    remember("n", String(n));
    if (n === 2) throw new Error("failed");
  }
  const run = await settle({ tools: [tool("r", "read", { execute })] }, ["r", { n: 1 }]);
  await run.next(["r", { n: 2 }]);
  await run.next(["r", { n: 3 }]);
  expect(run.deltas.map(({ text }) => text)).toEqual(["saw undefined", "saw 1", "saw 1"]);
});

test("an oversized result is an excerpt, and paging gives back every character", async () => {
  const text = Array.from({ length: 4000 }, (_, line) => `${line} é😀`).join("\n");
  const tools = [tool("small", "read"), tool("big", "read", { execute: () => text, limits: { resultBytes: 1001 } })];
  const run = await settle({ tools, allow: (name) => name !== "read_result" }, "small");
  expect(run.host.offered(run.state)).toHaveLength(2);

  const { content, artifact: id } = (await run.next("big")).outcomes().at(-1);
  expect(Buffer.byteLength(content)).toBeLessThanOrEqual(1001);
  expect(content).toMatch(/3999 é😀$/);
  expect(run.host.offered(run.state).at(-1).name).toBe("read_result");
  expect(createHost({ tools }).offered(openRun(run.facts).state)).toHaveLength(3);

  let whole = "";
  for (let page = content; ; ) {
    const [, body, note] = /^(.*?)\n\[(.*?)\]/s.exec(page);
    whole += body;
    const offset = Number(/offset (\d+)/.exec(note)?.[1]);
    if (!offset) break;
    page = (await run.next(["read_result", { id, offset }])).outcomes().at(-1).content;
  }
  expect(whole).toBe(text);
  expect((await run.next(["read_result", { id: "other", offset: 0 }])).codes().at(-1)).toBe("NOT_FOUND");
});
