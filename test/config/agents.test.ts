// biome-ignore-all lint/suspicious/noTemplateCurlyInString: MCP settings name variables in this form.
import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { removeAgent, saveAgent } from "../../src/config/agent-folder.ts";
import { loadAgent } from "../../src/config/agents.ts";
import { homeFolder } from "../../src/config/home.ts";
import { DEFAULT_AGENT } from "../../src/protocol/agent-profile.ts";
import { scratchFolders, scratchStore } from "../support/scratch-store.ts";

afterEach(() => vi.unstubAllEnvs());

const YAML = "instructions: |\n  Review.\n  Be brief.\npermissions:\n  write: []\n";
const SETTINGS = { instructions: "Review.\nBe brief.", permissions: { write: [] } };

test.each([
  ["reviewer.yaml", YAML],
  ["Reviewer.YML", `\ufeff\r\n# Mine\r\n${YAML.replaceAll("\n", "\r\n")}\r\n`],
  ["reviewer.yaml", `---\nname: Reviewer\n${YAML}`],
  ["reviewer.json", `// Mine\n{ /* "model": "a", */\n// "think": true,\n${JSON.stringify(SETTINGS).slice(1)}`],
  ["reviewer.json", `\ufeff${JSON.stringify(SETTINGS, null, "\t").replaceAll("\n", "\r\n")}`],
])("%s, however it was saved, gives one profile with the default's other permissions (%#)", async (file, text) => {
  const folders = scratchFolders({ [`home/agents/${file}`]: text });
  const permissions = { ...DEFAULT_AGENT.permissions, write: [] };
  const profile = { ...SETTINGS, name: "reviewer", workspace: folders.workspace, permissions };
  expect(await loadAgent("REVIEWER", folders)).toEqual({ profile, ignored: [] });
});

test.each([
  ["model: a\npermisions:\n  write: []", ':2: permisions is not a known key. Did you mean "permissions"?'],
  ["permissions:\n  read: [src]\n  Write: []", ':3: permissions.Write is not a known key. Did you mean "write"?'],
  ["permissions:\n  write:\n", ":2: permissions.write is empty. It must be a list."],
  ["permissions:\n  read: src", ":2: permissions.read must be a list."],
  ["permissions:\n  read:\n    - src\n    - !secrets/**", /:4: .*put it in quotes/],
  ["permissions:\n  read:\n    - src\n    - ! secrets", ":4: A value that begins with ! must be in quotes."],
  ['permissions:\n  read: ["**", “!secrets”]', ":2: permissions.read[1] has curly quotes."],
  ["permissions:\n  read: ['!données\\été']", "must separate folders with /"],
  ["permissions:\n  read:\n    - *.md", ":3: Put quotes around *.md"],
  ["permissions:\n  write:\n    - a\n    - ../b", ":4: permissions.write[1] must be relative to the workspace"],
  ["permissions: {write: []}\npermissions: {}", ":2: Map keys must be unique"],
  ["\nlimits:\n  steps: 0", ":3: limits.steps must be more than 0."],
  ["runtime: olama", 'not "olama". Did you mean "ollama"?'],
  ["name: other", ':1: name must be "a"'],
  ["\n", ":1: The file is empty."],
  ["// Mine\n{}\nmodel: a", ":1: This line is neither"],
  ["```yaml\nmodel: a\n```", ":1: Remove the lines that begin with ```."],
  ["think: true\nmodel:\u00a0a\nurl: b", ":2: This line has a no-break space."],
  ["- model", ":1: The file must be a set of keys and values."],
  ["commandTools:\n  - name: t\n    argv: [ls]", ":2: commandTools[0].description is missing."],
  [
    "commandTools:\n- name: t\n  description: d\n  argv: [go, {target}]",
    ":4: commandTools[0].argv[1] must be text. Put",
  ],
  ["commandTools:\n- {name: t, description: d, argv: [a], parameters: {type: text}}", "is not a valid JSON Schema"],
  ["mcpServers:\n  files:\n    args: [a]", ":2: mcpServers.files needs either a command or a url."],
  [Buffer.from("\ufeffmodel: a", "utf16le"), "Save it as UTF-8."],
  [`# ${"x".repeat(2 ** 20)}`, "larger than 1 MiB"],
])("a fault in a profile is named (%#)", async (text, message) => {
  const folders = scratchFolders({ "home/agents/a.yaml": text });
  await expect(loadAgent("a", folders)).rejects.toThrow(message);
  await expect(loadAgent("a", folders)).rejects.toThrow(join(folders.home, "agents", "a.yaml"));
});

test("stray spaces do not disarm an exclusion", async () => {
  const folders = scratchFolders({ "home/agents/a.yaml": 'permissions: {read: [" src ", "! a", "!b "]}' });
  expect((await loadAgent("a", folders)).profile.permissions.read).toEqual(["src", "!a", "!b"]);
});

test("a leading slash anchors a denial, and an absolute path is rejected", async () => {
  const folders = scratchFolders();
  const loadWithDenial = async (denial) => {
    await saveAgent(folders.home, "a", JSON.stringify({ permissions: { read: ["**", denial] } }), { replace: true });
    return await loadAgent("a", folders);
  };
  expect((await loadWithDenial("!/tmp/")).profile.permissions.read).toEqual(["**", "!/tmp/"]);
  for (const denial of ["!/home/ann/private", `!${folders.workspace}/private`])
    await expect(loadWithDenial(denial)).rejects.toThrow("must be relative to the workspace");
});

