// A run that prints its command's output, and then waits to be killed.
import { setTimeout } from "node:timers/promises";
import { DEFAULT_AGENT } from "../../src/protocol/agent-profile.ts";
import { openSandbox } from "../../src/sandbox/commands/sandbox.ts";
import { openWorkspace } from "../../src/sandbox/files/workspace.ts";
import { openUndo } from "../../src/sandbox/undo/undo.ts";
import { parseLine } from "../../src/shell/parse-line.ts";

const [root, home, command] = process.argv.slice(2);
const { permissions } = DEFAULT_AGENT;
const workspace = await openWorkspace({ root, home, permissions });
const undo = openUndo({ workspace, home, runId: "killed" });
undo.write("written", Buffer.from("run"), "call");
const sandbox = await openSandbox({ workspace, undo, permissions, home, backend: process.env.TEST_BACKEND });
await sandbox.run(command, parseLine(command), {
  signal: new AbortController().signal,
  patienceMs: 600_000,
  output: console.log,
});
await setTimeout(600_000);
