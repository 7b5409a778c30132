import { expect, test, vi } from "vitest";
import { once, settle, tool } from "./harness.ts";

const numbered = (name, count) => Array.from({ length: count }, (_, n) => [name, { n }]);
const slowRead = (more) => tool("r", "read", { execute: () => new Promise(setImmediate), ...more });

test.each([
  ["calls", slowRead(), { calls: 2 }],
  ["cost", slowRead({ cost: 4 }), { cost: 10 }],
  ["bytes", tool("r", "write"), { resultBytes: 8 }],
])("the limit on %s ends the run, even among parallel reads", async (word, limited, limits) => {
  const run = await settle({ tools: [limited], limits, policy: once }, ...numbered("r", 4));
  expect(run.codes()).toEqual(["ok", "ok", "LIMIT_EXCEEDED", "SKIPPED"]);
  expect(run.settlement).toEqual({ status: "limit", reason: expect.stringContaining(word) });
});

test("a repeated call is refused for one turn, and then ends the run", async () => {
  const run = await settle({ tools: [slowRead()], limits: { repeats: 2 } }, "r", "r", "r", "r");
  expect([run.settlement.status, ...run.codes()]).toEqual(["settled", "ok", "ok", "LIMIT_EXCEEDED", "LIMIT_EXCEEDED"]);
  expect((await run.next("r")).settlement.status).toBe("limit");
});

test("a read after a write is not a repeat", async () => {
  const tools = [slowRead(), tool("w", "write")];
  const run = await settle({ tools, limits: { repeats: 1 }, policy: once }, "r", "w", "r");
  expect(run.codes()).toEqual(["ok", "ok", "ok"]);
});

test("a tool's rate holds across hosts, and recovers", async () => {
  using now = vi.spyOn(performance, "now").mockReturnValue(0);
  const tools = [slowRead({ limits: { callsPerMinute: 2 } })];
  expect((await settle({ tools }, ...numbered("r", 3))).codes()).toEqual(["ok", "ok", "RATE_LIMITED"]);
  expect((await settle({ tools }, "r")).codes()).toEqual(["RATE_LIMITED"]);
  now.mockReturnValue(60_000);
  expect((await settle({ tools }, "r")).codes()).toEqual(["ok"]);
});
