import * as fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { PAGE_BYTES } from "../../src/tools/files/page.ts";
import { docxWith, pdfWith } from "./documents.ts";
import { openScene } from "./scene.ts";

const FILES = {
  "b.js": "\uFEFFfunction total(a) {\r\n  return price (USD);\r\n}\r\n",
  "a/.notes": "TOTAL\n",
  ".gitignore": "*.log\n",
  "app.log": "total: 3\n",
  ".env": "total=1\n",
  "names.csv": "Anna,1\nAnn,2\nJoAnn,2,2\n",
  "node_modules/x.js": "total\n",
};
const ALL_TOTALS = "a/.notes:1: TOTAL\napp.log:1: total: 3\nb.js:1: function total(a) {";

async function search(files, pattern, options) {
  const { call } = await openScene(files);
  return await call("search", { pattern, ...options });
}

test.each([
  [{ pattern: "total" }, ALL_TOTALS],
  [{ pattern: "total(" }, "b.js:1: function total(a) {"],
  [{ pattern: "price (USD)" }, "b.js:2: return price (USD);"],
  [{ pattern: "^func\\w+ .*\\{$" }, "b.js:1: function total(a) {"],
  [{ pattern: "total", path: "*.log" }, "app.log:1: total: 3"],
  [{ pattern: "total", path: "app.log" }, "app.log:1: total: 3"],
  [{ pattern: "total", path: "node_modules" }, "node_modules/x.js:1: total"],
  [{ pattern: "(?<!Jo)Ann(?=,)" }, "names.csv:2: Ann,2"],
  [{ pattern: "(\\d),\\1" }, "names.csv:3: JoAnn,2,2"],
  [{ pattern: "--version", path: "a" }, "[No file has that text. To find a file by name, use list_files.]"],
])("%o", async (args, expected) => {
  expect(await search(FILES, args.pattern, args)).toBe(expected);
});

const TEXT = "Ort\r\nZürich, 5\r\n";
const encodeUtf16 = (text) => Buffer.from(text, "utf16le");

test.each([
  ["Latin-1", Buffer.from(TEXT, "latin1")],
  ["UTF-8 after a Latin-1 line", Buffer.concat([Buffer.from("é\n", "latin1"), Buffer.from("Zürich, 5")])],
  ["UTF-16LE", encodeUtf16(`\uFEFF${TEXT}`)],
  ["UTF-16BE", encodeUtf16(`\uFEFF${TEXT}`).swap16()],
  ["UTF-16LE without a byte order mark", encodeUtf16(TEXT)],
  ["UTF-16BE without a byte order mark", encodeUtf16(TEXT).swap16()],
  ["a log with NUL bytes", `${"\0".repeat(100_000)}Ort\n\0\0Zürich, 5\n`],
  ["a Latin-1 log with NUL bytes", Buffer.from(`\0${TEXT}`, "latin1")],
])("finds text in %s", async (_, content) => {
  const { call } = await openScene({ "a.txt": content });
  for (const pattern of ["ZÜRICH", "rich", "^Z.rich(?=,)", "\\w{6}, 5$"])
    expect(await call("search", { pattern }), pattern).toBe("a.txt:2: Zürich, 5");
});

test("finds text in DOCX and PDF files, and names one that it cannot convert", async () => {
  const { call } = await openScene(
    {
      "a.pdf": "%PDF-damaged",
      "b.DOCX": docxWith("One", "Invoice 7"),
      "c.pdf": pdfWith("Invoice 42"),
      "d.txt": "invoice",
      "private.docx": docxWith("Invoice 9"),
    },
    { permissions: { read: ["**", "!private.docx"] } },
  );
  expect(await call("search", { pattern: "invoice" })).toBe(
    "b.DOCX:2: Invoice 7\nc.pdf:1: Invoice 42\nd.txt:1: invoice\n[Not searched: a.pdf.]",
  );
  expect(await call("search", { pattern: "(?<=ce )\\d$", path: "*.docx" })).toBe("b.DOCX:2: Invoice 7");
  expect(await call("search", { pattern: "endobj", path: "c.pdf" })).toMatch(/^\[No file has/);
});

test.each([
  ["a dependency directory", FILES, "absent", "Not searched: node_modules/."],
  ["an archive or a spreadsheet", { "a.gz": gzipSync("x".repeat(99)), "b.xlsx": "PK" }, "xxx", "a.gz, b.xlsx."],
  ["a PDF without text", { "scan.pdf": pdfWith("") }, "absent", "Not searched: scan.pdf."],
  ["a Windows-1251 file", { a: Buffer.from("cceef1eae2e0", "hex"), b: "é" }, "Москва", "Not searched: a."],
  ["an invalid regex", { a: "Ann," }, "Ann(?=,", "not a valid regex"],
  ["a pattern that spans lines", { a: "a\nb" }, "a\\nb", "cannot span lines"],
])("does not claim that no file has the text, given %s", async (_, files, pattern, expectedNote) => {
  const result = await search(files, pattern);
  expect(result).toMatch(/^\[No match found\. /);
  expect(result).toContain(expectedNote);
});

test("gives the same result whether or not a protected file matches", async () => {
  const { call, at } = await openScene({ ".env": "token" });
  fs.linkSync(at(".env"), at("linked.txt"));
  const result = await call("search", { pattern: "token" });
  expect(result).toMatch(/^\[No file has that text, among those that this agent may read\./);
  expect(await call("search", { pattern: "absent" })).toBe(result);
});

test("rejects a regex that exceeds the match limit on a readable file, and on no other", async () => {
  const [content, pattern] = [`${"a".repeat(60)}!b`, "^(?=a)(a|aa)+b"];
  expect(await search({ a: content }, pattern)).toMatch(/^LIMIT_EXCEEDED.*simpler pattern/);
  const { call } = await openScene({ ".env": content, "a.bin": "\0\x01" });
  expect(await call("search", { pattern })).toBe(await call("search", { pattern: "absent" }));
});

test("names a binary or very large file that matches", async () => {
  const { call, at } = await openScene({ "a.bin": "\x7fELF\x02\x01\0needle", "b.log": "needle\n" });
  fs.truncateSync(at("b.log"), 101e6);
  expect(await call("search", { pattern: "needle" })).toBe("[Matches in binary or very large files: a.bin, b.log.]");
});

test("is bounded, and shows the match in a long line", async () => {
  const { call } = await openScene({ a: "line\n".repeat(9000), b: `${"é".repeat(9000)}needle${"x".repeat(9000)}` });
  const result = await call("search", { pattern: "line" });
  expect(result.length).toBeLessThan(PAGE_BYTES);
  expect(result).toMatch(/There are more matches/);
  for (const pattern of ["needle", "ne+dle"])
    expect(await call("search", { pattern })).toMatch(/^b:1: …é{50}needlex+…$/);
});

test("finds an accented letter however it is composed", async () => {
  const result = await search({ a: "café", b: "café".normalize("NFD") }, "café");
  expect(result.normalize()).toBe("a:1: café\nb:1: café");
});

test("without ripgrep, searches for plain text and says so", async () => {
  vi.doMock("@vscode/ripgrep", () => Promise.reject(new Error("no binary")));
  onTestFinished(() => vi.doUnmock("@vscode/ripgrep"));
  expect(await search(FILES, "total")).toBe(ALL_TOTALS);
  expect(await search(FILES, "tot.l")).toMatch(/^\[No match found\. .*Searched as plain text/);
});
