import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createHost } from "../../src/host/host.ts";
import { DEFAULT_AGENT } from "../../src/protocol/agent-profile.ts";
import { openWorkspace } from "../../src/sandbox/files/workspace.ts";
import { undoRun } from "../../src/sandbox/undo/runs.ts";
import { openUndo } from "../../src/sandbox/undo/undo.ts";
import { fileTools } from "../../src/tools/file-tools.ts";
import { once, openRun } from "../host/harness.ts";
import { readTree } from "../support/read-tree.ts";

/** A workspace on disk, with the real file tools behind the real host, and a policy like `--yes`. */
export async function openScene(files = {}, { permissions = {}, readOnly = false, host: hostOptions = {} } = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "callwright-files-")));
  const [root, home] = [join(base, "work"), join(base, "home")];
  onTestFinished(() => fs.rmSync(base, { recursive: true, force: true }));
  const at = (path) => join(root, path);
  const put = (path, content) => {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), content);
  };
  for (const [path, content] of Object.entries(files)) put(path, content);

  const options = { root, home, readOnly, permissions: { ...DEFAULT_AGENT.permissions, ...permissions } };
  const workspace = await openWorkspace(options);
  onTestFinished(() => workspace[Symbol.dispose]());
  const startRun = (runId) => {
    const undo = openUndo({ workspace, home, runId });
    onTestFinished(() => undo[Symbol.dispose]());
    return undo;
  };
  const undo = startRun("run");
  const tools = fileTools(workspace, undo);
  const host = createHost({ tools, policy: once, limits: { repeats: 100 }, ...hostOptions });
  const run = openRun();

  return {
    ...{ base, root, home, workspace, undo, tools, host, run, at, put, startRun },
    get: (path) => fs.readFileSync(at(path), "utf8"),
    has: (path) => fs.lstatSync(at(path), { throwIfNoEntry: false }) !== undefined,
    /** The result's text, `CODE: message` for a failure, or "waiting". */
    async call(name, args = {}) {
      await run.propose([name, args]);
      await host.settle(run);
      const outcome = run.outcomes().at(-1);
      if (!outcome) return "waiting";
      return outcome.ok ? outcome.content : `${outcome.error.code}: ${outcome.error.message}`;
    },
    /** Ends the run, then undoes. */
    takeBack(undoOptions = {}) {
      undo[Symbol.dispose]();
      return undoRun({ home, workspace: root, ...undoOptions });
    },
    /** Every path with its mode and content. */
    tree: (directory = root) => readTree(directory),
  };
}
