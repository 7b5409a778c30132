import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openCommandFixture } from "../support/command-fixture.ts";
import { readTree } from "../support/read-tree.ts";

/** Starts a run that writes one file and then runs `command`. Returns a function that kills it. */
async function startRun({ root, home }, command) {
  const child = spawn(process.execPath, [join(import.meta.dirname, "killed-run.ts"), root, home, command]);
  const exited = once(child, "exit");
  onTestFinished(() => child.kill("SIGKILL"));
  await once(child.stdout, "data");
  return () => child.kill("SIGKILL") && exited;
}

test("after kill -9 in mid-command, the command has changed nothing, and the lock is free", async () => {
  const fixture = await openCommandFixture({ changed: "old", deleted: "old" });
  const initial = fixture.readTree();
  const kill = await startRun(fixture, "rm deleted; echo run | tee changed .envrc; sleep 600");
  await expect(fixture.undoRun()).rejects.toMatchObject({ code: "BUSY" });
  await kill();

  expect((await fixture.undoRun()).restored).toMatchObject([{ path: "written" }]);
  expect(fixture.readTree()).toEqual(initial);
  await fixture.run("true");
  await fixture.sandbox[Symbol.asyncDispose]();
  expect(fs.readdirSync(join(fixture.home, "staging"))).toEqual([]);
});

test("kill -9 while a move is applied loses no file, and undo restores them all", async () => {
  const files = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`old/${index}`, `file ${index}`]));
  const fixture = await openCommandFixture(files);
  const initial = fixture.readTree();
  const kill = await startRun(fixture, "mv old new; echo moved");
  await vi.waitUntil(() => fixture.exists("new/0"), { timeout: 60_000, interval: 1 });
  await kill();

  const contents = new Set(Object.values(readTree(fixture.root)).map((entry) => entry.replace(/^\d+ /, "")));
  expect(Object.values(files).filter((content) => !contents.has(content))).toEqual([]);
  expect([(await fixture.undoRun()).left, fixture.readTree()]).toEqual([[], initial]);
});
