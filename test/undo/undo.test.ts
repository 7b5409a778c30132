import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { undoCommand } from "../../src/cli/undo.ts";
import { Contents } from "../../src/sandbox/undo/contents.ts";
import { changedFiles, isUndone, listRequestChanges } from "../../src/sandbox/undo/runs.ts";
import { removeUndo } from "../../src/sandbox/undo/storage.ts";
import { tryLockTree } from "../../src/sandbox/undo/tree-lock.ts";
import { openUndo } from "../../src/sandbox/undo/undo.ts";
import { getReasons, openCommandFixture } from "../support/command-fixture.ts";
import { readTree } from "../support/read-tree.ts";

const writeText = (undo, path, text) => undo.write(path, Buffer.from(text), "call");
const readStoredData = ({ home }) => Object.values(readTree(join(home, "undo"))).join();

function startRun({ workspace, home }, runId) {
  const undo = openUndo({ workspace, home, runId });
  onTestFinished(() => undo[Symbol.dispose]());
  return undo;
}

/** Returns a function that runs `callwright undo`. */
function createUndoCli({ home, root, undo }) {
  vi.stubEnv("CALLWRIGHT_HOME", home);
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  return async (run, flags) => {
    undo.endRequest();
    const exitCode = await undoCommand(run, { workspace: root, ...flags });
    return { exitCode, output: log.mock.lastCall[0] };
  };
}

test("restores what writes and commands changed, and can itself be undone", async () => {
  const files = { a: "a", ".gitignore": "*.bin", "big.bin": randomBytes(1.5e6), "d/e/f": "f", x: "", y: "" };
  const fixture = await openCommandFixture(files);
  fixture.runAsUser("ln -s a link; mkdir empty; chmod 700 d/e");
  const before = fixture.readTree();
  writeText(fixture.undo, "new/deep/file", "new");
  writeText(fixture.undo, "a", "changed");
  await fixture.runScript(
    "echo >> big.bin; rm -r d link x; rmdir empty; chmod +x y; ln -s y link; mkdir x; touch d x/in",
  );
  await fixture.runScript("mkdir -p ro/in; touch ro/in/a; chmod 555 ro/in ro; echo again > a");
  const after = fixture.readTree();

  const report = await fixture.undoRun();
  expect([fixture.readTree(), report.left]).toEqual([before, []]);
  expect(isUndone(fixture.home, fixture.root, "run")).toBe(true);
  expect((await fixture.undoRun({ runId: report.undoId })).left).toEqual([]);
  expect(fixture.readTree()).toEqual(after);
  expect(isUndone(fixture.home, fixture.root, "run")).toBe(false);
  await fixture.undoRun();
  expect(fixture.readTree()).toEqual(before);
});

test("leaves the user's edits from before, between and after", async () => {
  const fixture = await openCommandFixture({
    before: "user",
    between: "old",
    after: "old",
    untouched: "old",
    twice: "old",
  });
  await fixture.runScript("for f in before between after twice; do printf run > $f; done; mkdir made; touch made/a");
  for (const path of ["between", "untouched", "made/mine"]) fixture.writeFile(path, "user");
  await fixture.runScript("printf again > between; printf again > twice");
  fixture.writeFile("after", "user");

  expect(getReasons(await fixture.undoRun())).toEqual({
    after: "it changed after the run",
    between: "it was edited during the run, and that version is kept",
    made: "other files are in it",
  });
  expect(["before", "between", "after", "untouched", "made/mine"].map(fixture.readFile)).toEqual(Array(5).fill("user"));
  expect([fixture.readFile("twice"), fixture.exists("made/a")]).toEqual(["old", false]);
  const { undoId } = await fixture.undoRun({ runId: "run", all: true });
  expect(fixture.readFile("after")).toBe("old");
  await fixture.undoRun({ runId: undoId });
  expect(["after", "twice"].map(fixture.readFile)).toEqual(["user", "old"]);
});

test("undoes one request, and the conversation goes on", async () => {
  const fixture = await openCommandFixture({ shared: "0" });
  const runUndo = createUndoCli(fixture);
  for (const request of [1, 2, 3]) {
    fixture.undo.beginRequest(request);
    await fixture.runScript(`touch file${request}; printf ${request} > shared`);
  }
  const listFiles = async () => (await changedFiles(fixture.home, fixture.root, "run")).map(({ path }) => path);

  expect(await runUndo(undefined, { request: "last" })).toEqual({
    exitCode: 0,
    output: expect.stringMatching(/^Undid request 3/),
  });
  expect([await fixture.run("ls && cat shared"), await listFiles()]).toEqual([
    "file1\nfile2\nshared\n2",
    ["file1", "file2", "shared"],
  ]);
  expect(await runUndo("run", { request: "1" })).toEqual({
    exitCode: 1,
    output: expect.stringMatching(/run --request 1 --all/),
  });
  expect([fixture.exists("file1"), fixture.readFile("shared")]).toEqual([false, "2"]);
  await expect(runUndo("run", { request: "9" })).rejects.toThrow(/has no request 9 that changed files/);
  expect((await runUndo()).exitCode).toBe(0);
  expect([await fixture.run("ls && cat shared"), await listFiles()]).toEqual(["shared\n0", []]);
});

