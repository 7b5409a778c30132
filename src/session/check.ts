import type { Until } from "../aids/known-end.ts";
import { CallwrightError, messageOf, ToolError } from "../protocol/errors.ts";
import { parseLine } from "../shell/parse-line.ts";
import { resultOf } from "../tools/command-result.ts";
import type { JobTracker } from "../tools/job-tracker.ts";
import type { RefreshableToolbox } from "./toolbox.ts";

const TIMEOUT_MS = 600_000;

/** A command that must succeed. The user wrote it, so it needs no approval; it runs the model's code, so it is confined. */
export function createCommandCheck(command: string, toolbox: RefreshableToolbox, jobTracker: JobTracker): Until {
  const { unavailable } = toolbox.sandbox;
  if (unavailable) throw new CallwrightError("UNSUPPORTED", `A check needs the sandbox. ${unavailable}`);
  const statements = parseCheck(command);
  return async (_, signal) => {
    const isEnough = ({ status }: { status?: number }) => status !== undefined;
    try {
      await toolbox.refresh();
      const { sandbox } = toolbox;
      const job = await sandbox.run(command, statements, { patienceMs: TIMEOUT_MS, isEnough, signal, output() {} });
      await jobTracker.trackJob(job);
      signal.throwIfAborted();
      const result = resultOf(job, sandbox.takeNews(), sandbox.workspace.root);
      return job.state.status === 0 || `\`${command}\` must succeed. ${result}`;
    } catch (error) {
      if (error instanceof ToolError) return `\`${command}\` must succeed. ${error.message}`;
      throw error;
    }
  };
}

function parseCheck(command: string) {
  try {
    return parseLine(command);
  } catch (error) {
    throw new CallwrightError("USAGE", `The check cannot be run. ${messageOf(error)}`);
  }
}
