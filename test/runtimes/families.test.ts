import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Attempt } from "../../src/protocol/events.ts";
import type { Message } from "../../src/protocol/messages.ts";
import { openRuntime } from "../../src/runtimes/open.ts";
import { takeTurn } from "../../src/turn/turn.ts";
import { realTemplates } from "../support/real-templates.ts";
import { writeScriptedGguf } from "../support/scripted-gguf.ts";
import { lookupStock } from "./replies.ts";

const templates = realTemplates();
// The bundle has only Phi-3.5's. Phi-4's is as bare, and has no line feeds.
templates.set("Phi-4", "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}<|end|>{% endfor %}<|assistant|>");

const ARGS = '{"sku": "A-104"}';
const PROMPTED = `[{"name": "lookup_stock", "arguments": ${ARGS}}]`;
const prompted = { native: false, call: ["<tool_call>", PROMPTED] };

// Each call is spelt as its family writes it, which is also how the template must show it afterwards.
const families = [
  {
    name: "Qwen3.5-4B",
    thought: "I should look.\n</think>\n\n",
    call: [
      "<tool_call>",
      "\n<function=lookup_stock>\n<parameter=sku>\nA-104\n</parameter>\n</function>\n",
      "</tool_call>",
    ],
  },
  { name: "google-gemma-4-31B-it", call: ["<|tool_call>", 'call:lookup_stock{sku:<|"|>A-104<|"|>}', "<tool_call|>"] },
  { name: "mistralai-Ministral-3-14B-Reasoning-2512", call: ["[TOOL_CALLS]", "lookup_stock", "[ARGS]", ARGS] },
  { name: "meta-llama-Llama-3.2-3B-Instruct", call: [`{"name": "lookup_stock", "parameters": ${ARGS}}`] },
  {
    name: "deepseek-ai-DeepSeek-V3.2",
    call: [
      '<｜DSML｜function_calls>\n<｜DSML｜invoke name="lookup_stock">\n',
      '<｜DSML｜parameter name="sku" string="true">A-104</｜DSML｜parameter>\n',
      "</｜DSML｜invoke>\n</｜DSML｜function_calls>",
    ],
  },
  { name: "deepseek-ai-DeepSeek-V3.1", ...prompted },
  { name: "google-gemma-2-2b-it", ...prompted },
  { name: "microsoft-Phi-3.5-mini-instruct", ...prompted },
  { name: "Phi-4", ...prompted },
];

test.each(families)(
  "$name calls a tool and answers from its result",
  async ({ name, call, thought = "", native = true }) => {
    await using folder = await mkdtempDisposable(join(tmpdir(), "callwright-"));
    const gguf = await writeScriptedGguf(join(folder.path, "family.gguf"), {
      template: templates.get(name),
      replies: [{ say: [thought, ...call] }, { when: "seventeen", say: [thought, "There are 17."] }],
    });
    await using model = await openRuntime({ model: gguf, contextSize: 8192 });
    expect(model.info.nativeTools).toBe(native);

    const attempts: Attempt[] = [];
    const messages: Message[] = [
      { role: "system", content: "Keep the shop." },
      { role: "user", content: "How many of A-104?" },
    ];
    const turn = () =>
      takeTurn(model, { messages, tools: [lookupStock] }, { onAttempt: (made) => void attempts.push(made) });

    const first = await turn();
    expect(first.calls).toMatchObject([
      { name: "lookup_stock", arguments: { sku: "A-104" }, repairs: expect.any(Array) },
    ]);
    messages.push(
      { role: "assistant", content: first.content, reasoning: first.reasoning, calls: first.calls },
      { role: "tool", callId: first.calls[0].id, name: "lookup_stock", content: "seventeen" },
    );
    const second = await turn();
    expect(second).toMatchObject({ ok: true, content: "There are 17.", calls: [] });

    expect(attempts).toHaveLength(2);
    for (const text of ["Keep the shop.", lookupStock.description, "\\d{3}", thought + call.join("")])
      expect(attempts[1].prompt).toContain(text);
    expect(second.usage.cachedTokens).toBeGreaterThan(first.usage.promptTokens - 30);
  },
);
