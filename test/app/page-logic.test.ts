import * as fc from "fast-check";
import { expect, test } from "vitest";
import { markdownBlocks } from "../../web/lib/markdown-blocks.ts";
import { markedPieces } from "../../web/lib/marks.ts";

const joined = (pieces) => pieces.map(({ text }) => text).join("");

test("marks never lose or repeat raw text, however they overlap", () => {
  const mark = fc.tuple(fc.nat(12), fc.nat(12)).map(([start, length]) => ({ span: [start, start + length] }));
  fc.assert(
    fc.property(fc.string(), fc.array(mark), (text, marks) => joined(markedPieces(text, marks)) === text),
    { seed: 1 },
  );
});

test("a mark covers its span", () => {
  const pieces = markedPieces("abcdef", [{ span: [4, 4] }, { span: [1, 3] }, {}]);
  expect(pieces.map(({ text, mark }) => (mark ? `[${text}]` : text)).join("")).toBe("a[bc]d[]ef");
});

test("streamed Markdown is never split inside code or a list item", () => {
  const blocks = ["One.\n\n", "```js\na\n\nb\n```\n\n", "- item\n\n  more\n\n", "```\nstill\n\nopen"];
  expect(markdownBlocks(blocks.join(""))).toEqual(blocks);
});
