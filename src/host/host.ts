import { CallwrightError } from "../protocol/errors.ts";
import type { RunLog } from "../protocol/journal.ts";
import { defined } from "../protocol/json.ts";
import { DEFAULT_LIMITS } from "../protocol/limits.ts";
import type { ToolSpec } from "../protocol/messages.ts";
import type { CallState, RunState } from "../protocol/run-state.ts";
import type { Tool } from "../protocol/tool.ts";
import { boundPatterns } from "../system/bounded-patterns.ts";
import { isAllowed } from "./checks.ts";
import { specOf } from "./digest.ts";
import { memoryArtifacts, memoryGrants } from "./in-memory.ts";
import { READ_RESULT, readResultTool } from "./long-results.ts";
import type { HostOptions, HostSettings } from "./options.ts";
import { type Settlement, settlePending } from "./settle.ts";

export { askUserTool } from "./ask-user.ts";
export { toolsHash } from "./digest.ts";
export type { HostOptions } from "./options.ts";
export { type Settlement, skipPending } from "./settle.ts";

export interface Host<Context = unknown> {
  /** The tools that the model may see now: the same array for as long as the set is unchanged. */
  offered(state: RunState): readonly ToolSpec[];
  /** Settles `run.state.pending`, as far as it can without a person who is not there. Needs only the log to go on. */
  settle(run: RunLog): Promise<Settlement>;
  /** A host for another caller. It shares the tools' rate and concurrency, but not the default in-memory grants. */
  withContext(context: Context): Host<Context>;
}

export function createHost<Context>(options: HostOptions<Context>): Host<Context> {
  boundPatterns();
  const settings: HostSettings = {
    ...options,
    limits: { ...DEFAULT_LIMITS, ...defined(options.limits ?? {}) },
    grants: options.grants ?? memoryGrants(),
    artifacts: options.artifacts ?? memoryArtifacts,
  };
  const tools = byName([...settings.tools, readResultTool(settings.artifacts)]);
  const specs = Array.from(tools.values(), specOf);
  let offered: ToolSpec[] = [];

  /** Whether a run has a result to page through. Kept, so that a step does not search the whole run. */
  const pageable = new WeakMap<RunState, boolean>();
  const isPageable = (state: RunState) => pageable.getOrInsertComputed(state, () => state.calls.values().some(wasCut));

  return {
    offered(state) {
      const now = specs.filter(({ name }) =>
        name === READ_RESULT ? isPageable(state) : isAllowed(settings, name, state),
      );
      if (now.length !== offered.length || now.some((spec, index) => spec !== offered[index])) offered = now;
      return offered;
    },
    async settle(run) {
      const { pending } = run.state;
      const settlement = await settlePending(settings, tools, run);
      if (pending.some(wasCut)) pageable.set(run.state, true);
      return settlement;
    },
    withContext: (context) => createHost({ ...options, context }),
  };
}

function wasCut({ outcome }: CallState): boolean {
  return outcome?.ok === true && outcome.artifact !== undefined;
}

function byName(tools: Tool[]): Map<string, Tool> {
  const named = new Map<string, Tool>();
  for (const tool of tools) {
    if (named.has(tool.name))
      throw new CallwrightError("INVALID_SETTINGS", `The tool name ${tool.name} is taken. Give each tool its own.`);
    named.set(tool.name, tool);
  }
  return named;
}
