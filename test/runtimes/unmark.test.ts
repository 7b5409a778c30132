import { expect, test } from "vitest";
import { unmarked } from "../../src/runtimes/unmark.ts";

const toEvents = (tokens) => tokens.map(([text, probability]) => ({ type: "text", text, probability }));

test.each([
  [
    "plain tokens",
    [
      ["a", 0.2],
      ["b", 0.9],
    ],
    [
      ["a", 0.2],
      ["b", 0.9],
    ],
  ],
  [
    "a buffered token",
    [
      ["\\", 0.2],
      ["n", 0.9],
      ["b", 0.8],
    ],
    [
      ["\\n", 0.2],
      ["b", 0.8],
    ],
  ],
  [
    "a partly buffered token",
    [
      ["a\\", 0.3],
      ["n", 0.9],
    ],
    [
      ["a", 0.3],
      ["\\n", 0.3],
    ],
  ],
  [
    "an escaped mark",
    [
      ["<\\u20", 0.7],
      ["60|", 0.4],
      ["b", 0.9],
    ],
    [
      ["<", 0.7],
      ["|", 0.4],
      ["b", 0.9],
    ],
  ],
  [
    "text buffered at the end",
    [
      ["a", 0.9],
      ["\\", 0.1],
    ],
    [
      ["a", 0.9],
      ["\\", 0.1],
    ],
  ],
  ["tokens without a probability", [["\\"], ["n"]], [["\\n"]]],
])("keeps the minimum probability of %s", async (_, tokens, expected) => {
  const finished = { type: "finished" };
  const events = await Array.fromAsync(unmarked([...toEvents(tokens), finished], "\u2060"));
  expect(events).toEqual([...toEvents(expected), finished]);
});
