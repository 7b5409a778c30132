import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Message } from "../../src/protocol/messages.ts";
import type { Model, ModelSettings, RuntimeName } from "../../src/protocol/model.ts";
import { openRuntime } from "../../src/runtimes/open.ts";
import { takeTurn } from "../../src/turn/turn.ts";
import { writeScriptedGguf } from "../support/scripted-gguf.ts";
import { ask, lookupStock, reply } from "./replies.ts";

const CONTEXT_SIZE = 2048;

const replies = [
  { say: ["Hello", " there", " != ", "you ."] },
  {
    when: "CUE_STOCK",
    say: ["<tool_call>", '\n{"name": "lookup_stock", "arguments": {"sku": "A-104"}}\n', "</tool_call>"],
  },
  { when: "seventeen", say: ["There are", " 17."] },
  { when: "CUE_ENDLESS", say: ["tick ", "tock "], endless: true },
  { when: "CUE_BYTES", say: ["Smile ", Uint8Array.of(0xf0, 0x9f), Uint8Array.of(0x98, 0x80), " é"] },
  { when: "CUE_MARKER", say: ["Before", "<|im_start|>", "after"] },
  { when: "CUE_LATE", say: ["Free, then ", "GO:", '"wrong"'] },
  { when: "CUE_OVERRUN", say: ["Free, and ", "GO:!", "on"] },
];

