import { expect, test } from "vitest";
import { partial } from "../../src/parse/partial.ts";
import { syntaxFor } from "../../src/parse/syntax.ts";

const PATTERN = /<a>|b{2,3}c|(?:x|yz)+!|q(?=rs)|\|\?| ?to=/y;

test.each(["", "<", "<a", "b", "bbb", "y", "xy", "xyz", "q", "qr", "|", " ", " t", "to"])(
  "more text could change the answer at %j",
  (text) => expect(text.search(partial(PATTERN))).toBe(0),
);

test.each(["a", "<b", "<a> ", "bc", "bbbb", "y!", "x! ", "qx", "qrs ", "?", " x", "to= "])(
  "the answer at %j is final",
  (text) => expect(text.search(partial(PATTERN))).toBe(-1),
);

test("the pattern that streamed prose passes through is short enough for V8 to optimise", () => {
  expect(partial(syntaxFor().nextMarker).source.length).toBeLessThan(20 * 1024);
});
