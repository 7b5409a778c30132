import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { removeAgent, saveAgent } from "../../src/config/agent-folder.ts";
import { loadAgent } from "../../src/config/agents.ts";
import { reviewSettings, trust } from "../../src/config/trust.ts";
import { openSession } from "../../src/session/session.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { openApp } from "../app/harness.ts";
import { newUser, scriptedServer } from "../support/cli.ts";
import { scratchFolders, scratchStore } from "../support/scratch-store.ts";
import { calling } from "../support/tools.ts";

const WRITE_CALL = calling("write_file", { path: "a.txt", content: "a" });
const listOutcomes = (events) => events.filter(({ type }) => type === "call.settled").map(({ outcome }) => outcome);
const NOT_AUTHORIZED = { ok: false, error: { code: "NOT_AUTHORIZED" } };

/** An open session of the agent `name`, as in a terminal conversation. */
async function openConversation({ settings = {}, files, name = "a", prepare, ...options } = {}) {
  const { home, workspace, write } = scratchFolders(files);
  const { store } = scratchStore(home);
  const saveSettings = (settings) => saveAgent(home, name, JSON.stringify(settings), { replace: true });
  await (prepare ? prepare({ home, workspace }) : saveSettings(settings));
  const replies = [];
  const model = scriptedModel(() => replies.shift() ?? "Done.");
  const { profile } = await loadAgent(name, { home, workspace });
  const session = await openSession({
    home,
    store,
    profile,
    model: async () => model,
    aids: [],
    yes: true,
    ...options,
  });
  onTestFinished(() => session[Symbol.asyncDispose]());

  /** Sends a request that makes one call, and returns that call's outcome. */
  async function call(toolName, args = {}) {
    replies.push(calling(toolName, args));
    await session.send("Go on.");
    return listOutcomes(store.runs.events(session.id)).at(-1);
  }
  return { home, workspace, store, session, write, saveSettings, call };
}

describe("an open conversation", () => {
  test.each([
    ["read paths", { permissions: { read: ["**", "!*.csv"] } }, "read_file", { path: "d/b.csv" }],
    ["write paths", { permissions: { write: ["src"] } }, "write_file", { path: "a.txt", content: "a" }],
    ["programs", { permissions: { programs: ["ls"] } }, "run_command", { command: "echo a" }],
    ["tools", { tools: ["read_file"] }, "list_files", {}],
  ])("follows narrowed %s", async (_, settings, toolName, args) => {
    const { call, saveSettings } = await openConversation({ files: { "workspace/d/b.csv": "1" } });
    expect(await call(toolName, args)).toMatchObject({ ok: true });
    await saveSettings(settings);
    expect(await call(toolName, args)).toMatchObject(NOT_AUTHORIZED);
    expect(await call("read_file", { path: "missing" })).toMatchObject({ error: { code: "NOT_FOUND" } });
  });

  test("stops its jobs and confines later commands anew", async () => {
    const { call, saveSettings, session, store } = await openConversation({
      settings: { permissions: { network: ["example.test"] } },
      files: { "workspace/private/a": "classified" },
      allowNet: ["flag.test"],
    });
    await call("run_command", { command: "sleep 600 &" });
    expect(session.listRunningJobs()).toHaveLength(1);
    await saveSettings({ permissions: { read: ["**", "!private"] } });
    const outcome = await call("run_command", { command: "sh -c 'cat priv*/a; touch new.txt'" });
    expect(JSON.stringify(outcome)).not.toContain("classified");
    expect([session.listRunningJobs(), session.sandbox.permissions.network]).toEqual([[], ["flag.test"]]);
    const { summary } = store.runs.events(session.id).findLast(({ type }) => type === "run.stopped");
    expect(summary.files.created.paths).toEqual(["new.txt"]);
    expect(summary.commands).toContainEqual(expect.objectContaining({ command: "sleep 600 &", status: "stopped" }));
  });

  test("rejects the call whose approval was pending, and saves no approval", async () => {
    const approve = async () => {
      await removeAgent(home, "a");
      await saveAgent(home, "a", "{}");
      return { verdict: "always" };
    };
    const { call, home, workspace, store } = await openConversation({ yes: false, approve });
    expect(await call("write_file", { path: "a.txt", content: "a" })).toMatchObject(NOT_AUTHORIZED);
    expect([existsSync(join(workspace, "a.txt")), store.approvals.list()]).toEqual([false, []]);
  });

  test("disconnects a removed MCP server, and keeps the other's process", async () => {
    const env = { TOOLS: JSON.stringify([{ name: "pid", inputSchema: { type: "object" } }]) };
    const server = { command: process.execPath, args: [join(import.meta.dirname, "../mcp/mock-server.ts")], env };
    const { call, saveSettings } = await openConversation({ settings: { mcpServers: { one: server, two: server } } });
    const [first, second] = [await call("one__pid"), await call("two__pid")];
    await saveSettings({ mcpServers: { two: server } });
    expect(await call("one__pid")).toMatchObject(NOT_AUTHORIZED);
    expect(await call("two__pid")).toEqual(second);
    await vi.waitFor(() => expect(() => process.kill(Number(/\d+/.exec(first.content)), 0)).toThrow(), 30_000);
  });

  test("withdraws a declared tool whose parameters have changed", async () => {
    const createSettings = (parameters) => ({
      commandTools: [{ name: "t", description: "d", argv: ["ls"], parameters }],
    });
    const { call, saveSettings } = await openConversation({ settings: createSettings({ type: "object" }) });
    await saveSettings(createSettings({ type: "object", required: ["a"], properties: { a: { enum: ["b"] } } }));
    expect(await call("t")).toMatchObject(NOT_AUTHORIZED);
  });

  test("makes no call while its profile is invalid", async () => {
    const { call, write } = await openConversation();
    write("home/agents/a.yaml", "permissions: [");
    expect(await call("list_files")).toMatchObject({ ...NOT_AUTHORIZED, detail: expect.stringContaining("a.yaml") });
    write("home/agents/a.yaml", "{}");
    expect(await call("list_files")).toMatchObject({ ok: true });
  });

  test("does not fall back to the built-in agent when its own default profile is deleted or untrusted", async () => {
    const deleted = await openConversation({ name: "default" });
    rmSync(join(deleted.home, "agents/default.yaml"));
    expect(await deleted.call("list_files")).toMatchObject(NOT_AUTHORIZED);

    const path = "workspace/.callwright/agents/default.yaml";
    const prepare = async (directories) => trust(directories, (await reviewSettings(directories.workspace)).settings);
    const untrusted = await openConversation({ name: "default", files: { [path]: "{}" }, prepare });
    untrusted.write(path, "permissions: {read: []}");
    expect(await untrusted.call("list_files")).toMatchObject(NOT_AUTHORIZED);
  });
});

