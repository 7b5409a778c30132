import { mkdtempDisposable, readdir, readFile, stat, truncate, writeFile } from "node:fs/promises";
import { tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import type { Message } from "../../src/protocol/messages.ts";
import type { ModelRequest } from "../../src/protocol/model.ts";
import { openRuntime } from "../../src/runtimes/open.ts";
import { writeScriptedGguf } from "../support/scripted-gguf.ts";
import { conformance } from "./conformance.ts";
import { writeRandomGguf } from "./random-gguf.ts";
import { ask, reply } from "./replies.ts";

const folder = await mkdtempDisposable(join(tmpdir(), "callwright-"));
const inFolder = (name: string) => join(folder.path, name);
afterAll(() => folder.remove());

conformance("embedded", async (gguf) => ({ model: gguf }));

const system: Message = { role: "system", content: "Answer briefly, and never guess. ".repeat(6) };
const chat = (...texts: string[]): ModelRequest => ({
  messages: [system, ...texts.map((content, index): Message => ({ role: index % 2 ? "assistant" : "user", content }))],
  tools: [],
  maxTokens: 8,
  sampling: { temperature: 0 },
});

async function coldReply(model: string, request: ModelRequest, cacheFolder?: string) {
  await using fresh = await openRuntime({ model }, { cacheFolder });
  return await reply(fresh, request);
}

describe.each(["llama", "qwen35", "gemma3"])("a reused %s state", (architecture) => {
  test("gives what a fresh one gives, after any change to the prompt", async () => {
    const path = await writeRandomGguf(inFolder(`${architecture}.gguf`), architecture);
    await using model = await openRuntime({ model: path });
    const first = await reply(model, chat("One?"));
    const long = Array.from({ length: 400 }, (_, n) => n).join(" ");
    const changes = {
      repeated: chat("One?"),
      extended: chat("One?", first.text, "Two?"),
      reworded: chat("One?", "Other", "Two?"),
      restarted: chat("Another matter"),
      lengthened: chat(long),
      cutBack: chat(long.slice(0, -700)),
    };
    const texts = new Set<string>();
    for (const [change, request] of Object.entries(changes)) {
      const { text, usage } = await reply(model, request);
      expect(text, change).toBe((await coldReply(path, request)).text);
      if (architecture !== "gemma3" || change !== "cutBack")
        expect(usage.cachedTokens, change).toBeGreaterThan(system.content.length);
      texts.add(text);
    }
    expect(texts.size).toBeGreaterThan(3);
  });

  test("comes back from disk in a new engine, without the user's words", async () => {
    const path = await writeRandomGguf(inFolder(`${architecture}-disk.gguf`), architecture);
    const cache = inFolder(`${architecture}-cache`);
    const cold = await coldReply(path, chat("A secret"), cache);
    const warm = await coldReply(path, chat("A secret"), cache);
    expect([cold.usage.cachedTokens, warm.text]).toEqual([0, cold.text]);
    expect(warm.usage.cachedTokens).toBeGreaterThan(system.content.length);
    expect(warm.usage.cachedTokens).toBeLessThanOrEqual(cold.usage.promptTokens - "A secret".length - 13);
  });
});

describe("the prefix on disk", () => {
  test("takes in the examples that a request marks as fixed", async () => {
    const path = await writeRandomGguf(inFolder("examples.gguf"), "llama");
    const request = { ...chat("An example ".repeat(9), "Its answer", "A secret"), fixedMessages: 3 };
    await coldReply(path, request, inFolder("examples-cache"));
    const { usage } = await coldReply(path, request, inFolder("examples-cache"));
    // The user's words, the line feed before them, and the opening of the reply.
    expect(usage.promptTokens - (usage.cachedTokens ?? 0)).toBe("A secret".length + 1 + 13);
  });

  test("is discarded when damaged, and unused by another model", async () => {
    const path = await writeRandomGguf(inFolder("damage.gguf"), "llama");
    const cache = inFolder("damage-cache");
    const { text } = await coldReply(path, chat("One?"), cache);
    const [name] = await readdir(join(cache, "prefixes"));
    const saved = await readFile(join(cache, "prefixes", name));
    await writeFile(join(cache, "prefixes", name), saved.fill(7, 5000, 6000));

    expect(await coldReply(path, chat("One?"), cache)).toMatchObject({ text, usage: { cachedTokens: 0 } });
    expect((await coldReply(path, chat("One?"), cache)).usage.cachedTokens).toBeGreaterThan(0);
    const other = await writeRandomGguf(path, "qwen35");
    expect((await coldReply(other, chat("One?"), cache)).usage.cachedTokens).toBe(0);
  });

  test("stays under its cap, and is no obstacle when it cannot be written", async () => {
    const path = await writeRandomGguf(inFolder("cap.gguf"), "llama");
    const cache = inFolder("cap-cache");
    const { text } = await coldReply(path, chat("One?"), cache);
    const [old] = await readdir(join(cache, "prefixes"));
    await truncate(join(cache, "prefixes", old), 2e9);
    const request = chat("One?");
    await coldReply(
      path,
      { ...request, messages: [{ ...system, content: "x".repeat(99) }, request.messages[1]] },
      cache,
    );
    expect(await readdir(join(cache, "prefixes"))).toEqual([expect.not.stringContaining(old)]);

    expect((await coldReply(path, request, path)).text).toBe(text);
  });
});

test("sampling follows the file's recommendation, and settings override it", async () => {
  const metadata = { "general.sampling.temp": 0.7, "general.sampling.top_k": 20 };
  const path = await writeScriptedGguf(inFolder("advice.gguf"), { replies: ["Hi"], metadata, contextSize: 100_000 });
  await using model = await openRuntime({ model: path, sampling: { topK: 5, seed: undefined } });
  expect(model.info.sampling).toEqual({ temperature: 0.7, topK: 5, topP: 0.95, minP: 0 });
  expect(model.info.contextSize).toBe(32_768);
});

test("a token that only the engine takes for a control token stays text", async () => {
  const replies = ["As text", { when: "</s>", say: "As a token" }];
  await using model = await openRuntime({ model: await writeScriptedGguf(inFolder("promoted.gguf"), { replies }) });
  expect((await reply(model, ask("<s>struck</s>"))).text).toBe("As text");
});

test("a request that is cancelled while it waits leaves the queue at once", async () => {
  const path = await writeScriptedGguf(inFolder("queue.gguf"), { replies: [{ say: ["a ", "b "] }] });
  await using model = await openRuntime({ model: path, contextSize: 300 });
  const holder = model.generate(ask("First"), new AbortController().signal)[Symbol.asyncIterator]();
  await holder.next();
  await holder.next();
  await expect(reply(model, ask("Second"), AbortSignal.timeout(20))).rejects.toMatchObject({ name: "TimeoutError" });
  const third = reply(model, ask("Third"));
  await holder.return?.();
  expect((await third).text).toBe("a b ");
});

describe("a bad model file gets one line", () => {
  const scripted = (name: string) => writeScriptedGguf(inFolder(name), { replies: ["Hi"] });
  const resized = async (name: string, size: (whole: number) => number) => {
    const path = await scripted(name);
    await truncate(path, size((await stat(path)).size));
    return path;
  };
  const written = (name: string, data: string) => writeFile(inFolder(name), data).then(() => inFolder(name));

  test.each([
    ["missing", "MODEL_NOT_FOUND", async () => inFolder("missing.gguf")],
    ["a folder", "MODEL_NOT_FOUND", async () => folder.path],
    ["empty", "MODEL_DAMAGED", () => written("empty.gguf", "")],
    ["a web page", "MODEL_DAMAGED", () => written("page.gguf", "<html>403</html>")],
    ["all but a name", "MODEL_DAMAGED", () => written("name.gguf", "GGUF not really")],
    ["garbled", "MODEL_DAMAGED", () => written("garbled.gguf", `GGUF\x03\0\0\0${"garbage".repeat(999)}`)],
    ["cut in its header", "MODEL_DAMAGED", () => resized("header.gguf", () => 1000)],
    ["cut in its weights", "MODEL_DAMAGED", () => resized("weights.gguf", (whole) => whole - 5000)],
    ["larger than memory", "MODEL_TOO_LARGE", () => resized("huge.gguf", () => totalmem() * 20)],
    [
      "without a template",
      "TEMPLATE_ERROR",
      () => writeScriptedGguf(inFolder("base.gguf"), { replies: ["Hi"], template: "" }),
    ],
  ])("%s", async (_, code, make) => {
    await expect(openRuntime({ model: await make() })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(/^.+\.$/),
    });
  });
});

test("a context is never larger than the model was trained for", async () => {
  const path = await writeScriptedGguf(inFolder("narrow.gguf"), { replies: ["Hi"], contextSize: 512 });
  await using model = await openRuntime({ model: path, contextSize: 100_000 });
  expect(model.info.contextSize).toBe(512);
});
