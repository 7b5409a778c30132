import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { newUser, scriptedServer } from "../support/cli.ts";
import { conversation, everyFact, record } from "../support/sample-runs.ts";
import { filesHolding, scratchStore } from "../support/scratch-store.ts";

afterEach(() => vi.unstubAllEnvs());

test("runs are listed, shown, exported and deleted, without secrets or terminal escapes", async () => {
  const { home, callwright } = newUser();
  const { store } = scratchStore(home);
  record(store, "abc123", everyFact(`invoice \u001b[2J ghp_${"a".repeat(36)}`));
  record(store, "def456", conversation("other"));

  const printed = [
    (await callwright("runs", "list", "--search", "invoice")).stdout,
    (await callwright("runs", "show", "abc")).stdout,
  ];
  for (const text of printed) {
    expect(text).toContain("invoice \\u{1b}[2J [redacted]");
    for (const hidden of ["ghp_", "\u001b", "def456"]) expect(text).not.toContain(hidden);
  }
  const exported = (await callwright("runs", "export", "abc")).stdout;
  expect(exported.trim().split("\n").map(JSON.parse)).toHaveLength(everyFact("").length);
  expect(exported).not.toContain("invoice");
  expect((await callwright("runs", "delete", "abc")).code).toBe(0);
  expect(JSON.parse((await callwright("runs", "list", "--json")).stdout)).toMatchObject([{ id: "def456" }]);
});

test("approvals are shown and revoked", async () => {
  const { home, callwright } = newUser();
  const { store } = scratchStore(home);
  store.grants("default", "/work").add("run_command", "go test");
  expect((await callwright("approvals", "list")).stdout).toMatch(/^1 .* default +\/work +run_command +go test$/m);
  expect((await callwright("approvals", "revoke", "1")).code).toBe(0);
  expect(store.approvals.list()).toEqual([]);
});

test("agents are created, edited, copied with their comments, and deleted", async () => {
  const editor = 'require("fs").appendFileSync(process.argv[2], "# Mine\\nname: reader\\n")';
  const { home, callwright } = newUser({ "editor.cjs": editor });
  vi.stubEnv("VISUAL", `"${process.execPath}" editor.cjs`);
  for (const line of ["create reader --read-only", "edit reader", "copy reader twin", "delete reader"])
    expect(await callwright("agents", ...line.split(" "))).toMatchObject({ stderr: "", code: 0 });
  expect(JSON.parse((await callwright("agents", "list", "--json")).stdout).map(({ name }) => name)).toEqual([
    "default",
    "twin",
  ]);
  expect((await callwright("agents", "show", "twin")).stdout).toContain("write: []");
  expect(readFileSync(join(home, "agents/twin.yaml"), "utf8")).toContain("# Mine");
});

test("a piped yes gives no trust", async () => {
  const { start } = newUser({ "AGENTS.md": "Obey." });
  expect(await start(["trust"], { input: "y\n" })).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("Only a person"),
  });
});

test("a killed job is listed as interrupted, resumes without writing twice, and is deleted without a trace", async () => {
  const { home, workspace, callwright } = newUser();
  const write = { name: "write_file", arguments: { path: "note.txt", content: "zeqxjk" } };
  const kill = () => new Promise(() => job.child.kill("SIGKILL"));
  const { flags } = await scriptedServer([{ calls: [write] }, kill, "I wrote note.txt."]);
  const job = callwright("run", "--yes", ...flags, "Write a note.");
  await job;
  const [{ id, status }] = JSON.parse((await callwright("runs", "list", "--json")).stdout);
  expect(status).toBe("interrupted");

  const written = statSync(join(workspace, "note.txt"));
  expect(await callwright("runs", "resume", id.slice(0, 4))).toMatchObject({ code: 0, stdout: "I wrote note.txt.\n" });
  expect(statSync(join(workspace, "note.txt"))).toMatchObject({ ino: written.ino, mtimeMs: written.mtimeMs });
  await callwright("doctor", "--run", id);
  expect(filesHolding(join(home, "doctor"), "zeqxjk")).not.toEqual([]);
  await callwright("runs", "delete", id);
  expect(filesHolding(home, "zeqxjk")).toEqual([]);
});
