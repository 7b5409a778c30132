import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expand } from "../../src/sandbox/commands/runner/words.ts";
import { commandsOf, parseLine } from "../../src/shell/parse-line.ts";
import { scratchFolders } from "../support/scratch-store.ts";

const FILES = ["a1", "b1", "{a,b}1", "za,b}1", "😀a,b}1", "1z", "{1..2}z", "x/f", "{x,y}/f", "x\\f", "x]f", "(c)[d]"];

test.each([
  ['"{a,b}"*', ["{a,b}1"]],
  ["*\\{a,b\\}1", ["{a,b}1"]],
  ["'{1..2}'*", ["{1..2}z"]],
  ['"{x,y}"/*', ["{x,y}/f"]],
  ["'x\\'*", ["x\\f"]],
  ["'(c)[d'*", ["(c)[d]"]],
  ["{a,b}*", ["a1", "b1"]],
])("%s stands for the files that it would in a shell", (word, expected) => {
  const { workspace } = scratchFolders(Object.fromEntries(FILES.map((name) => [`workspace/${name}`, ""])));
  const words = commandsOf(parseLine(`rm ${word}`))[0].words.slice(1);
  expect(words.flatMap((each) => expand(each, { cwd: workspace, env: new Map(), status: 0 }))).toEqual(expected);
});

test.runIf(process.platform === "linux")("a glob fails if it matches a name that is not UTF-8", () => {
  const { workspace } = scratchFolders({ "workspace/a.txt": "", "workspace/\ufffd.md": "", "workspace/d/b": "" });
  writeFileSync(Buffer.concat([Buffer.from(`${workspace}/`), Buffer.from("café.txt", "latin1")]), "");
  const expandGlob = (glob) => expand([{ glob }], { cwd: workspace, env: new Map(), status: 0 });
  expect(() => expandGlob("*.txt")).toThrow('matches "caf\ufffd.txt", whose name is not valid UTF-8');
  expect(["a*", "*.md", "*/b"].flatMap(expandGlob)).toEqual(["a.txt", "\ufffd.md", "d/b"]);
});
