import * as fs from "node:fs";
import { applyPatch } from "diff";
import { describe, expect, test } from "vitest";
import { unifiedDiff } from "../../src/sandbox/files/diff.ts";
import { once, openRun } from "../host/harness.ts";
import { openScene } from "./scene.ts";

describe("write_file", () => {
  test("creates a file and its folders, and may overwrite what it wrote", async () => {
    const { call, get, at } = await openScene();
    expect(await call("write_file", { path: "a/b/c.txt", content: "one\n" })).toBe("Created a/b/c.txt (1 line).");
    expect(await call("write_file", { path: at("a/b/c.txt"), content: "two" })).toBe(
      "Replaced all of a/b/c.txt (1 line).",
    );
    expect(await call("write_file", { path: "a/b/c.txt", content: "two" })).toMatch(/^Nothing changed/);
    expect([get("a/b/c.txt"), fs.readdirSync(at("a/b"))]).toEqual(["two\n", ["c.txt"]]);
  });

  test("overwrites only what the model has seen, whole and as it is now", async () => {
    const { call, put, run } = await openScene({ a: "line\n".repeat(3000) });
    const write = () => call("write_file", { path: "a", content: "new" });
    expect(await write()).toMatch(/you have not read it/);
    await call("read_file", { path: "a" });
    await call("read_file", { path: "a", offset: 2000 });
    expect(await write()).toMatch(/only part of it/);
    await call("read_file", { path: "a", offset: 1000 });
    put("a", "the user's");
    expect(await write()).toMatch(/has changed since you read it/);
    put("a", "line\n".repeat(3000));
    await run.record({ type: "context.compacted", shrunk: [run.state.task.calls[1].call.id], dropped: [] });
    expect(await write()).toMatch(/^PRECONDITION_FAILED/);
    await call("read_file", { path: "a" });
    expect(await write()).toMatch(/^Replaced/);
  });

  test("an edit or an append does not count as having seen the rest", async () => {
    const { call } = await openScene({ a: "one\ntwo\n" });
    await call("edit_file", { path: "a", old_string: "one", new_string: "1" });
    await call("write_file", { path: "a", content: "3\n", append: true });
    expect(await call("write_file", { path: "a", content: "" })).toMatch(/you have not read it/);
  });

  test("keeps line ends, the byte order mark, the mode and a link", async () => {
    const { call, get, at } = await openScene({ a: "\uFEFFone\r\ntwo" });
    fs.chmodSync(at("a"), 0o750);
    fs.symlinkSync("a", at("link"));
    await call("write_file", { path: "a", content: "three\n", append: true });
    expect(get("a")).toBe("\uFEFFone\r\ntwo\r\nthree\r\n");
    await call("read_file", { path: "a" });
    await call("write_file", { path: "link", content: "1\n2\n" });
    expect([get("a"), fs.statSync(at("a")).mode & 0o777, fs.readlinkSync(at("link"))]).toEqual([
      "\uFEFF1\r\n2\r\n",
      0o750,
      "a",
    ]);
  });

  test.each([
    ["Latin-1", Buffer.from("café a", "latin1")],
    ["UTF-16", Buffer.from("\uFEFFa", "utf16le")],
    ["binary", Buffer.from("a\0")],
  ])("never changes a %s file", async (_, bytes) => {
    const { call, at } = await openScene({ a: bytes });
    await call("read_file", { path: "a" });
    expect(await call("write_file", { path: "a", content: "b" })).toMatch(/not UTF-8/);
    expect(await call("edit_file", { path: "a", old_string: "a", new_string: "b" })).toMatch(/not UTF-8/);
    expect(fs.readFileSync(at("a"))).toEqual(bytes);
  });

  test.each([
    ["a.json", '{\n  "a": 1\n  "b": 2\n}', /not valid JSON.*line 3 column 3/],
    ["a.py", "import os\\nimport re\\nprint(1)", /backslash-n/],
    ["b.json", '"a\\nb\\nc"', /^Created b.json \(1 line\).$/],
    ["tsconfig.json", "{ /* fine */ }", /^Created tsconfig.json \(1 line\).$/],
  ])("writes %s as given, and says what looks wrong", async (path, content, expected) => {
    const { call, get } = await openScene();
    expect(await call("write_file", { path, content })).toMatch(expected);
    expect(get(path)).toBe(content);
  });

  test.each([
    ["src", /is a folder/],
    ["new/", /not a folder/],
    ["src/a/b", /part of that path is a file/],
    ["x".repeat(300), /too long/],
    ["report.docx", /cannot be saved as/],
    ["src/a", /marked read-only/],
  ])("refuses %s without showing a host path", async (path, expected) => {
    const { call, base, at } = await openScene({ "src/a": "" });
    fs.chmodSync(at("src/a"), 0o444);
    const result = await call("write_file", { path, content: "a" });
    expect(result).toMatch(expected);
    expect(result).not.toContain(base);
  });
});

