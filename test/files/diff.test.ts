import { applyPatch, createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { unifiedDiff } from "../../src/sandbox/files/diff.ts";

const numbered = (count: number) => Array.from({ length: count }, (_, n) => `line ${n}\n`).join("");

test("a diff turns the old text into the new", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "a\n"), maxLength: 30, size: "max" });
  const property = fc.asyncProperty(text, text, text, text, async (head, removed, added, tail) => {
    const [before, after] = [head + removed + tail, head + added + tail];
    expect(applyPatch(before, await unifiedDiff("a.txt", before, after))).toBe(after);
  });
  await fc.assert(property, { numRuns: 1000 });
});

test.each([0, 1, 3, 4, 500, 995, 996, 999])("an edit of line %i has its place and its context", async (line) => {
  const before = numbered(1000);
  for (const text of ["", "new\n", `line ${line}\nnew\n`, `line ${line}!\n`]) {
    const after = before.replace(`line ${line}\n`, text);
    const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    const whole = createTwoFilesPatch("a/a.txt", "b/a.txt", before, after, undefined, undefined, options);
    expect(await unifiedDiff("a.txt", before, after)).toBe(whole);
  }
});

test("a change too long to align shows the lines between its ends, and no others", async () => {
  const before = numbered(5000);
  const after = before.replace(/line ([23]\d{3})\n/g, "row $1\n");
  const diff = await unifiedDiff("a.txt", before, after);
  expect(applyPatch(before, diff)).toBe(after);
  expect(diff).not.toMatch(/line (?:1990|4010)/);
});
