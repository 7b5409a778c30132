// Runs one coding agent against a gateway in this process, set up as `callwright serve` says. The test starts this
// file where there is no network but loopback, with a home of its own.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { codexSettings, opencodeSettings } from "../../src/cli/client-settings.ts";
import { gatewayRoutes } from "../../src/gateway/routes.ts";
import { listen } from "../../src/http/listen.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { tagged } from "../support/tools.ts";

const OPENCODE = [".config/opencode", "opencode.json", opencodeSettings];
const CODEX = [".codex", "config.toml", codexSettings];
const CODEX_EXEC = ["codex", "exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"];
const AGENTS = {
  opencode: {
    settings: OPENCODE,
    command: ["opencode", "run"],
    call: ["write", { filePath: join(process.cwd(), "hello.txt"), content: "Hello\n" }],
  },
  Codex: { settings: CODEX, command: CODEX_EXEC, call: ["exec_command", { cmd: "echo Hello > hello.txt" }] },
  // Codex offers its custom tool only to a model that it knows.
  "Codex's custom tool": {
    settings: CODEX,
    command: [...CODEX_EXEC, "--model", "gpt-5.5"],
    call: ["apply_patch", { input: "*** Begin Patch\n*** Add File: hello.txt\n+Hello\n*** End Patch\n" }],
  },
};

const { settings, command, call } = AGENTS[process.argv[2]];

// The first call lacks its arguments, so that the agent sees a turn that was retried.
const model = scriptedModel(({ messages, tools }) => {
  if (!tools.length || messages.some(({ role }) => role === "tool")) return "The file is written.";
  if (messages.at(-1).content.startsWith("Nothing was run")) return tagged(...call);
  return `<think>One file.</think>Writing it.${tagged(call[0], {})}`;
});
const reports = [];
await using server = await listen(gatewayRoutes({ model, hosts: [], log: (report) => reports.push(report) }), {
  port: 0,
});

const [folder, file, write] = settings;
mkdirSync(join(homedir(), folder), { recursive: true });
writeFileSync(join(homedir(), folder, file), write({ url: server.url, model: model.info, needsKey: false }));
const running = promisify(execFile)(command[0], [...command.slice(1), "Write hello.txt"], { timeout: 120_000 });
running.child.stdin.end();
console.log(JSON.stringify({ ...(await running), reports, messages: model.requests.at(-1).messages }));
