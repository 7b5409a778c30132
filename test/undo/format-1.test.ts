import { hash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { getHistoryDirectory } from "../../src/sandbox/undo/history.ts";
import { changedFiles, isUndone } from "../../src/sandbox/undo/runs.ts";
import { getReasons, openCommandFixture } from "../support/command-fixture.ts";
import { writeFiles } from "../support/sandbox.ts";

const LARGE = Buffer.alloc(1_500_000);

async function openFormat1() {
  const files = { "new/written": "written\n", edited: "changed\n", reverted: "old\n", "crashed-edit": "after\n" };
  const fixture = await openCommandFixture(files);
  const directory = getHistoryDirectory(fixture.home, fixture.root);
  const marker = JSON.stringify({ runId: "crashed", reach: [{ path: ".", isWritable: true }], sure: true });
  writeFiles(directory, { [`large/${hash("sha256", LARGE)}`]: LARGE, "watching.json": marker });
  using database = new DatabaseSync(join(directory, "history.db"));
  database.exec(fs.readFileSync(join(import.meta.dirname, "fixtures/format-1.sql"), "utf8"));
  database.prepare("UPDATE workspace SET root = ?").run(fixture.root);
  return fixture;
}

test("a run of format 1 is listed and undone", async () => {
  const fixture = await openFormat1();
  const diff = expect.stringContaining("-original\n+changed");
  expect(await changedFiles(fixture.home, fixture.root, "first")).toContainEqual({
    path: "edited",
    kind: "modified",
    diff,
  });
  expect(getReasons(await fixture.undoRun({ runId: "first" }))).toEqual({
    __pycache__: "its earlier content was not saved",
  });
  expect(["link", "docs/deleted"].map(fixture.readFile)).toEqual(["original\n", "kept\n"]);
  expect([fs.readFileSync(fixture.resolvePath("large")).equals(LARGE), fixture.exists("new")]).toEqual([true, false]);
});

test("an undo of format 1 is redone", async () => {
  const fixture = await openFormat1();
  expect(isUndone(fixture.home, fixture.root, "second")).toBe(true);
  await fixture.undoRun({ runId: "second-undo" });
  expect([fixture.readFile("reverted"), isUndone(fixture.home, fixture.root, "second")]).toEqual(["second\n", false]);
});

test("a run of format 1 that died in mid-command is undone from its snapshot", async () => {
  const fixture = await openFormat1();
  expect(await fixture.undoRun()).toMatchObject({
    runId: "crashed",
    left: [{ path: "crashed-edit", forceable: true }],
  });
  await fixture.undoRun({ all: true });
  expect(["crashed-delete", "crashed-edit"].map(fixture.readFile)).toEqual(["precious\n", "before\n"]);
});