test("a forced redo over the user's file is reversed", async () => {
  const fixture = await openCommandFixture();
  writeText(fixture.undo, "a.txt", "run");
  writeText(fixture.undo, "b.txt", "run");
  await fixture.undoRun();
  fixture.writeFile("a.txt", "user");
  expect((await fixture.undoRun({ runId: "run-undo" })).left).toMatchObject([{ path: "a.txt", forceable: true }]);
  const { undoId } = await fixture.undoRun({ runId: "run-undo", all: true });
  expect(fixture.readFile("a.txt")).toBe("run");
  expect((await fixture.undoRun({ runId: undoId })).left).toEqual([]);
  expect(["a.txt", "b.txt"].map(fixture.readFile)).toEqual(["user", "run"]);
});

test("a huge sparse file is applied and undone without taking disk space", async () => {
  const fixture = await openCommandFixture({ "notes.txt": "notes" });
  await fixture.run("truncate -s 600M notes.txt");
  expect(fs.statSync(fixture.resolvePath("notes.txt")).blocks).toBeLessThan(10_000);
  const { left, undoId } = await fixture.undoRun();
  expect([left, fixture.readFile("notes.txt")]).toEqual([[], "notes"]);
  await fixture.undoRun({ runId: undoId });
  const { size, blocks } = fs.statSync(fixture.resolvePath("notes.txt"));
  expect([size, blocks < 10_000]).toEqual([600 * 2 ** 20, true]);
});

test("a failed undo exits 1, and repeating it reaches no earlier run", async () => {
  const fixture = await openCommandFixture({ "notes.txt": "old" });
  const runUndo = createUndoCli(fixture);
  {
    using earlier = startRun(fixture, "earlier");
    writeText(earlier, "report.md", "report");
  }
  await fixture.run("truncate -s 2M notes.txt");
  const fullDisk = vi.spyOn(Contents.prototype, "saveLargeFile").mockImplementation(() => {
    throw Object.assign(new Error("no space"), { code: "ENOSPC" });
  });
  const failure = {
    exitCode: 1,
    output: expect.stringMatching(/^Could not undo run run.*notes.txt: the disk is full/s),
  };
  expect([await runUndo(), await runUndo(undefined, { all: true })]).toEqual([failure, failure]);
  fullDisk.mockRestore();
  expect((await runUndo()).exitCode).toBe(0);
  expect(["notes.txt", "report.md"].map(fixture.readFile)).toEqual(["old", "report"]);
});

test("a command cannot replace or delete what cannot be saved", async () => {
  const fixture = await openCommandFixture({ large: randomBytes(2e6), small: "moved" });
  const initial = fixture.readTree();
  using _fullDisk = vi.spyOn(Contents.prototype, "saveLargeFile").mockImplementation(() => {
    throw Object.assign(new Error("no space"), { code: "ENOSPC" });
  });
  for (const command of ["rm large", "mv small large"]) {
    expect(await fixture.run(command)).toMatch(/^TOOL_FAILED.*Not applied: large: .*the disk is full/s);
  }
  expect(fixture.readTree()).toEqual(initial);
});

test("a write in place that fails midway leaves the old content", async () => {
  const fixture = await openCommandFixture({ a: "old content" });
  fixture.runAsUser("ln a b");
  using _fullDisk = vi.spyOn(Contents.prototype, "copyTo").mockImplementationOnce(({ descriptor }) => {
    fs.writeSync(descriptor, "half");
    throw Object.assign(new Error("no space"), { code: "ENOSPC" });
  });
  expect(() => writeText(fixture.undo, "a", "half written")).toThrow(/no space/);
  expect(["a", "b"].map(fixture.readFile)).toEqual(["old content", "old content"]);
});

test("does not restore through a link that has replaced a directory", async () => {
  const fixture = await openCommandFixture({ "docs/a": "old" });
  await fixture.run("rm docs/a");
  fixture.runAsUser("rmdir docs; ln -s ../outside docs");
  expect(getReasons(await fixture.undoRun())).toEqual({ "docs/a": "a directory above it is now a link or a file" });
  expect(fixture.exists("../outside/a")).toBe(false);
});

