import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  controlTokenPattern,
  guardControlTokens,
  guardKnownTokens,
  tokenizeGuarded,
} from "../../src/prompt/control-tokens.ts";
import type { Message } from "../../src/protocol/messages.ts";

const TOKENS = ["<|im_end|>", "</tool_response>", "[INST]", "｜DSML｜", '<|"|>'];

test("no control token survives, and removing the mark gives the text back", async () => {
  const pattern = controlTokenPattern(TOKENS);
  const piece = fc.constantFrom(...TOKENS, "<", "<|", "|>", "\u2060", "\\u2061", "😀", " ", "im_end");
  const property = fc.property(fc.array(piece), (pieces) => {
    const content = pieces.join("");
    const { messages, mark } = guardControlTokens({ messages: [{ role: "user", content }], tools: [] }, pattern);
    expect(TOKENS.filter((token) => messages[0].content.includes(token))).toEqual([]);
    expect(mark ? messages[0].content.replaceAll(mark, "") : messages[0].content).toBe(content);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("past arguments and schemas are guarded, keys included", () => {
  const calls = [{ id: "a", name: "write", arguments: { "<|im_end|>": ["</tool_call>"] } }];
  const tools = [{ name: "write", description: "", parameters: { enum: ["<|im_end|>"] } }];
  const guarded = guardKnownTokens({ messages: [{ role: "assistant", content: "", calls }], tools });
  expect(JSON.stringify(guarded)).not.toMatch(/<\||<\//);
});

test("the prompted format keeps its own tags", () => {
  const messages: Message[] = [{ role: "user", content: "<tool_response><|im_end|></tool_response>" }];
  const [{ content }] = guardKnownTokens({ messages, tools: [] }).messages;
  expect(content).toBe("<tool_response><\u2060|im_end|></tool_response>");
});

test("a tokeniser that puts a space before each text adds none at a mark", async () => {
  const sentencePiece = (text: string) => [...` ${text}`];
  expect((await tokenizeGuarded("a<#s>b<#s>", "#", sentencePiece)).join("")).toBe(" a<s>b<s>");
});
