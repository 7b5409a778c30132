import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { createRules } from "../../src/sandbox/files/rules.ts";
import { openScene } from "./scene.ts";

const FILES = `a.csv d/b.csv d/e/.c.csv d/b.tsv notes.txt d/notes.txt private/a d/private/a d/private/e/b e/private
  docs/a.md docs/e/b.md d/docs/a.md log1 d/log2 d/logs #draft d/#draft src/main.ts`.split(/\s+/);

function listDenied(read, paths = FILES) {
  const rules = createRules({ permissions: { read, write: ["**"] } });
  return paths.filter((path) => !rules(path).read);
}

test("a denial covers the same files as that line of a .gitignore", async () => {
  const { root, put } = await openScene(Object.fromEntries(FILES.map((path) => [path, ""])));
  execFileSync("git", ["init", "--quiet"], { cwd: root });
  const patterns =
    `*.csv **.csv *.?sv notes.txt /notes.txt /*.csv private private/ /private/ **/private d/private docs/*
    docs/*.md docs/** d/**/a log[0-9] log[!1s] */ d/*/`.split(/\s+/);
  for (const pattern of patterns) {
    put(".gitignore", pattern);
    const options = { cwd: root, input: FILES.join("\n"), encoding: "utf8" };
    const ignored = spawnSync("git", ["check-ignore", "--stdin"], options).stdout.split("\n").filter(Boolean);
    const denied = listDenied(["**", `!${pattern}`]);
    // These three also keep the wider meaning that they have in format 1.
    if (["log[!1s]", "*/", "d/*/"].includes(pattern)) expect(denied, pattern).toEqual(expect.arrayContaining(ignored));
    else expect(denied, pattern).toEqual(ignored);
  }
});

test.each([
  [["!*.{csv,tsv}"], ["a.csv", "d/b.csv", "d/e/.c.csv", "d/b.tsv"]],
  [["!./notes.txt"], ["notes.txt"]],
  [["!notes.txt/"], ["notes.txt"]],
  [["!#draft"], ["#draft", "d/#draft"]],
  [
    ["!NOTES.txt", "notes.txt"],
    ["notes.txt", "d/notes.txt"],
  ],
  ...["!a.csv, !src", "!a.csv,src", "!a.csv; ! src", "!a.csv !src", "docs, !a.csv, !src"].map((entry) => [
    [entry],
    ["a.csv", "src/main.ts"],
  ]),
])("%j denies %j", (denials, expected) => {
  expect(listDenied(["**", ...denials])).toEqual(expected);
});

test("a denial covers a name with a comma or a line break", () => {
  const paths = ["d/Smith, John.txt", "d\n/a\nb.csv"];
  expect(listDenied(["**", "!Smith, John.txt", "!*.csv"], paths)).toEqual(paths);
  expect(listDenied(["**", "!Smith[,] John.txt"], [paths[0], "John.txt"])).toEqual([paths[0]]);
});

test("a denial of writing applies at every depth, and a grant stays anchored", () => {
  const rules = createRules({ permissions: { read: ["**"], write: ["src", "*.md", "!*.lock", "!out/"] } });
  const paths = ["src/a", "src/d/a.lock", "src/out/a", "src/out", "a.md", "d/a.md"];
  expect(paths.map((path) => rules(path).write)).toEqual(["yes", "no", "no", "yes", "yes", "no"]);
  expect(rules("src/out", true).write).toBe("no");
});

test.each([
  ["private.txt", ["private.txt~", "d/private.txt.bak", "#private.txt#", ".#private.txt", ".private.txt.swp"]],
  [
    "private.txt",
    ["private.txt.1", "private.txt.~2~", "private.txt.2024-01-31", "PRIVATE.TXT.OLD.gz", "._private.txt"],
  ],
  ["private.txt", ["private (1).txt", "private copy 2.txt", "private - Kopie (2).txt", "Copy of private.txt"]],
  [
    "private.txt",
    ["private_old.txt", "private.bak.txt", "privateのコピー.txt", ".private.txt.un~", "private.txt.bak.2"],
  ],
  ["*.csv", ["d/b.csv.bak", "b.csv~", "d/.b.csv.swp", "b.csv.orig", "b.csv (1)"]],
  ["/customers/", ["customers.bak/a", "customers copy/d/a"]],
  ["docs/a.md", ["docs/a.md~", "docs.old/a.md"]],
])("!%s denies reading the copies %j", (pattern, paths) => {
  expect(listDenied(["**", `!${pattern}`], paths)).toEqual(paths);
});

test("a denial covers no sibling with an ordinary name, and a denial of writing covers no copy", () => {
  const paths = `report2.txt report-2024.txt report_final.txt reports.txt report.md report.txt.ts old-report.txt
    report2.txt~ parse.csv.ts v1.2/a reportcopy.txt report_older.txt`.split(/\s+/);
  expect(listDenied(["**", "!report.txt", "!*.csv", "!v1"], paths)).toEqual([]);
  expect(createRules({ permissions: { read: ["**"], write: ["**", "!*.lock"] } })("a.lock.bak").write).toBe("yes");
});
