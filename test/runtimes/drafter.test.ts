import { expect, test } from "vitest";
import { callPhrases } from "../../src/prompt/prompted.ts";
import { Drafter } from "../../src/runtimes/embedded/drafter.ts";

const [text, count] = [{ type: "string" }, { type: "integer" }];
const tool = (name, properties) => ({ name, description: "", parameters: { properties } });
const PHRASES = callPhrases([tool("lamp_on", { room: text, level: count, tint: text }), tool("lamp_off", { all: {} })]);
const CALL = '<tool_call>[{"name": "lamp_on", "arguments": {"room": "';

function guessAfter(reply, prompt = "Light the hall.\nassistant\n") {
  const drafter = new Drafter(prompt, PHRASES);
  for (const character of reply) drafter.add(character);
  return drafter.guess((guess) => (guess ? [guess] : [])).join();
}

test.each([
  ["", '<tool_call>[{"name": "'],
  ['<tool_call>[{"name": "l', "amp_o"],
  ['<tool_call>[{"name": "lamp_of', 'f", "arguments": {"all":'],
  [`${CALL}hall",`, ' "level": '],
  [`${CALL}hall", "level": 4,`, ' "tint": "'],
  [`${CALL}hall"}}`, "]</tool_call>"],
])("a call's syntax is guessed up to the next choice, after %j", (reply, guess) => {
  expect(guessAfter(reply)).toBe(guess);
});

test("a word is finished only as far as the earlier ones agree", () => {
  expect(guessAfter("See re", "Is it report-2.txt or report-7.txt? ")).toBe("port-");
});

test("a passage is copied on from where the same words stood before", () => {
  expect(guessAfter("the quick brown", "Say: the quick brown fox.\n")).toMatch(/^ fox\./);
});
