import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND } from "../measure.ts";
import type { Client, Scene } from "./feature.ts";
import { PROMPT, TOOLS } from "./inputs.ts";
import type { Processes } from "./processes.ts";

const WAITING = 3;

/** The built command, in a new process for each operation. */
export function cliClient({ home, url }: Scene, processes: Processes): Client {
  const callwright = (args: string[], options = {}) => processes.run([COMMAND, ...args], options);
  const prints = async (pattern: RegExp, args: string[], options = {}) =>
    assert.match((await callwright(args, options)).stdout, pattern);
  const finishes = async (...args: string[]) =>
    assert.doesNotMatch((await callwright([...args, "--yes", "--url", url])).stderr, /^[✗!]/m);
  const toolsFile = join(home, "tools.json");
  writeFileSync(toolsFile, JSON.stringify(TOOLS));

  return {
    parse: (input) => prints(/"problems":\s*\[\]/, ["parse", "--json", "--tools", toolsFile], { input }),
    run: () => finishes("run", PROMPT),
    async begin() {
      const { stderr } = await callwright(["run", "--url", url, PROMPT], { status: WAITING });
      const [, id = ""] = stderr.match(/runs resume (\w+)/) ?? assert.fail(stderr);
      return () => finishes("runs", "resume", id);
    },
    undo: () => prints(/brought back/, ["undo"]),
    listRuns: (search) => prints(/answered/, ["runs", "list", "--search", search]),
    showRun: (id) => prints(/✓/, ["runs", "show", id]),
    exportRun: (id) => prints(/run.stopped/, ["runs", "export", id]),
    deleteRun: (id) => prints(/Deleted/, ["runs", "delete", id]),
    listAgents: () => prints(/agent0/, ["agents", "list"]),
    doctor: () => prints(/"verdict":\s*null/, ["doctor", "--json", "--url", url]),
    diagnoseRun: (id) => prints(/"tree"/, ["doctor", "--json", "--run", id]),
    evalFile: (path) => prints(/Passed/, ["eval", "--url", url, path]),
    async [Symbol.asyncDispose]() {},
  };
}
