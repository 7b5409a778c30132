import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createHost, skipPending } from "../../src/host/host.ts";
import { once, openRun, tool } from "./harness.ts";

/** Runs until a call is about to settle, and gives the run as the next process finds it. */
async function crash(options, run) {
  const doomed = openRun(run.facts, ({ type }) => {
    if (type === "call.settled") throw new Error("killed");
  });
  await expect(createHost(options).settle(doomed)).rejects.toThrow("killed");
  return openRun(doomed.facts);
}

async function interrupted(effect, stages) {
  const execute = vi.fn();
  const options = { tools: [tool("t", effect, { execute, cost: 60, ...stages })], policy: once };
  const first = openRun();
  await first.propose("t");
  return { execute, options, run: await crash(options, first) };
}

test.each([
  ["read", undefined, 2],
  ["write", "done", 1],
  ["write", "not-done", 2],
])(
  "an interrupted %s that recovers as %s has run %i times, under one key and one cost",
  async (effect, found, times) => {
    const { execute, options, run } = await interrupted(effect, { recover: () => found });
    await createHost(options).settle(run);
    expect(run.codes()).toEqual(["ok"]);
    expect(execute).toHaveBeenCalledTimes(times);
    expect(new Set(execute.mock.calls.map(([, call]) => call.idempotencyKey)).size).toBe(1);
    expect(run.state.task.spent.cost).toBe(60);
  },
);

test("a write that recovers as done succeeds only if its postcondition holds", async () => {
  const postcondition = vi.fn().mockReturnValueOnce(true).mockReturnValue("The total is wrong.");
  const { execute, options, run } = await interrupted("write", { recover: () => "done", postcondition });
  await createHost(options).settle(run);
  expect(run.codes()).toEqual(["POSTCONDITION_FAILED"]);
  expect(execute).toHaveBeenCalledOnce();
});

test.each([undefined, () => Promise.reject(new Error("offline"))])(
  "a write in doubt waits for a person whatever the policy, and one yes covers one repeat",
  async (recover) => {
    const { execute, options, run } = await interrupted("write", { recover });
    expect(await createHost(options).settle(run)).toEqual({ status: "waiting" });
    await run.decide({ verdict: "once" });

    const again = await crash(options, run);
    expect(await createHost(options).settle(again)).toEqual({ status: "waiting" });
    await again.decide({ verdict: "deny" });
    await createHost(options).settle(again);
    expect(again.codes()).toEqual(["OUTCOME_UNKNOWN"]);
    expect(execute).toHaveBeenCalledTimes(2);
  },
);

test.each([
  ["is skipped", (run) => skipPending(run, "The user moved on.")],
  ["has lost its tool", (run) => createHost({ tools: [] }).settle(run)],
  ["is no longer allowed", (run, options) => createHost({ ...options, allow: () => false }).settle(run)],
])("a write in doubt that %s is never reported as not run", async (_, carryOn) => {
  const { options, run } = await interrupted("write");
  await carryOn(run, options);
  expect(run.codes()).toEqual(["OUTCOME_UNKNOWN"]);
});

test("the model cannot repeat a write in doubt without a person", async () => {
  const { execute, options, run } = await interrupted("write", { cost: 0 });
  await skipPending(run, "Interrupted.");
  await run.propose("t");
  expect(await createHost(options).settle(run)).toEqual({ status: "waiting" });
  expect(execute).toHaveBeenCalledOnce();
});

test("wherever it crashes, each call settles once and each write happens once", async () => {
  const turns = fc.array(fc.constantFrom("read", "checked", "blind"), { minLength: 1, maxLength: 6 });
  const crashes = fc.array(fc.nat(8), { maxLength: 6 });
  const property = fc.asyncProperty(turns, crashes, async (names, lifetimes) => {
    const written = [];
    const execute = ({ n }) => written.push(n);
    const recover = ({ n }) => (written.includes(n) ? "done" : "not-done");
    const tools = [
      tool("read", "read"),
      tool("checked", "write", { execute, recover }),
      tool("blind", "write", { execute }),
    ];
    let run = openRun();
    await run.propose(...names.map((name, n) => [name, { n }]));
    for (let left of [...lifetimes, Number.POSITIVE_INFINITY]) {
      run = openRun(run.facts, () => {
        if (left-- <= 0) throw new Error("killed");
      });
      const host = createHost({ tools, policy: once, approve: () => ({ verdict: "deny" }) });
      await host.settle(run).catch((error) => expect(error.message).toBe("killed"));
    }
    expect(run.of("call.settled")).toHaveLength(names.length);
    const ran = (code, n) => names[n] !== "read" && (code === "ok" || code === "OUTCOME_UNKNOWN");
    expect(written).toEqual(run.codes().flatMap((code, n) => (ran(code, n) ? [n] : [])));
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
});