test("one run at a time writes to a directory tree", async () => {
  const fixture = await openCommandFixture();
  const isFree = (root) => {
    using lock = tryLockTree(fixture.home, root);
    return lock !== undefined;
  };
  const other = startRun(fixture, "other");
  writeText(other, "a", "");
  const roots = [fixture.root, fixture.resolvePath("sub"), fixture.resolvePath(".."), `${fixture.root}2`];
  expect(roots.map(isFree)).toEqual([false, false, false, true]);
  expect(() => writeText(fixture.undo, "b", "")).toThrow(/^Another run/);
  expect(await fixture.run("touch b")).toMatch(/^CONFLICT: Another run/);
  other.endRequest();
  expect(await fixture.run("touch b")).toBe("Done, with no output.");
});

test("lists a run's changed files with diffs while it runs", async () => {
  const fixture = await openCommandFixture({ a: "one\n", b: "\0" });
  await fixture.runScript("echo two > a; rm b; mkdir c; echo new > c/d; touch passing");
  await fixture.run("rm passing");
  expect(await changedFiles(fixture.home, fixture.root, "run")).toEqual([
    { path: "a", kind: "modified", diff: expect.stringContaining("-one\n+two") },
    { path: "b", kind: "deleted" },
    { path: "c/d", kind: "added", diff: expect.stringContaining("+new") },
  ]);
});

test("a repository, an empty directory and a large new one are each listed as one change", async () => {
  const fixture = await openCommandFixture();
  fixture.undo.beginRequest(1);
  await fixture.runScript("git init -q; mkdir empty many; cd many; touch $(seq 60)");
  const expected = [".git/", "empty/", "many/"].map((path) => ({ path, kind: "added" }));
  expect(listRequestChanges(fixture.home, fixture.root, "run", 1)).toEqual(expected);
});

test("removing a run removes what only it used", async () => {
  const fixture = await openCommandFixture({ a: "FIRST", large: randomBytes(2e6) });
  await fixture.runScript("printf SECOND > a; rm large");
  fixture.undo.endRequest();
  {
    using later = startRun(fixture, "later");
    writeText(later, "a", "THIRD");
  }
  expect(readStoredData(fixture).length).toBeGreaterThan(2e6);
  removeUndo(fixture.home, "run");
  expect([readStoredData(fixture).length < 1e6, readStoredData(fixture).includes("FIRST")]).toEqual([true, false]);
  await fixture.undoRun();
  expect(fixture.readFile("a")).toBe("SECOND");
  removeUndo(fixture.home, "later");
  expect(fs.readdirSync(join(fixture.home, "undo"))).toEqual([]);
});

test("no copy of a removed run's files stays for another run that is writing", async () => {
  const fixture = await openCommandFixture({ unread: "ONLY-UNREAD" });
  await fixture.run("printf ONLY-MADE > made");
  fixture.undo.endRequest();
  const later = startRun(fixture, "later");
  writeText(later, "b", "kept");
  removeUndo(fixture.home, "run");
  expect(readStoredData(fixture)).not.toContain("ONLY-");
  later.endRequest();
  expect((await fixture.undoRun()).restored).toMatchObject([{ path: "b" }]);
});

test("what a conversation writes after its run was removed can be undone", async () => {
  const fixture = await openCommandFixture({ a: "old" });
  writeText(fixture.undo, "b", "");
  removeUndo(fixture.home, "run");
  writeText(fixture.undo, "a", "new");
  expect((await fixture.undoRun()).restored).toMatchObject([{ path: "a" }]);
});

test("the command undoes the latest run first, and says what it did", async () => {
  const fixture = await openCommandFixture({ a: "old" });
  for (const runId of ["first", "second"]) {
    using undo = startRun(fixture, runId);
    writeText(undo, "a", runId);
  }
  const runUndo = createUndoCli(fixture);
  const expectUndo = async (run, flags, pattern, exitCode, content) =>
    expect([await runUndo(run, flags), fixture.readFile("a")]).toEqual([
      { exitCode, output: expect.stringMatching(pattern) },
      content,
    ]);

  await expectUndo(undefined, { dryRun: true }, /^Would undo run second/, 0, "second");
  await expectUndo("fir", {}, /left +a: it changed after.*\n.*first --all$/, 1, "second");
  await expectUndo(undefined, {}, /restored +a\n.*callwright undo second-undo$/, 0, "first");
  await expectUndo(undefined, {}, /^Undid run first/, 0, "old");
  await expect(runUndo()).rejects.toThrow(/nothing to undo/);
  await expect(runUndo("../third")).rejects.toThrow(/No run/);
});
