import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_AGENT } from "../../src/protocol/agent-profile.ts";
import { summarizeFileChanges } from "../../src/protocol/summary.ts";
import { formatFileChanges } from "../../src/protocol/summary-text.ts";
import { undoRun } from "../../src/sandbox/undo/runs.ts";
import { openSession } from "../../src/session/session.ts";
import { openStore } from "../../src/store/store.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { newUser, scriptedServer } from "../support/cli.ts";
import { calling } from "../support/tools.ts";

const writeFile = (path) => calling("write_file", { path, content: "hi\n" });
const runCommand = (command) => calling("run_command", { command });
/** Exits with code 3 at its first request. */
const CRASHING_SERVER = 'require("http").createServer(() => process.exit(3)).listen(0)';

async function openConversation(replies, { files, ...options } = {}) {
  const { workspace, home, callwright } = newUser(files);
  const model = scriptedModel(replies);
  const store = openStore(home);
  const profile = { ...DEFAULT_AGENT, workspace };
  const session = await openSession({ home, store, profile, model: async () => model, yes: true, ...options });
  onTestFinished(async () => {
    using _store = store;
    await session[Symbol.asyncDispose]();
  });
  const getLastMessage = () => model.requests.at(-1).messages.at(-1).content;
  return { workspace, home, callwright, store, session, getLastMessage };
}

test("each request's summary has its own files and each command's exit code", async () => {
  const replies = [
    writeFile("a.txt"),
    runCommand("rm old.txt && echo x >> notes.txt"),
    runCommand("false"),
    "Fertig.",
    "Gern.",
  ];
  const { session } = await openConversation(replies, { files: { "old.txt": "", "notes.txt": "" } });
  expect((await session.send("Los")).summary).toMatchObject({
    request: 1,
    files: { created: { paths: ["a.txt"] }, changed: { paths: ["notes.txt"] }, deleted: { paths: ["old.txt"] } },
    commands: [
      { status: "exited", exitCode: 0 },
      { command: "false", status: "exited", exitCode: 1 },
    ],
    calls: [],
  });
  expect((await session.send("Danke")).summary).toEqual({
    request: 2,
    files: summarizeFileChanges([]),
    commands: [],
    calls: [],
    warnings: [],
  });
});

test("a summary of 30,000 files is bounded, and lists those nearest the root", () => {
  const changes = Array.from({ length: 30_000 }, (_, index) => ({ path: `node_modules/${index}/a.js`, kind: "added" }));
  const files = summarizeFileChanges([...changes, { path: "two\nlines.js", kind: "added" }]);
  expect(JSON.stringify(files).length).toBeLessThan(1000);
  expect(formatFileChanges(files)).toEqual([expect.stringMatching(/^Created: "two\\nlines.js", .* and 29,981 more$/)]);
});

test("the sandbox's warnings are in the summary", async () => {
  const { session } = await openConversation(["Fine."]);
  vi.spyOn(session.sandbox, "takeWarnings").mockReturnValueOnce(["A change was not applied."]);
  expect((await session.send("Go")).summary.warnings).toEqual(["A change was not applied."]);
});

test("a check that passes makes the answer verified, and its exit code is listed", async () => {
  const { session } = await openConversation(["Nichts.", writeFile("a.txt"), "Fertig."], { check: "cat a.txt" });
  expect(await session.send("Los")).toMatchObject({
    claims: "verified",
    summary: { commands: [1, 0].map((exitCode) => ({ command: "cat a.txt", isCheck: true, exitCode })) },
  });
});

