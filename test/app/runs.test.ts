import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { undoRun } from "../../src/sandbox/undo/runs.ts";
import { newUser, scriptedServer } from "../support/cli.ts";
import { calling } from "../support/tools.ts";
import { gate, openApp, streamingModel } from "./harness.ts";

const writing = (path, content = "hello\n") => calling("write_file", { path, content });
const stopOf = ({ events }) => events.findLast(({ type }) => type === "run.stopped");

test("a write waits for approval, also across a restart, and is made once it is given", async () => {
  await using app = await openApp({ models: { one: [writing("a.txt"), "Done."] } });
  const id = await app.begin();
  expect((await app.until(id)).present.status).toBe("waiting");
  await app.restart();
  expect(await app.call("runs.list", { search: "", limit: 9 })).toMatchObject([{ id, status: "waiting" }]);
  expect(existsSync(join(app.workspace, "a.txt"))).toBe(false);

  const stale = { id, approval: { digest: "another", decision: { verdict: "once" } } };
  await expect(app.call("runs.resume", stale)).rejects.toThrow(/not waiting for that approval/);
  expect(stopOf(await app.decide(id))).toMatchObject({ why: "answered", answer: "Done." });
  expect(readFileSync(join(app.workspace, "a.txt"), "utf8")).toBe("hello\n");
});

test("a page that connects in mid-reply gets the text so far, and only the events that it lacks", async () => {
  const pause = gate();
  await using app = await openApp({ models: { one: streamingModel([["Half a ", pause, "reply."]]) } });
  const id = await app.begin();
  const early = await app.until(id, ({ present }) => present.streaming?.text.startsWith("Half a"));
  await expect(app.call("runs.send", { id, prompt: "More." })).rejects.toMatchObject({ code: "BUSY" });
  await expect(app.begin()).rejects.toThrow(/is at work in this folder/);
  pause.open();
  const late = await app.until(id, undefined, early.events.at(-1).seq);
  const all = await app.until(id);
  expect([...early.events, ...late.events]).toEqual(all.events);
  expect(stopOf(all).answer).toBe("Half a reply.");
});

test("requests and prompts are left out of the stream, and fetched one at a time", async () => {
  await using app = await openApp({ models: { one: streamingModel([["Hello."]]) } });
  const id = await app.begin("A marker.");
  const { seq, attempt } = (await app.until(id)).events.find(({ type }) => type === "turn.attempted");
  expect(JSON.stringify(attempt)).not.toContain("A marker.");
  expect((await app.call("runs.sent", { id, seq })).prompt).toContain("A marker.");
});

test("a run can be stopped and carried on", async () => {
  await using app = await openApp({ models: { one: streamingModel([["A slow reply", gate()], ["Quick."]]) } });
  const id = await app.begin();
  await app.until(id, ({ present }) => present.streaming?.text);
  await app.call("runs.stop", { id });
  expect(stopOf(await app.until(id)).why).toBe("cancelled");
  await app.call("runs.resume", { id });
  expect(stopOf(await app.until(id)).answer).toBe("Quick.");
});

test("a question of the model's is answered from the page", async () => {
  const script = [calling("ask_user", { question: "Which?" }), ({ messages }) => messages.at(-1).content];
  await using app = await openApp({ models: { one: script } });
  const id = await app.begin();
  expect((await app.until(id)).present).toMatchObject({ status: "waiting", working: true });
  await app.call("runs.resume", { id, answer: "Blue." });
  expect(stopOf(await app.until(id, ({ present }) => !present.working)).answer).toContain("Blue.");
});

test("undo leaves what the user changed since, and can be redone", async () => {
  await using app = await openApp({ models: { one: [writing("a.txt"), writing("b.txt"), "Done."] } });
  const [a, b] = ["a.txt", "b.txt"].map((name) => join(app.workspace, name));
  const id = await app.begin();
  await app.decide(id);
  await app.decide(id);
  expect((await app.call("runs.files", { id })).changed).toMatchObject([{ path: "a.txt" }, { kind: "added" }]);

  writeFileSync(b, "mine");
  expect(await app.call("runs.undo", { id })).toMatchObject({ left: [{ path: "b.txt", forceable: true }] });
  expect([existsSync(a), readFileSync(b, "utf8")]).toEqual([false, "mine"]);
  await app.call("runs.undo", { id, all: true });
  expect([existsSync(b), (await app.call("runs.files", { id })).undone]).toEqual([false, true]);
  await app.call("runs.undo", { id, redo: true });
  expect([existsSync(a), readFileSync(b, "utf8")]).toEqual([true, "mine"]);
});

