// What the prefix on disk saves the embedded runtime. Usage: node bench/runtimes.ts [MODEL.gguf]
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Model } from "../src/protocol/model.ts";
import { openRuntime } from "../src/runtimes/open.ts";
import { referenceModel } from "../test/support/reference-model.ts";
import { printTable } from "./measure.ts";

const path = process.argv[2] ?? (await referenceModel());
const instructions = Array.from({ length: 30 }, (_, n) => `Rule ${n + 1}: do what the user asks, briefly.`).join("\n");

async function timedReply(model: Model, content: string, maxTokens: number) {
  const messages = [{ role: "system", content: instructions } as const, { role: "user", content } as const];
  const request = { messages, tools: [], maxTokens, sampling: { temperature: 0 } };
  const started = performance.now();
  let text = "";
  for await (const event of model.generate(request, new AbortController().signal)) {
    if (event.type === "text") text += event.text;
    if (event.type === "finished") return { text, ms: performance.now() - started, ...event.usage };
  }
  throw new Error("The reply did not finish.");
}

await using cache = await mkdtempDisposable(join(tmpdir(), "callwright-bench-"));
const starts = [];
for (const state of ["cold", "on disk"]) {
  const started = performance.now();
  await using model = await openRuntime({ model: path }, { cacheFolder: cache.path });
  const openMs = performance.now() - started;
  const { promptTokens, cachedTokens = 0, ms } = await timedReply(model, "Hello", 1);
  starts.push([state, openMs, promptTokens - cachedTokens, ms]);
}
printTable(["Prefix", "Open, ms", "Tokens evaluated", "First token, ms"], starts);
