import * as fs from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { openSandbox } from "../../src/sandbox/commands/sandbox.ts";
import { parseLine } from "../../src/shell/parse-line.ts";
import { openCommandFixture } from "../support/command-fixture.ts";

test.for([
  ["mkdir ~/Archive && mv notes.txt ~/Archive/", "~/Archive/notes.txt"],
  ["cat notes.txt > ~/backup && rm notes.txt", "~/backup"],
  ["mv notes.txt /tmp/", "/tmp/notes.txt"],
  ["mv notes.txt /tmp/pytest-of-notes", "/tmp/pytest-of-notes"],
  ["mkdir ~/.cache && mv notes.txt ~/.cache/", "~/.cache/notes.txt"],
  ["mv notes.txt /dev/shm/", "/dev/shm/notes.txt"],
])("after `%s` the data outlasts the sandbox, and the user is told where it is", async ([script, name]) => {
  const fixture = await openCommandFixture({ "notes.txt": "only copy" });
  expect(await fixture.runScript(script)).toMatch(`${name}: only in the sandbox's private storage`);
  const [warning] = fixture.sandbox.takeWarnings();
  await fixture.sandbox[Symbol.asyncDispose]();
  expect(fs.readFileSync(warning.split(`${name} is at `)[1].slice(0, -1), "utf8")).toBe("only copy");
  await fixture.undoRun();
  expect(fixture.readFile("notes.txt")).toBe("only copy");
});

test("caches and removed temporary files are neither reported nor kept", async () => {
  const fixture = await openCommandFixture();
  await fixture.runScript("mkdir -p ~/.cache/tool; echo a > ~/.cache/tool/a; echo b > /tmp/b");
  await fixture.run("rm /tmp/b");
  expect(fixture.sandbox.takeWarnings()).toEqual([]);
  await fixture.sandbox[Symbol.asyncDispose]();
  expect(["scratch", "staging"].flatMap((name) => fs.readdirSync(`${fixture.home}/${name}`))).toEqual([]);
});

test("a follow-up finds what an earlier sandbox left, and follows no link of its to a mount point", async () => {
  const fixture = await openCommandFixture({ "notes.txt": "only copy" });
  const { workspace, undo, home, outside, root } = fixture;
  const base = dirname(root);
  await fixture.runScript(`mv notes.txt /tmp/; mv ${base} /tmp/moved; ln -s /old${outside} ${base}`);
  await fixture.sandbox[Symbol.asyncDispose]();

  const { permissions } = fixture.sandbox;
  await using sandbox = await openSandbox({ workspace, undo, home, permissions, backend: process.env.TEST_BACKEND });
  const line = "mv /tmp/notes.txt back.txt";
  await sandbox.run(line, parseLine(line), { signal: new AbortController().signal, patienceMs: 60_000, output() {} });
  expect([fixture.readFile("back.txt"), fs.readdirSync(outside)]).toEqual(["only copy", []]);
});

test("the user is told of processes that a command left and that were stopped", async () => {
  const fixture = await openCommandFixture();
  await fixture.runScript("sleep 600 &");
  expect(fixture.sandbox.takeWarnings()).toEqual([expect.stringMatching(/left processes running/)]);
});