test("one request is undone, and the model is told at the next message", async () => {
  const script = [writing("a.txt"), "One.", writing("b.txt"), "Two.", ({ messages }) => messages.at(-1).content];
  await using app = await openApp({ models: { one: script } });
  const id = await app.begin();
  await app.decide(id);
  await app.call("runs.send", { id, prompt: "More." });
  await app.decide(id);
  await app.call("runs.undo", { id, request: 2 });
  expect(["a.txt", "b.txt"].map((name) => existsSync(join(app.workspace, name)))).toEqual([true, false]);
  expect(await app.call("runs.list", { search: "", limit: 9 })).toMatchObject([{ status: "stopped", why: "answered" }]);
  await expect(app.call("runs.undo", { id, reverses: "other-undo" })).rejects.toMatchObject({ code: "USAGE" });

  await app.call("runs.send", { id, prompt: "And now?" });
  expect(stopOf(await app.until(id)).answer).toMatch(/Deleted: b\.txt.*And now\?$/s);
});

test("a command that outlives the answer runs on until it is stopped, and the log says so", async () => {
  await using app = await openApp({ models: { one: [calling("run_command", { command: "sleep 400 &" }), "Done."] } });
  const id = await app.begin();
  const answered = await app.decide(id);
  expect(stopOf(answered).summary.commands).toMatchObject([{ status: "running" }]);
  await app.call("runs.stopServer", { id, server: answered.present.backgroundJobs[0].handle });
  const { events, present } = await app.until(id, ({ events }) => events.at(-1).type === "command.updated");
  expect(events.at(-1).command.status).toBe("stopped");
  expect(present).toMatchObject({ status: "stopped", backgroundJobs: [] });
});

test("a finished run lets go of its folder, and a waiting one gives way to another", async () => {
  const script = [writing("a.txt"), writing("b.txt"), writing("c.txt"), "Second.", "First."];
  await using app = await openApp({ models: { one: script } });
  const first = await app.begin();
  await app.decide(first);
  const second = await app.begin();
  expect(stopOf(await app.decide(second)).answer).toBe("Second.");
  expect(stopOf(await app.decide(first)).answer).toBe("First.");
  const { restored } = await undoRun({ home: app.home, workspace: app.workspace, runId: first });
  expect(restored.map(({ path }) => path).sort()).toEqual(["a.txt", "b.txt"]);
  expect(existsSync(join(app.workspace, "c.txt"))).toBe(true);
});

test("one model is loaded at a time, and a waiting run does not hold it", async () => {
  await using app = await openApp({ models: { one: [writing("a.txt"), "One.", "Again."], two: ["Two."] } });
  const first = await app.begin();
  await app.until(first);
  await app.until(await app.begin("Hi.", { model: { model: app.fileOf("two") }, workspace: join(app.projects, "b") }));
  await app.decide(first);
  await app.until(await app.begin());
  expect(app.loads).toEqual(["load one", "unload one", "load two", "unload two", "load one"]);
});

test("a job that cannot start says why, and leaves no run", async () => {
  await using app = await openApp({ models: { one: [] } });
  await expect(app.begin("Hi.", { workspace: app.home })).rejects.toMatchObject({ code: "WORKSPACE_REFUSED" });
  await expect(app.begin("Hi.", { model: { model: app.fileOf("gone") } })).rejects.toThrow(/no model file/);
  expect(await app.call("runs.list", { search: "", limit: 9 })).toEqual([]);
});

test("a run in the terminal is followed as it goes", async () => {
  const user = newUser();
  const [asked, reply] = [Promise.withResolvers(), Promise.withResolvers()];
  const server = await scriptedServer([() => asked.resolve() ?? reply.promise]);
  await using app = await openApp({ home: user.home });
  const terminal = user.callwright("run", ...server.flags, "From the terminal.");
  await asked.promise;

  const [{ id, status }] = await app.call("runs.list", { search: "terminal", limit: 9 });
  expect(status).toBe("live");
  const followed = app.until(id);
  await expect(app.call("runs.send", { id, prompt: "Me too." })).rejects.toMatchObject({ code: "BUSY" });
  reply.resolve("Hello from there.");
  expect(stopOf(await followed).answer).toBe("Hello from there.");
  expect((await terminal).code).toBe(0);
});