test("a server or an argument that is commented out is not used", async () => {
  const folders = scratchFolders({
    "home/mcp.json": `{"mcpServers": {
      // "old": {"command": "old"},
      "new": {"command": "new", "args": [
        // "--write",
        "http://a/*", "\\"//"]}}}`,
  });
  expect((await loadAgent(undefined, folders)).profile.mcpServers).toEqual({
    new: { command: "new", args: ["http://a/*", '"//'], cwd: expect.any(String) },
  });
});

test("an unknown or doubly defined agent is an error", async () => {
  const folders = scratchFolders({ "home/agents/a.yaml": "", "home/agents/a.json": "{}" });
  await expect(loadAgent("../a", folders)).rejects.toThrow('There is no agent "../a". The agents are: a, default.');
  await expect(loadAgent("a", folders)).rejects.toThrow(/Both .*a\.json and .*a\.yaml/);
});

test("a profile's workspace holds unless another is given", async () => {
  const { home, workspace } = scratchFolders({ "home/agents/a.yaml": "workspace: ~/callwright-notes" });
  expect((await loadAgent("a", { home })).profile.workspace).toBe(`${homedir()}/callwright-notes`);
  expect((await loadAgent("a", { home, workspace })).profile.workspace).toBe(workspace);
  expect((await loadAgent("a", { home, workspace: "~/other" })).profile.workspace).toBe(`${homedir()}/other`);
});

test("MCP servers are merged, switched off and given their variables", async () => {
  vi.stubEnv("WIKI_TOKEN", 'a"b');
  const mcpServers = {
    files: { type: "stdio", command: "serve", args: ["${NO_SUCH_VARIABLE:-.}"], autoApprove: ["all"] },
    wiki: { url: "http://127.0.0.1:1/mcp", headers: { Authorization: "Bearer ${WIKI_TOKEN}" } },
    mail: { command: "${NO_SUCH_VARIABLE}" },
  };
  const folders = scratchFolders({
    "home/mcp.json": JSON.stringify({ theme: "dark", mcpServers }),
    "home/agents/a.yaml": "mcpServers: {mail: {disabled: true}}",
  });
  expect((await loadAgent("a", folders)).profile.mcpServers).toEqual({
    files: { command: "serve", args: ["."], cwd: join(folders.home, "mcp") },
    wiki: { url: "http://127.0.0.1:1/mcp", headers: { Authorization: 'Bearer a"b' } },
  });
  await expect(loadAgent(undefined, folders)).rejects.toThrow('"mail" needs the environment variable NO_SUCH_VARIABLE');
});

test("a server of the user's starts in the workspace only if its cwd says so", async () => {
  const folders = scratchFolders({
    "home/agents/a.yaml": "mcpServers: {away: {command: a}, here: {command: a, cwd: .}}",
  });
  expect((await loadAgent("a", folders)).profile.mcpServers).toMatchObject({
    away: { cwd: join(folders.home, "mcp") },
    here: { cwd: folders.workspace },
  });
});

test("~ is the user's folder in a server's command and cwd, and in CALLWRIGHT_HOME", async () => {
  const folders = scratchFolders({ "home/agents/a.yaml": "mcpServers: {a: {command: ~/bin/a, cwd: ~/notes}}" });
  expect((await loadAgent("a", folders)).profile.mcpServers).toEqual({
    a: { command: `${homedir()}/bin/a`, cwd: join(homedir(), "notes") },
  });
  vi.stubEnv("CALLWRIGHT_HOME", "~/state");
  expect(homeFolder()).toBe(join(homedir(), "state"));
});

test.each(["", "\r\n", "// None yet.\n"])("an mcp.json of %j has no servers", async (text) => {
  expect((await loadAgent(undefined, scratchFolders({ "home/mcp.json": text }))).profile.mcpServers).toEqual({});
});

test("saving refuses a bad name, a bad profile and a name in use; removing revokes approvals", async () => {
  const { home } = scratchFolders();
  const { store } = scratchStore(home);
  await expect(saveAgent(home, "../a", "")).rejects.toThrow("cannot be an agent's name");
  await expect(saveAgent(home, "a", "modle: x")).rejects.toThrow("not a known key");
  await saveAgent(home, "a", "model: x");
  await expect(saveAgent(home, "A", "")).rejects.toThrow("already exists");
  await saveAgent(home, "a", "model: y", { replace: true });
  expect((await loadAgent("a", { home })).profile.model).toBe("y");

  for (const agent of ["a", "default"]) store.grants(agent, "/work").add("run_command", "ls");
  await removeAgent(home, "A");
  expect(store.approvals.list()).toMatchObject([{ agent: "default" }]);
});

test("the built-in agent loads no parser", () => {
  const { home, workspace } = scratchFolders({ "workspace/AGENTS.md": "Hello" });
  const script = `import { registerHooks } from "node:module";
    registerHooks({ load: (url, context, next) => (console.log(url), next(url, context)) });
    const { loadAgent } = await import(${JSON.stringify(new URL("../../src/config/agents.ts", import.meta.url))});
    console.log((await loadAgent(undefined, ${JSON.stringify({ home, workspace })})).profile.name);`;
  const { stdout } = spawnSync(process.execPath, ["-e", script], { encoding: "utf8" });
  expect(stdout).toMatch(/trust\.ts\n.*default\n$/s);
  expect(stdout).not.toContain("node_modules");
});
