import { statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { applyPatch, diff } from "../../src/store/patch.ts";
import { attempted, conversation, everyFact, record } from "../support/sample-runs.ts";
import { filesHolding, filesIn, scratchStore } from "../support/scratch-store.ts";

afterEach(() => vi.unstubAllEnvs());

test("every event comes back exactly, to another connection too", () => {
  const { store, home } = scratchStore();
  const events = record(store, "run", everyFact("nul \0, half a pair \ud83d, password=hunter22 😀"));
  expect(scratchStore(home).store.journal.read("run")).toEqual(events);
  expect(store.journal.read("unknown")).toEqual([]);
});

test("a patch gives back any value, with its keys in order", async () => {
  const json = fc.jsonValue({ maxDepth: 3, stringUnit: fc.constantFrom("a", "😀", "😁", "__proto__") });
  const roundTrip = (before, after) => {
    const patch = JSON.parse(JSON.stringify(diff(before, after)));
    expect(JSON.stringify(applyPatch(before, patch))).toBe(JSON.stringify(after));
  };
  const property = fc.property(json, json, json, (a, b, c) => {
    roundTrip(a, b);
    roundTrip({ list: [a, c], text: `${JSON.stringify(a)}.` }, { text: `${JSON.stringify(b)}.`, list: [a, b, c] });
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

function growingRun(steps) {
  const messages = Array.from({ length: steps }, (_, step) => ({ role: "tool", content: `${step} `.repeat(100) }));
  return messages.map((_, step) => {
    const sent = messages.slice(0, step + 1);
    const prompt = `${sent.map(({ content }) => content).join("<|end|>")}<|assistant|>`;
    return attempted({ seed: step, messages: sent, tools: ["read_file"], maxTokens: 9000 - step }, prompt);
  });
}

test("storage grows in step with a run, though each request repeats the one before", () => {
  const sizeAfter = (steps) => {
    const { store, home } = scratchStore();
    record(store, "run", growingRun(steps));
    store[Symbol.dispose]();
    return statSync(join(home, "store.db")).size;
  };
  expect(sizeAfter(200)).toBeLessThan(4 * sizeAfter(50));
});

test("requests are right across claims, from any seq and in any order", () => {
  const { store } = scratchStore();
  const facts = growingRun(9);
  const events = [...record(store, "run", facts.slice(0, 4)), ...record(store, "run", facts.slice(4))];
  expect(store.runs.events("run", { after: 5 })).toEqual(events.slice(6));
  expect(store.runs.events("run").toReversed()).toEqual(events.toReversed());
});

test("an event out of sequence is refused and changes nothing", () => {
  const { store } = scratchStore();
  const events = record(store, "run", conversation("hello"));
  for (const seq of [2, 4]) expect(() => store.journal.append({ ...events[1], seq })).toThrow(/not the next/);
  expect(store.journal.read("run")).toEqual(events);
  expect(store.runs.resolve("run")).toMatchObject({ events: 3, status: "stopped" });
});

test("a claim excludes others until it is released", () => {
  const { store, home } = scratchStore();
  const other = scratchStore(home).store;
  const claim = store.journal.claim("../run");
  for (const rival of [store, other])
    expect(() => rival.journal.claim("../run")).toThrow(expect.objectContaining({ code: "BUSY" }));
  claim[Symbol.dispose]();
  other.journal.claim("../run")[Symbol.dispose]();
  expect(filesIn(join(home, "claims"))).toEqual([]);
});

test("Callwright's own keys reach no file", () => {
  vi.stubEnv("CALLWRIGHT_API_KEY", 'an "odd" key 1234');
  vi.stubEnv("HF_TOKEN", "hf_0123456789abcdef");
  const { store, home } = scratchStore();
  const text = `use ${process.env.CALLWRIGHT_API_KEY} or ${process.env.HF_TOKEN}`;
  record(store, "run", everyFact(text));
  store.artifacts.put("run", "big", text);
  store.grants("default", "/work").add("run_command", text);
  expect([...filesHolding(home, "key 1234"), ...filesHolding(home, "0123456789abcdef")]).toEqual([]);
  expect(store.journal.read("run")[1].text).toBe("use [CALLWRIGHT_API_KEY] or [HF_TOKEN]");
});

test("a stand-in key does not damage text", () => {
  vi.stubEnv("CALLWRIGHT_API_KEY", "ollama");
  const { store } = scratchStore();
  const events = record(store, "run", conversation("install ollama"));
  expect(store.journal.read("run")).toEqual(events);
});
