import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { newRunId } from "../agent/run.ts";
import { DEFAULT_AGENT } from "../protocol/agent-profile.ts";
import { messageOf } from "../protocol/errors.ts";
import { openToolbox } from "../session/toolbox.ts";
import { parseLine } from "../shell/parse-line.ts";
import type { Store } from "../store/store.ts";
import { type Finding, passed, warned } from "./findings.ts";

const COMMAND = "echo confined";
const PATIENCE_MS = 30_000;

/** A sandbox proves its walls before its first command. Without one, commands are off and all else works. */
export async function examineSandbox(store: Store, signal: AbortSignal): Promise<Finding> {
  try {
    await using folder = await mkdtempDisposable(join(tmpdir(), "callwright-doctor-"));
    const profile = { ...DEFAULT_AGENT, workspace: join(folder.path, "work") };
    await using toolbox = await openToolbox({ home: join(folder.path, "home"), store, profile, runId: newRunId() });
    const following = { signal, patienceMs: PATIENCE_MS, output() {} };
    const job = await toolbox.sandbox.run(COMMAND, parseLine(COMMAND), following);
    const output = job.takeOutput();
    if (output.trim() === "confined") return passed("sandbox", "It proved its walls and ran a command.");
    return warned("sandbox", `\`${COMMAND}\` printed ${JSON.stringify(output)}.`);
  } catch (error) {
    signal.throwIfAborted();
    return warned("sandbox", messageOf(error));
  }
}
