// What a command costs in an empty and a large workspace, beyond the time that it takes outside the sandbox.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { DEFAULT_AGENT } from "../src/protocol/agent-profile.ts";
import { openSandbox, type SandboxOptions } from "../src/sandbox/commands/sandbox.ts";
import { openWorkspace } from "../src/sandbox/files/workspace.ts";
import { openUndo } from "../src/sandbox/undo/undo.ts";
import { parseLine } from "../src/shell/parse-line.ts";
import { fillWorkspace } from "./fixtures.ts";
import { median, medianMs, printTable } from "./measure.ts";

const ONCE = { rounds: 1, warmUp: 0 };
const WRITE = "echo line >> log.txt";
const CREATE_FILES = `sh -c 'mkdir made; for n in $(seq 1000); do echo $n > made/$n; done'`;
/** The least time that a model takes for its first call. */
const MODEL_DELAY_MS = 1000;

type Setup = Pick<SandboxOptions, "backend" | "staging">;

using base = mkdtempDisposableSync(join(tmpdir(), "callwright-bench-"));
const [empty, large] = [join(base.path, "empty"), join(base.path, "large")];
mkdirSync(empty);
fillWorkspace(large, 50_000);

/** Opens a conversation with a new home directory, and passes `use` a function that runs a command line in it. */
async function withSandbox<T>(
  root: string,
  setup: Setup,
  use: (run: (line: string) => Promise<unknown>) => Promise<T>,
) {
  using directory = mkdtempDisposableSync(join(base.path, "home-"));
  const options = { home: directory.path, permissions: DEFAULT_AGENT.permissions };
  using workspace = await openWorkspace({ root, ...options });
  using undo = openUndo({ workspace, runId: "run", ...options });
  await using sandbox = await openSandbox({ workspace, undo, ...options, ...setup });
  const following = { signal: new AbortController().signal, patienceMs: 600_000, output() {} };
  return await use((line) => sandbox.run(line, parseLine(line), following).then(() => sandbox.takeNews()));
}

async function measureFirstCommand(root: string, setup: Setup, delayMs: number, rounds: number): Promise<number> {
  const times: number[] = [];
  while (times.length < rounds) {
    times.push(
      await withSandbox(root, setup, (run) => setTimeout(delayMs).then(() => medianMs(() => run(WRITE), ONCE))),
    );
  }
  return median(times);
}

const unconfinedMs = await medianMs(() => once(spawn("echo", { stdio: "ignore" }), "exit"), { rounds: 41 });
const rows = [];
for (const setup of [
  { backend: "bubblewrap" },
  { backend: "landlock" },
  { backend: "bubblewrap", staging: "copy" },
] as Setup[]) {
  for (const root of [empty, large]) {
    const rounds = setup.staging ? 1 : 9;
    const afterDelay = await measureFirstCommand(root, setup, MODEL_DELAY_MS, rounds);
    const atOnce = await measureFirstCommand(root, setup, 0, rounds);
    const [later, manyFiles] = await withSandbox(root, setup, async (run) => {
      const times = [
        await medianMs(() => run(WRITE), { rounds: 4 * rounds + 1 }),
        await medianMs(() => run(CREATE_FILES), ONCE),
      ];
      await run("rm -r made");
      return times;
    });
    const name = `${setup.backend}, ${setup.staging ?? "overlay"}`;
    rows.push([name, root === empty ? 0 : 50_000, afterDelay, atOnce, (later ?? 0) - unconfinedMs, manyFiles ?? 0]);
  }
}
printTable(
  ["Back end", "Files", "First command", "First command, at once", "Overhead of a later one", "Creating 1,000 files"],
  rows,
);