describe("edit_file", () => {
  test.each([
    ["exactly", "a = 1\nb = 2\n", "b = 2", "b = $&", "a = 1\nb = $&\n"],
    ["across CRLF", "\uFEFFa\r\nb\r\nc\r\n", "\nb\nc", "\nx\ny", "\uFEFFa\r\nx\r\ny\r\n"],
    ["among mixed line ends", "a\r\nb\nc\r\nd\r\n", "c", "x", "a\r\nb\nx\r\nd\r\n"],
    [
      "with tabs given as spaces",
      "f {\n\tif a {\n\t\tb\n\t}\n}\n",
      "  if a {\n    b\n  }",
      "  if a {\n    c\n  }",
      "f {\n\tif a {\n\t\tc\n\t}\n}\n",
    ],
    [
      "with indentation left off",
      "def f():\n    a\n    b\n",
      "a\nb\n",
      "if a:\n    b\n",
      "def f():\n    if a:\n        b\n",
    ],
    ["with the first line trimmed", "x:\n\ta\n\tb\n", "a\n    b", "c\n    d", "x:\n\tc\n\td\n"],
    ["decomposed accents", "é😀 cafe\u0301 é\n", "café", "thé", "é😀 thé é\n"],
    ["composed accents", "한 café, cafés\n", "cafe\u0301s", "x", "한 café, x\n"],
    ["a no-break space", "à 5\u00a0km\r\nà\u202f! b\r\n", "5 km\nà !", "6\nc", "à 6\r\nc b\r\n"],
    ["accents and indentation at once", "\te\u0301\n\tb e\u0301\nc\n", "é\nb é", "x\ny", "\tx\n\ty\nc\n"],
    ["the exact one of two lookalikes", "a\u00a0b a b", "a b", "x", "a\u00a0b x"],
    ["with a blank line missed", "a\n\nb\nc\n", "a\nb\n", "", "c\n"],
  ])("matches %s", async (_, before, old_string, new_string, after) => {
    const { call, get } = await openScene({ a: before });
    expect(await call("edit_file", { path: "a", old_string, new_string })).toMatch(/^Edited a at line/);
    expect(get("a")).toBe(after);
  });

  test.each([
    ["two places", "a\nb\na\n", "a", /in 2 places \(lines 1, 3\)/],
    ["overlapping places", "aaa", "aa", /in 2 places/],
    ["two loose places", " a\n b\n  a\n  b\n", "a\nb", /is not in a/],
    ["two lookalikes", "a\u00a0b\nor a\u202fb\n", "a b", /is not in a/],
    ["a letter without its accent", "un\u00a0café", "un cafe", /is not in a/],
    ["part of a syllable", "한", "하", /is not in a/],
    ["other nesting", "if a:\n  b\nc\n", "if a:\n  b\n  c", /is not in a/],
    ["nothing", "a", "", /append=true/],
    ["a near miss", `${"filler\n".repeat(200)}port = 8080\nend\n`, "port: 8000", /lines:\nfiller\nport = 8080\nend$/],
  ])("refuses %s", async (_, before, old_string, expected) => {
    const { call, get } = await openScene({ a: before });
    expect(await call("edit_file", { path: "a", old_string, new_string: "x" })).toMatch(expected);
    expect(get("a")).toBe(before);
  });

  test("replaces everywhere on request", async () => {
    const { call, get } = await openScene({ a: "f(f)\nf\n" });
    await call("edit_file", { path: "a", old_string: "f", new_string: "ff", replace_all: true });
    expect(get("a")).toBe("ff(ff)\nff\n");
  });
});

describe("approval", () => {
  const edit = { path: "src/a", old_string: "one", new_string: "1" };

  test("shows the whole diff, and asks again when the file changes meanwhile", async () => {
    const previews = [];
    const approve = ({ preview }) => {
      if (previews.push(preview) === 1) scene.put("src/a", "one\nmine\n");
      return once();
    };
    const scene = await openScene({ "src/a": "one\n" }, { host: { policy: undefined, approve } });
    await scene.call("edit_file", edit);
    expect(previews).toMatchObject([
      { summary: "Change src/a", diff: "--- a/src/a\n+++ b/src/a\n@@ -1,1 +1,1 @@\n-one\n+1\n", patterns: ["src/*"] },
      { diff: expect.stringContaining(" mine") },
    ]);
    expect(scene.get("src/a")).toBe("1\nmine\n");
  });

  test.each([".envrc", ".env"])("a new %s needs a person, who can allow it", async (path) => {
    const { call, has, run, host, get } = await openScene();
    expect([await call("write_file", { path, content: "A=1" }), has(path)]).toEqual(["waiting", false]);
    await run.decide(once());
    await host.settle(run);
    expect([run.codes(), get(path)]).toEqual([["ok"], "A=1"]);
  });

  test("a diff too large to minimise is still whole", async () => {
    const [before, after] = ["a", "b"].map((word) => Array.from({ length: 2000 }, (_, n) => word + n).join("\n"));
    expect(applyPatch(before, await unifiedDiff("a", before, after))).toBe(after);
  });
});

test.each(["before", "after"])("an append cut off by a crash %s the write happens exactly once", async (moment) => {
  const { host, get } = await openScene({ log: "one\n" });
  const crashing = openRun(undefined, (fact) => {
    if (moment === "before" && fact.type === "call.started") crashing.facts.push(fact);
    if (fact.type === (moment === "before" ? "call.started" : "call.settled")) throw new Error("crash");
  });
  await crashing.propose(["write_file", { path: "log", content: "two\n", append: true }]);
  await host.settle(crashing).catch(() => {});
  const resumed = openRun(crashing.facts.filter(({ type }) => type !== "call.settled"));
  await host.settle(resumed);
  expect([resumed.codes(), get("log")]).toEqual([["ok"], "one\ntwo\n"]);
});

test.each([
  ["old\n", { content: "new" }, "new\n"],
  ["old\r\n", { content: "a\nb" }, "a\r\nb\r\n"],
  ["old\n", { content: "new", append: true }, "old\nnew\n"],
  ["old\n", { content: "" }, ""],
  ["old", { content: "new" }, "new"],
  ["old", { content: "old\n" }, "old\n"],
])("writing to %j with %j gives %j", async (before, args, after) => {
  const { call, get } = await openScene({ a: before });
  await call("read_file", { path: "a" });
  await call("write_file", { path: "a", ...args });
  expect(get("a")).toBe(after);
});
