import * as fs from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PAGE_BYTES, pageAt } from "../../src/tools/files/page.ts";
import { docxWith, pdfWith } from "./documents.ts";
import { openScene } from "./scene.ts";

const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

describe("read_file", () => {
  test.each([
    ["plain", "é one\ntwo\n"],
    ["BOM and CRLF", "\uFEFFé one\r\ntwo\r\n"],
    ["UTF-16", Buffer.from("\uFEFFé one\r\ntwo\r\n", "utf16le")],
  ])("gives a %s file as bare text", async (_, content) => {
    const { call } = await openScene({ "a.txt": content });
    expect(await call("read_file", { path: "a.txt" })).toBe("é one\ntwo\n");
  });

  test("says why characters are missing from a file that is not UTF-8", async () => {
    const latin1 = (text) => Buffer.from(text, "latin1");
    const { call } = await openScene({ a: latin1("café"), long: latin1(`${numbered(1000)}é`), sound: "caf\uFFFD" });
    expect(await call("read_file", { path: "a" })).toMatch(
      /^caf\uFFFD\n\[Not UTF-8: some characters could not be read\.\]$/,
    );
    expect(await call("read_file", { path: "long" })).toMatch(/\n\[Lines 1-678 .*\]\n\[Not UTF-8: .*\]$/);
    expect(await call("read_file", { path: "sound" })).toBe("caf\uFFFD");
  });

  test("pages a large file, and says how to go on", async () => {
    const { call } = await openScene({ "a.log": numbered(1000), "min.js": "x".repeat(7000) });
    expect(await call("read_file", { path: "a.log" })).toMatch(
      /line 678\n\n\[Lines 1-678 of 1000. For more: offset=679/,
    );
    expect(await call("read_file", { path: "a.log", offset: -1 })).toBe("line 1000\n\n[Lines 1000-1000 of 1000.]");
    expect(await call("read_file", { path: "a.log", offset: 1001 })).toMatch(/ends after 1000 lines/);
    expect(await call("read_file", { path: "min.js" })).toMatch(/x\n\[Part of line 1 of 1. .* column=6001/);
  });

  test("pages are bounded, and join up to the whole text", async () => {
    const run = fc.tuple(fc.constantFrom("a", "é", "😀", "\n", "ab\n"), fc.integer({ min: 1, max: 4000 }));
    const texts = fc
      .array(run, { minLength: 1, maxLength: 6 })
      .map((runs) => runs.map(([s, n]) => s.repeat(n)).join(""));
    const property = fc.property(texts, (text) => {
      const pages = [];
      for (let page = pageAt(text, 1, 1); page; page = pageAt(text, page.next.line, page.next.column)) {
        pages.push(text.slice(page.start, page.end));
        if (page.end === text.length) break;
      }
      return (
        pages.join("") === text && pages.every((page) => page.isWellFormed() && Buffer.byteLength(page) <= PAGE_BYTES)
      );
    });
    await fc.assert(property, { seed: 1 });
  });

  test("describes what is not text", async () => {
    const { call, at } = await openScene({ "a.png": Buffer.alloc(2048), empty: "", "src/a": "", huge: "" });
    fs.truncateSync(at("huge"), 200e6);
    expect(await call("read_file", { path: "a.png" })).toBe("[a.png is a binary file of 2 kB.]");
    expect(await call("read_file", { path: "empty" })).toBe("[empty is empty.]");
    expect(await call("read_file", { path: "src" })).toMatch(/src is a folder/);
    expect(await call("read_file", { path: "huge" })).toMatch(/LIMIT_EXCEEDED.*200.0 MB/);
    expect(await call("read_file", { path: "empty/a" })).toMatch(/part of that path is a file/);
  });

  test("reads PDF and DOCX as text", async () => {
    const { call } = await openScene({
      "a.pdf": pdfWith("Total 42"),
      "a.DOCX": docxWith("One", "Two"),
      "b.pdf": "%PDF-x",
    });
    expect(await call("read_file", { path: "a.pdf" })).toBe("Total 42");
    expect(await call("read_file", { path: "a.DOCX" })).toBe("One\nTwo\n");
    expect(await call("read_file", { path: "b.pdf" })).toMatch(/PDF is damaged/);
  });

  test.each([
    ["config.json", "Did you mean app/config.json?"],
    ["readme.txt", "Did you mean README.md?"],
    ["app/confg.json", "Did you mean app/config.json?"],
    ["zebra.txt", "Use list_files to see what does."],
    ["id_rs", "Use list_files to see what does."],
  ])("a missing %s gets: %s", async (path, hint) => {
    const { call } = await openScene({ "app/config.json": "", "README.md": "", id_rsa: "" });
    expect(await call("read_file", { path })).toBe(`NOT_FOUND: ${path} does not exist. ${hint}`);
  });
});

describe("list_files", () => {
  const many = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`data/${index}.csv`, ""]));
  const files = { "package.json": "", "node_modules/a/b.js": "", ".git/HEAD": "", ".env": "", "src/lib/a.js": "" };

  test("opens the folders that fit", async () => {
    const { call } = await openScene({ ...files, ...many });
    expect((await call("list_files")).split("\n")).toEqual([
      ...[".git/ (not listed)", "data/ (not listed)", "node_modules/ (not listed)", "package.json", "src/lib/a.js"],
    ]);
    expect(await call("list_files", { path: "data" })).toMatch(/\[\d+ more\. /);
  });

  test("gives the size of a file that is longer than a page", async () => {
    const { call } = await openScene({ "a.log": "x".repeat(90_000), "b.log": "x".repeat(PAGE_BYTES) });
    expect(await call("list_files")).toBe("a.log (90 kB)\nb.log");
  });

  test("takes a folder, a glob or a name that looks like one", async () => {
    const { call } = await openScene({ ...files, "[id]/page.tsx": "" });
    expect(await call("list_files", { path: "node_modules" })).toBe("node_modules/a/b.js");
    for (const path of ["*.JS", "**/*.js", "src/**/a.*", "./src/lib/*"]) {
      expect(await call("list_files", { path })).toBe("src/lib/a.js");
    }
    expect(await call("list_files", { path: "[id]" })).toBe("[id]/page.tsx");
    expect(await call("list_files", { path: "*.go" })).toBe("[No files match.]");
    expect(await call("list_files", { path: "*a*a*a*a*a*a*b" })).toMatch(/simpler glob/);
  });
});

test("reading stores nothing and takes no lock, and a read-only run gets no writing tools", async () => {
  const { call, home, tools } = await openScene({ a: "a" }, { readOnly: true });
  expect(await call("read_file", { path: "a" })).toBe("a");
  expect(fs.existsSync(home)).toBe(false);
  expect(tools.map(({ name }) => name)).toEqual(["read_file", "list_files", "search"]);
});
