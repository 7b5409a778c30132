import { expect, test } from "vitest";
import { ChatTemplate } from "../../src/prompt/template.ts";
import type { Message, ToolSpec } from "../../src/protocol/messages.ts";
import { realTemplates } from "../support/real-templates.ts";

const templates = realTemplates();
const edges = { bos: "<s>", eos: "</s>" };

const tools: ToolSpec[] = [
  {
    name: "write_file",
    description: "Writes.",
    parameters: {
      type: "object",
      $defs: { meta: { type: "object", properties: { size: { type: ["integer", "null"] } } } },
      properties: {
        path: { type: "string" },
        anything: true,
        meta: { $ref: "#/$defs/meta" },
        list: { type: "array" },
        either: { anyOf: [{ type: "string" }, { type: "number" }] },
      },
      required: ["path"],
    },
  },
  { name: "wait", description: "", parameters: {} },
];

const write = (id: string, path: string) => ({ id, name: "write_file", arguments: { path, meta: { size: null } } });
const awkward: Message[] = [
  { role: "system", content: "text_1" },
  { role: "user", content: "text_2" },
  { role: "user", content: "text_3" },
  {
    role: "assistant",
    content: "Both.",
    reasoning: "Hm.",
    calls: [write("call_a", "text_4"), write("call_b", "text_5")],
  },
  { role: "tool", callId: "call_a", name: "write_file", content: "text_6" },
  { role: "tool", callId: "call_b", name: "write_file", content: "text_7" },
  { role: "system", content: "text_8" },
  { role: "user", content: "text_9" },
  { role: "assistant", content: "text_10" },
  { role: "system", content: "text_11" },
  { role: "assistant", content: "", calls: [{ id: "call_a", name: "wait", arguments: {} }] },
  { role: "tool", callId: "call_a", name: "wait", content: "text_12" },
];
const plain = awkward.filter((message) => message.role !== "tool" && !("calls" in message));

/** They use more of Python than the Jinja library has, or are not for chat. */
const REFUSED = /Seed-OSS|command-r-plus|GigaChat|K2-Horizon|firefunction|translategemma|muse-spark|Hy3/;

function lostTexts(source: string): string[] {
  const template = new ChatTemplate(source, edges);
  const conversation = template.nativeTools ? { messages: awkward, tools } : { messages: plain, tools: [] };
  const prompt = template.render(conversation);
  return (JSON.stringify(conversation).match(/text_\d+/g) ?? []).filter((text) => !prompt.includes(text));
}

test.each([...templates].filter(([name]) => !REFUSED.test(name)))("%s shows all of an awkward history", (_, source) => {
  expect(lostTexts(source)).toEqual([]);
});

test.each([...templates].filter(([name]) => REFUSED.test(name)))("%s fails in one line", (_, source) => {
  const failure = { code: "TEMPLATE_ERROR", message: expect.stringMatching(/^.+$/) };
  expect(() => lostTexts(source)).toThrow(expect.objectContaining(failure));
});

test("a template that joins arguments to text gets them as a string", () => {
  const source = `{{ tools | tojson }}{% for m in messages %}{{ m.content }}
{% for call in m.tool_calls or [] %}{{ call.id + " " + call.function.arguments }}{% endfor %}{% endfor %}`;
  const prompt = new ChatTemplate(source, edges).render({ messages: awkward, tools });
  expect(prompt).toContain('functions.write_file:1 {"path":"text_5","meta":{"size":null}}');
});

test("thinking can be turned off", () => {
  const template = new ChatTemplate(templates.get("Qwen3.5-4B") ?? "", edges);
  expect(template.render({ messages: plain, tools: [] })).toMatch(/<think>\n$/);
  expect(template.render({ messages: plain, tools: [] }, false)).toMatch(/<\/think>\n\n$/);
});

test("the fixed prefix holds nothing of the user's, in any template", () => {
  for (const [name, source] of templates) {
    if (REFUSED.test(name)) continue;
    const prefix = new ChatTemplate(source, edges).fixedPrefix({ messages: plain, tools: [] });
    expect(prefix.match(/text_\d+/g), name).toEqual(["text_1"]);
  }
});