test("the command line follows a profile that changes while its run works or waits", async () => {
  const { callwright, home, workspace } = newUser();
  const saveWriteGlobs = (write) => saveAgent(home, "a", JSON.stringify({ permissions: { write } }), { replace: true });
  const narrowThenWrite = () => saveWriteGlobs(["src"]).then(() => WRITE_CALL);
  const { flags, requests } = await scriptedServer([WRITE_CALL, "I cannot.", narrowThenWrite, "I cannot."]);
  await saveWriteGlobs(["**"]);
  const [, id] = (await callwright("run", "--agent", "a", ...flags, "Go")).stderr.match(/runs resume (\w+)/);
  await saveWriteGlobs(["src"]);
  await callwright("runs", "resume", id, "--yes");
  await saveWriteGlobs(["**"]);
  await callwright("run", "--agent", "a", "--yes", ...flags, "Go");
  for (const index of [1, 3]) expect(requests[index].messages.at(-1).content).toContain("NOT_AUTHORIZED");
  expect(existsSync(join(workspace, "a.txt"))).toBe(false);
});

describe("a run that waits in the app", () => {
  test.each([false, true])("is rejected after its permissions are narrowed (restarted: %s)", async (isRestarted) => {
    await using app = await openApp({ models: { one: [WRITE_CALL, "I cannot.", "I cannot."] } });
    const id = await app.begin();
    await app.until(id);
    if (isRestarted) await app.restart();
    await app.call("agents.update", { name: "default", changes: { permissions: { write: ["src"] } } });
    expect(listOutcomes((await app.decide(id)).events).at(-1)).toMatchObject(NOT_AUTHORIZED);
    expect(existsSync(join(app.workspace, "a.txt"))).toBe(false);
  });

  test("cannot be resumed under a new agent of the same name", async () => {
    await using app = await openApp({ models: { one: [WRITE_CALL] } });
    await app.call("agents.create", { name: "a", changes: {} });
    const id = await app.begin("Do it.", { agent: "a" });
    await app.until(id);
    await app.restart();
    await app.call("agents.delete", { name: "a" });
    await app.call("agents.create", { name: "a", changes: {} });
    await expect(app.decide(id)).rejects.toThrow('The agent "a" of this run was deleted');
  });
});

describe("an agent whose file was deleted by hand", () => {
  test.each([
    ["created with a command", ({ home }) => saveAgent(home, "a", "{}")],
    ["written by hand after a run noticed", ({ call }) => call("list_files")],
  ])("leaves no approval or pin to one that is %s", async (_, continueAfterDeletion) => {
    const conversation = await openConversation();
    const { home, store, workspace } = conversation;
    for (const name of ["a", "library-agent"]) store.grants(name, workspace).add("run_command", "ls");
    store.pins("a", workspace).set("server", "{}");
    rmSync(join(home, "agents/a.yaml"));
    await continueAfterDeletion(conversation);
    expect(store.approvals.list()).toMatchObject([{ agent: "library-agent" }]);
    expect(store.pins("a", workspace).get("server")).toBeUndefined();
  });
});