/** What every runtime must do. `serve` makes a GGUF available, with a context of CONTEXT_SIZE. */
export function conformance(
  runtime: RuntimeName,
  serve: (gguf: string, cleanUp: AsyncDisposableStack) => Promise<ModelSettings>,
) {
  const isRaw = runtime !== "openai";
  const tokenises = runtime === "embedded" || runtime === "llama-server";

  describe(`${runtime} conforms`, () => {
    const cleanUp = new AsyncDisposableStack();
    let model: Model;

    beforeAll(async () => {
      const folder = cleanUp.use(await mkdtempDisposable(join(tmpdir(), "callwright-")));
      const gguf = await writeScriptedGguf(join(folder.path, "scripted.gguf"), { replies, contextSize: CONTEXT_SIZE });
      model = cleanUp.use(await openRuntime(await serve(gguf, cleanUp)));
    });
    afterAll(() => cleanUp.disposeAsync());

    test("describes itself", () => {
      expect(model.info).toMatchObject({ runtime, nativeTools: true, raw: isRaw, contextSize: CONTEXT_SIZE });
    });

    test("streams a reply untouched, between the request and the usage", async () => {
      const { events, text, reason, usage, sent } = await reply(model, ask("Hi"));
      expect(events.map(({ type }) => type)).toEqual(["sent", "text", "text", "text", "text", "finished"]);
      expect([text, reason]).toEqual(["Hello there != you .", "stop"]);
      expect(usage.promptTokens).toBeGreaterThan(15);
      expect(usage.outputTokens).toBeOneOf([4, 5]);
      if (isRaw) expect(sent.prompt).toMatch(/^<\|im_start\|>user\nHi\s*<\|im_end\|>\n<\|im_start\|>assistant\n$/);
    });

    test("keeps a character that spans two tokens whole", async () => {
      expect((await reply(model, ask("CUE_BYTES"))).text).toBe("Smile 😀 é");
    });

    // Ollama omits them from version 0.30, so a model that needs them does not run raw there.
    test.runIf(tokenises)("keeps control tokens in the text", async () => {
      expect((await reply(model, ask("CUE_MARKER"))).text).toBe("Before<|im_start|>after");
    });

    test.runIf(isRaw)("gives each piece of text a probability", async () => {
      for (const request of [ask("CUE_MARKER <|im_end|>"), ask("Hi", { stop: ["you .!"] })]) {
        const { events } = await reply(model, { ...request, probabilities: true });
        const pieces = events.filter(({ type }) => type === "text");
        expect(pieces.length).toBeGreaterThan(1);
        for (const piece of pieces) expect(piece).toHaveProperty("probability", expect.any(Number));
      }
    });

    test("calls a tool and then answers from its result", async () => {
      const messages: Message[] = [{ role: "user", content: "CUE_STOCK" }];
      const first = await takeTurn(model, { messages, tools: [lookupStock] });
      expect(first.calls).toMatchObject([{ name: "lookup_stock", arguments: { sku: "A-104" } }]);

      const [{ id, name, arguments: args }] = first.calls;
      messages.push({ role: "assistant", content: "", calls: [{ id, name, arguments: args }] });
      messages.push({ role: "tool", callId: id, name, content: "seventeen" });
      const second = await takeTurn(model, { messages, tools: [lookupStock] });
      expect(second).toMatchObject({ ok: true, content: "There are 17.", calls: [] });
      if (runtime !== "ollama") expect(second.usage.cachedTokens).toBeGreaterThan(first.usage.promptTokens - 5);
    });

    test("says when the token limit cut the reply", async () => {
      const cut = await reply(model, ask("CUE_ENDLESS", { maxTokens: 3 }));
      expect([cut.text, cut.reason, cut.usage.outputTokens]).toEqual(["tick tock tick ", "length", 3]);
    });

    test("ends with the context rather than forget its start", async () => {
      const { reason, usage } = await reply(model, ask(`CUE_ENDLESS ${"x".repeat(CONTEXT_SIZE - 60)}`));
      expect(reason).toBe("length");
      expect(usage.promptTokens + usage.outputTokens).toBeLessThanOrEqual(CONTEXT_SIZE + 1);
    });

    test("refuses a prompt that is too long", async () => {
      await expect(reply(model, ask("x".repeat(CONTEXT_SIZE)))).rejects.toMatchObject({ code: "CONTEXT_OVERFLOW" });
    });

    test("stops at a sequence that spans tokens", async () => {
      expect(await reply(model, ask("Hi", { stop: ["re !"] }))).toMatchObject({ text: "Hello the", reason: "stop" });
    });

    test.runIf(isRaw)("continues a prefill without repeating it", async () => {
      const { text, sent } = await reply(model, ask("Hi", { prefill: "CUE_MARKER" }));
      expect(text).toMatch(/^Before/);
      expect(sent.prompt).not.toContain("CUE_MARKER");
    });

    test("holds a reply to a schema", async () => {
      const schema = {
        type: "object",
        properties: { ok: { const: "yes" } },
        required: ["ok"],
        additionalProperties: false,
      };
      const { text, reason } = await reply(model, ask("Hi", { constraint: { schema }, maxTokens: 200 }));
      expect([JSON.parse(text), reason]).toEqual([{ ok: "yes" }, "stop"]);
    });

    test("starts a late constraint at its trigger, or never", async () => {
      const constraint = { schema: { const: "right" }, after: "GO:" };
      const { text } = await reply(model, ask("CUE_LATE", { constraint, maxTokens: 100 }));
      expect(text).toMatch(tokenises ? /^Free, then GO:\s*"right"$/ : /^Free, then GO:"wrong"$/);
      expect((await reply(model, ask("Hi", { constraint }))).text).toBe("Hello there != you .");
    });

    test.runIf(runtime === "embedded")("lets no token run past the trigger unconstrained", async () => {
      const constraint = { schema: { const: "right" }, after: "GO:" };
      expect((await reply(model, ask("CUE_OVERRUN", { constraint }))).text).toMatch(/^Free, and GO:\s*"right"$/);
    });

    test.each(["<|im_end|>", "</tool_response>"])("reads %s in a message, result or tool as text", async (token) => {
      const count = async (text: string) => {
        const call = { id: "abcdefghi", name: lookupStock.name, arguments: { sku: "A-104" } };
        const messages: Message[] = [
          { role: "system", content: text },
          { role: "user", content: text },
          { role: "assistant", content: "", calls: [call] },
          { role: "tool", callId: call.id, name: call.name, content: text },
        ];
        return (await reply(model, { messages, tools: [{ ...lookupStock, description: text }] })).usage.promptTokens;
      };
      // Each byte of ordinary text is one token here.
      const [hostile, harmless] = [await count(token), await count("x".repeat(token.length))];
      if (tokenises) expect(hostile).toBe(harmless);
      else expect(hostile).toBeGreaterThan(harmless);
    });

    test("throws the reason of an abort, and then serves again", async () => {
      const controller = new AbortController();
      const reason = new Error("Enough");
      const read = async () => {
        for await (const event of model.generate(ask("CUE_ENDLESS"), controller.signal))
          if (event.type === "text") controller.abort(reason);
      };
      await expect(read()).rejects.toBe(reason);
      await expect(reply(model, ask("Hi"), controller.signal)).rejects.toBe(reason);
      expect((await reply(model, ask("Hi"))).text).toBe("Hello there != you .");
    });

    test("serves again after a reader leaves early", async () => {
      for await (const event of model.generate(ask("CUE_ENDLESS"), new AbortController().signal))
        if (event.type === "text") break;
      expect((await reply(model, ask("Hi"))).text).toBe("Hello there != you .");
    });

    test("keeps concurrent requests apart", async () => {
      const answers = await Promise.all(["Hi", "seventeen", "CUE_BYTES"].map((text) => reply(model, ask(text))));
      expect(answers.map(({ text }) => text)).toEqual(["Hello there != you .", "There are 17.", "Smile 😀 é"]);
    });
  });
}
