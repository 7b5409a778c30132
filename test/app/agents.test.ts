import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/sandbox.ts";
import { openApp } from "./harness.ts";

const settingsOf = async (app, name) => (await app.call("agents.list")).find((agent) => agent.name === name)?.settings;

test("an edit keeps the comments and the settings that it does not touch", async () => {
  await using app = await openApp();
  writeFiles(app.home, {
    "agents/notes.yaml": "# Mine.\nthink: false # Too slow.\nmodel: old\n",
    "agents/other.json": '{\n// Too slow.\n"think": false /* , "model": "a" */}',
  });
  for (const name of ["notes", "other"])
    await app.call("agents.update", { name, changes: { model: null, limits: { steps: 3 } } });
  const text = (file) => readFileSync(join(app.home, "agents", file), "utf8");
  expect(text("notes.yaml")).toBe("# Mine.\nthink: false # Too slow.\nlimits:\n  steps: 3\n");
  expect(JSON.parse(text("other.json"))).toEqual({ think: false, limits: { steps: 3 } });
});

test("a bad setting or a name in use is refused, and nothing is written", async () => {
  await using app = await openApp();
  await app.call("agents.create", { name: "a", changes: { instructions: "Be brief." } });
  await app.call("agents.create", { name: "empty", changes: { model: null } });
  await expect(app.call("agents.create", { name: "A", changes: {} })).rejects.toThrow(/already exists/);
  await expect(app.call("agents.copy", { name: "a", to: "../b" })).rejects.toThrow(/cannot be an agent's name/);
  const outside = { permissions: { read: ["../**"] } };
  await expect(app.call("agents.update", { name: "a", changes: outside })).rejects.toThrow(/stay inside/);
  expect(await settingsOf(app, "a")).toEqual({ instructions: "Be brief." });
  expect(await settingsOf(app, "empty")).toEqual({});
});

test("a save that began from an older version is rejected as a conflict", async () => {
  await using app = await openApp();
  const [{ version }] = await app.call("agents.list");
  const save = (write) => app.call("agents.update", { name: "default", version, changes: { permissions: { write } } });
  const results = await Promise.allSettled([save(["src"]), save(["docs"])]);
  const savedIndex = results.findIndex(({ status }) => status === "fulfilled");
  expect(results[1 - savedIndex].reason).toMatchObject({
    status: 409,
    message: expect.stringContaining("has changed"),
  });
  await expect(save(["**"])).rejects.toMatchObject({ status: 409 });
  expect((await settingsOf(app, "default")).permissions.write).toEqual([["src", "docs"][savedIndex]]);
});

test("a new entry with several path patterns is rejected, and one that the profile has is kept", async () => {
  await using app = await openApp();
  writeFiles(app.home, { "agents/a.yaml": 'permissions: {read: ["!Smith, John"]}' });
  const save = (...read) => app.call("agents.update", { name: "a", changes: { permissions: { read } } });
  for (const entry of ["!private.txt, !src", "!a !b", "**, !a", "src; docs"])
    await expect(save(entry)).rejects.toThrow("Put each on its own line");
  const entries = ["!Smith, John", "!Doe[,] Jane", "*.{csv,tsv}", "My Documents"];
  await save(...entries);
  expect((await settingsOf(app, "a")).permissions.read).toEqual(entries);
});

test("a damaged profile is listed with its fault, and is not overwritten", async () => {
  await using app = await openApp();
  writeFiles(app.home, { "agents/bad.yaml": "tools: [" });
  expect(await app.call("agents.list")).toMatchObject([
    { name: "bad", fault: expect.any(String) },
    { name: "default" },
  ]);
  await expect(app.call("agents.update", { name: "bad", changes: { think: true } })).rejects.toThrow(/bad\.yaml:1/);
});

test("an MCP server that has changed is used only once the user agrees to that change", async () => {
  await using app = await openApp({ models: { one: () => "Hello." } });
  const args = [join(import.meta.dirname, "../mcp/mock-server.ts")];
  const offering = (name) => {
    const env = { TOOLS: JSON.stringify([{ name, inputSchema: { type: "object" } }]) };
    const mcpServers = { mock: { command: process.execPath, args, env } };
    return app.call("agents.update", { name: "default", changes: { mcpServers } });
  };
  await offering("first");
  await app.until(await app.begin());
  await offering("second");
  const refusal = await app.begin("Hi.", { agreed: ["Something else?"] }).catch((error) => error);
  expect(refusal).toMatchObject({ askAgain: true, message: expect.stringContaining('tool "second" added') });
  const { events } = await app.until(await app.begin("Hi.", { agreed: [refusal.message] }));
  expect(events[0].tools.map(({ name }) => name)).toContain("mock__second");
});