test("a server that crashes between requests is logged, and the model is told", async () => {
  const idleEvents = [];
  const { session, store, getLastMessage } = await openConversation(
    [runCommand("node server.cjs"), "It runs.", "Oh."],
    {
      files: { "server.cjs": CRASHING_SERVER },
      onIdleEvent: (event) => idleEvents.push(event),
    },
  );
  expect((await session.send("Serve")).summary.commands).toMatchObject([{ status: "running" }]);
  await fetch(session.sandbox.servers()[0].url).catch(() => {});
  const crashed = { command: "node server.cjs", status: "exited", exitCode: 3, isBackground: true };
  await vi.waitFor(() => expect(idleEvents).toMatchObject([{ command: crashed }]), 30_000);
  expect(store.runs.resolve(session.id)).toMatchObject({ status: "stopped", why: "answered" });

  expect((await session.send("Is it up?")).summary.commands).toMatchObject([crashed]);
  expect(getLastMessage()).toMatch(/failed in the background with exit code 3.*Is it up\?$/s);
});

test("an undo of one request from another process is told to the model once", async () => {
  const replies = [writeFile("a.txt"), "One.", writeFile("b.txt"), "Two.", "Three.", "Four."];
  const { workspace, home, session, getLastMessage } = await openConversation(replies);
  await session.send("First");
  await session.send("Second");
  await undoRun({ home, workspace, runId: session.id, request: 2 });
  expect(["a.txt", "b.txt"].map((name) => existsSync(join(workspace, name)))).toEqual([true, false]);
  await session.send("Third");
  expect(getLastMessage()).toMatch(/undo.*Deleted: b\.txt\.\]\n\nThird$/);
  await session.send("Fourth");
  expect(getLastMessage()).toBe("Fourth");
});

test("`callwright undo` works while the conversation is open, and a resumed request is told", async () => {
  const outage = new Error("Down.");
  const { workspace, callwright, session, getLastMessage } = await openConversation([
    writeFile("a.txt"),
    outage,
    "Fine.",
  ]);
  await session.send("Go");
  expect(await callwright("undo")).toMatchObject({ code: 0 });
  expect(existsSync(join(workspace, "a.txt"))).toBe(false);
  await session.resume();
  expect(getLastMessage()).toMatch(/^Created a\.txt.*undo.*Deleted: a\.txt/s);
});

test("an undo that was redone is not mentioned, and a later one is", async () => {
  const replies = [writeFile("a.txt"), "One.", "Two.", "Three."];
  const { workspace, home, session, getLastMessage } = await openConversation(replies);
  await session.send("First");
  const { undoId } = await undoRun({ home, workspace, runId: session.id });
  await undoRun({ home, workspace, runId: undoId });
  await session.send("Second");
  expect(getLastMessage()).toBe("Second");
  writeFileSync(join(workspace, "a.txt"), "mine");
  await undoRun({ home, workspace, runId: session.id, all: true });
  await session.send("Third");
  expect(getLastMessage()).toContain("Deleted: a.txt");
});

test("the terminal and `runs show` state the summary, and a command that outlives the answer is stopped", async () => {
  const { callwright } = newUser();
  const replies = [
    writeFile("a.txt"),
    runCommand("false"),
    runCommand("sleep 400 &"),
    "Fertig.",
    "Ich habe b.txt erstellt.",
  ];
  const { flags, requests } = await scriptedServer(replies);
  const expectedLines = [
    "= Created: a.txt",
    "! `false` failed with exit code 1",
    "! `sleep 400 &` was still running and has been stopped",
  ].join("\n");
  const first = await callwright("run", "--yes", ...flags, "Los");
  expect(first).toMatchObject({ code: 0, stdout: "Fertig.\n", stderr: expect.stringContaining(expectedLines) });
  expect(first.stderr).toContain("… run_command(sleep 400 &)");

  const second = await callwright("run", "--continue", "--json", "Weiter");
  expect(second.stderr).toContain("= No files were created, changed or deleted");
  expect(requests.at(-1).messages.at(-1).content).toContain("has been stopped");
  const stop = JSON.parse(second.stdout.trimEnd().split("\n").at(-1));
  expect(stop).toMatchObject({
    type: "run.stopped",
    claims: "unchecked",
    summary: { files: { created: { count: 0 } } },
  });
  expect((await callwright("runs", "show", stop.runId)).stdout).toContain(expectedLines);
});
