import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { preserveLineEnds } from "../../src/tools/files/line-ends.ts";
import { applyReplacements, findReplacements } from "../../src/tools/files/replacements.ts";
import { openScene } from "./scene.ts";

describe("edit_file counts every spelling as a match", () => {
  test.each([
    ["CRLF and LF", "a\r\nb\r\n-\na\nb\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\n-\nx\ny\nz\n"],
    ["mixed line ends", "a\r\nb\nc a\nb\r\nc", "a\r\nb\r\nc", "a\nx\nc", "a\r\nx\nc a\nx\r\nc"],
    ["NFC and NFD", "café\ncafe\u0301\n", "café", "tea", "tea\ntea\n"],
    ["an NFD old_string", "한\r\n\u1112\u1161\u11ab\r\n", "\u1112\u1161\u11ab", "x", "x\r\nx\r\n"],
    ["both at once", "é\r\nb e\u0301\nb", "é\nb", "x", "x x"],
  ])("%s", async (_, before, old_string, new_string, expected) => {
    const { call, get } = await openScene({ a: before });
    expect(await call("edit_file", { path: "a", old_string, new_string })).toMatch(/^CONFLICT.*in 2 places/);
    expect(get("a")).toBe(before);
    await call("edit_file", { path: "a", old_string, new_string, replace_all: true });
    expect(get("a")).toBe(expected);
  });

  test("and changes nothing between the matches", () => {
    const filler = fc.string({
      unit: fc.constantFrom("a", "\n", "\r\n", "é", "e\u0301", "😀", "\u212b", "ที่", "\u{2f800}"),
    });
    const spelling = fc.constantFrom("<ü\n>", "<ü\r\n>", "<u\u0308\n>", "<u\u0308\r\n>");
    const property = fc.property(fc.array(fc.tuple(filler, spelling)), filler, (parts, last) => {
      const file = parts.flat().join("") + last;
      const expected = parts.map(([text]) => `${text}X`).join("") + last;
      expect(applyReplacements(file, findReplacements(file, "<ü\n>", "X"))).toBe(expected);
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([
    ["a letter is not matched without its decomposed accent", "cafe\u0301 cafe", "cafe", "cafe\u0301 X"],
    ["a symbol is matched without its variation selector", "⚠\ufe0f e\u0301", "⚠", "X\ufe0f e\u0301"],
    ["a lone carriage return is matched exactly", "a\r\nb\n", "\r", "aX\nb\n"],
  ])("%s", (_, file, oldText, expected) => {
    expect(applyReplacements(file, findReplacements(file, oldText, "X"))).toBe(expected);
  });
});

describe("line ends that a change does not touch are kept", () => {
  const csv = 'id,note\r\n1,"one\ntwo\nthree\nfour"\r\n2,5" disk\r\n';

  test.each([
    ["a changed line", "a.txt", "a\r\nb\nc\r\nd\r\n", "a\nB\nc\nD\n", "a\r\nB\nc\r\nD\r\n"],
    ["an added and a removed line", "a.txt", "a\r\nb\nc\r\nd\r\n", "x\na\nb\nd\n", "x\r\na\r\nb\nd\r\n"],
    ["sorted lines", "a.txt", "c\r\nb\na\n", "a\nb\nc\n", "a\nb\nc\r\n"],
    ["a changed record", "a.dat", csv, csv.replaceAll("\r", "").replace("2,", "3,"), csv.replace("2,", "3,")],
    [
      "new records and changed cells",
      "a.CSV",
      csv,
      'id,note\n0,"a ""b""\nc"\n1,"1\n2"\n2,5" disk\n3,x\n',
      'id,note\r\n0,"a ""b""\nc"\r\n1,"1\n2"\r\n2,5" disk\r\n3,x\r\n',
    ],
    ["CRLF in a cell between LF records", "a.csv", 'a;"b\r\nc"\n', 'x;"y\nz"\n1;2\n', 'x;"y\r\nz"\n1;2\n'],
  ])("write_file with %s", async (_, path, before, content, expected) => {
    const { call, get } = await openScene({ [path]: before });
    await call("read_file", { path });
    await call("write_file", { path, content });
    expect(get(path)).toBe(expected);
  });

  test("an edit across a cell's line break, and an appended record", async () => {
    const { call, get } = await openScene({ "a.csv": csv });
    await call("edit_file", { path: "a.csv", old_string: 'four"\n2,', new_string: 'four\nfive"\n3,' });
    await call("write_file", { path: "a.csv", content: '4,"a\nb"', append: true });
    expect(get("a.csv")).toBe('id,note\r\n1,"one\ntwo\nthree\nfour\nfive"\r\n3,5" disk\r\n4,"a\nb"\r\n');
  });

  test("an edit that matches despite its indentation", async () => {
    const { call, get } = await openScene({ a: "\ta\r\n\tb\n\tc\r\n" });
    await call("edit_file", { path: "a", old_string: "a\nb\nc", new_string: "a\nb\nx" });
    expect(get("a")).toBe("\ta\r\n\tb\n\tx\r\n");
  });

  test("replacing any one line changes only that line", () => {
    const line = fc.tuple(fc.constantFrom("a", "b", ""), fc.constantFrom("\n", "\r\n"));
    const property = fc.property(fc.array(line, { minLength: 1 }), fc.nat(), (lines, seed) => {
      const index = seed % lines.length;
      const expected = lines.with(index, ["x", lines[index][1]]).flat().join("");
      expect(preserveLineEnds(lines.flat().join(""), expected.replaceAll("\r", ""), "\n")).toBe(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
