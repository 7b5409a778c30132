import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newUser, scriptedServer } from "../support/cli.ts";

test("callwright tools prints the hash that a run logs, and the tools that it offers", async () => {
  const { callwright } = newUser();
  const { flags, requests } = await scriptedServer(["Hello."]);
  const report = JSON.parse((await callwright("tools", "--json")).stdout);
  const [started] = (await callwright("run", ...flags, "--json", "Say hello.")).stdout.split("\n");
  expect(report.tools.flatMap(({ weaknesses }) => weaknesses)).toEqual([]);
  expect(report.hash).toBe(JSON.parse(started).toolsHash);
  expect(report.tools.map(({ name }) => name)).toEqual(requests[0].tools.map((tool) => tool.function.name));
});

test("callwright tools flags an MCP server's weak contracts, and escapes its text", async () => {
  const { callwright, home } = newUser();
  const inputSchema = { type: "object", properties: { path: { type: "string", description: "\u202e" } } };
  const env = { TOOLS: JSON.stringify([{ name: "open", inputSchema }]) };
  const mock = { command: process.execPath, args: [join(import.meta.dirname, "../mcp/mock-server.ts")], env };
  mkdirSync(join(home, "agents"), { recursive: true });
  writeFileSync(join(home, "agents/remote.yaml"), JSON.stringify({ tools: ["read_file"], mcpServers: { mock } }));
  const { code, stdout } = await callwright("tools", "--agent", "remote");
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /mock__open \(external.*\n.*\\u\{202e\}.*\n.*no description\n.*path can be any path\n\n2 tools/,
  );
});
