// The file tools and undo on a small and a large workspace, each beside the nearest standard program.
import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { DEFAULT_AGENT } from "../src/protocol/agent-profile.ts";
import type { CallContext } from "../src/protocol/tool.ts";
import { openWorkspace } from "../src/sandbox/files/workspace.ts";
import { undoRun } from "../src/sandbox/undo/runs.ts";
import { openUndo } from "../src/sandbox/undo/undo.ts";
import { fileTools } from "../src/tools/file-tools.ts";
import { fillWorkspace } from "./fixtures.ts";
import { medianMs, printTable } from "./measure.ts";

const SIZES = [100, 50_000];
const ONCE = { rounds: 1, warmUp: 0 };
const FEW = { rounds: 3 };

async function measure(count: number): Promise<Map<string, number>> {
  using base = mkdtempDisposableSync(join(tmpdir(), "callwright-bench-"));
  const [root, home] = [join(base.path, "work"), join(base.path, "home")];
  fillWorkspace(root, count);
  using workspace = await openWorkspace({ root, home, permissions: DEFAULT_AGENT.permissions });
  const context = { signal: new AbortController().signal } as CallContext;
  const program = (name: string, ...args: string[]) => execFileSync(name, args, { cwd: root, maxBuffer: 2 ** 28 });
  const times = new Map<string, number>();

  {
    using undo = openUndo({ workspace, home, runId: "first" });
    const tools = new Map(fileTools(workspace, undo).map((tool) => [tool.name, tool]));
    const call = (name: string, args: object) => () => tools.get(name)?.execute(args, context);
    times.set("The first call, which indexes the names", await medianMs(call("list_files", {}), ONCE));
    times.set("`list_files`", await medianMs(call("list_files", {})));
    times.set("`list_files`, by glob", await medianMs(call("list_files", { path: "file7.*" }), FEW));
    times.set("`search`, one match", await medianMs(call("search", { pattern: "name77(" }), FEW));
    times.set("`search`, every line matches", await medianMs(call("search", { pattern: "line" }), FEW));
    times.set("bare ripgrep, one match", await medianMs(() => program(rgPath, "-iF", "name77(", "."), FEW));
    times.set("A write, recorded", await medianMs(() => undo.write("a.txt", Buffer.from(crypto.randomUUID()), "call")));
  }
  times.set("Undo of that run", await medianMs(() => undoRun({ home, workspace: root }), ONCE));
  return times;
}

const columns: Map<string, number>[] = [];
for (const size of SIZES) columns.push(await measure(size));
printTable(
  ["Milliseconds", ...SIZES.map((size) => `${size.toLocaleString("en")} files`)],
  [...(columns[0]?.keys() ?? [])].map((name) => [name, ...columns.map((column) => column.get(name) ?? Number.NaN)]),
);
