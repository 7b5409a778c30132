import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { Sequence } from "../../src/runtimes/embedded/sequence.ts";
import { openRuntime } from "../../src/runtimes/open.ts";
import { writeRandomGguf } from "./random-gguf.ts";
import { ask, reply } from "./replies.ts";

const folder = await mkdtempDisposable(join(tmpdir(), "callwright-"));
afterAll(() => folder.remove());

const open = async (architecture) =>
  openRuntime({ model: await writeRandomGguf(join(folder.path, `${architecture}.gguf`), architecture) });

test.each([0, 0.8])("guesses, right or wrong, do not change a reply at temperature %d", async (temperature) => {
  await using model = await open("llama");
  const request = ask("Go on.", { maxTokens: 40, sampling: { temperature, seed: 3 } });
  model.info.drafts = false;
  const plain = await reply(model, request);

  model.info.drafts = true;
  using passes = vi.spyOn(Sequence.prototype, "check");
  for (const guess of [plain.text, "wrong guesses"]) {
    const drafted = await reply(model, { ...request, likely: [plain.sent.prompt + guess] });
    expect(drafted.text).toBe(plain.text);
  }
  expect(passes.mock.calls.some(([, guess]) => guess.length > 0)).toBe(true);
});

test.each(["qwen35", "gemma3"])("a %s state, which cannot be cut back, gets no guesses", async (architecture) => {
  await using model = await open(architecture);
  expect(model.info.drafts).toBe(false);
});

test("each piece of free text comes with its probability", async () => {
  await using model = await open("llama");
  const { events } = await reply(model, ask("Go on.", { maxTokens: 12, probabilities: true }));
  const odds = events.filter(({ type }) => type === "text").map(({ probability }) => probability);
  expect(Math.min(...odds)).toBeGreaterThan(0);
  expect(Math.min(...odds)).toBeLessThan(1);
});
