import { type AgentOptions, createMonitoredAgent, type ResumeOptions, type RunOptions } from "../agent/agent.ts";
import { newRunId, type Run } from "../agent/run.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Model, ModelProfile, ModelSettings } from "../protocol/model.ts";
import { RunState } from "../protocol/run-state.ts";
import type { JobRecord } from "../sandbox/commands/job-record.ts";
import type { Store } from "../store/store.ts";
import { createCommandCheck } from "./check.ts";
import { instructionsFor } from "./instructions.ts";
import { profileKey } from "./open-model.ts";
import { openToolbox, type Toolbox, type ToolboxOptions } from "./toolbox.ts";
import { type MonitorOptions, WorkspaceMonitor } from "./workspace-monitor.ts";

/** What a later process needs in order to take a run up as it was begun. */
export interface RunSettings {
  model?: ModelSettings;
  readOnly?: boolean;
  allowNet?: string[];
  check?: string;
}

export interface SessionOptions
  extends Omit<ToolboxOptions, "runId" | "attended">,
    Pick<MonitorOptions, "stopsJobs" | "onIdleEvent">,
    Pick<AgentOptions<undefined>, "approve" | "ask" | "aids"> {
  /** Called once the workspace has been accepted, so that a wrong folder costs no download. */
  model(): Promise<Model>;
  /** How that model was asked for. */
  modelSettings?: ModelSettings;
  /** Overrides what the doctor stored for it. */
  modelProfile?: Partial<ModelProfile>;
  /** A command that must succeed before the job counts as done. */
  check?: string;
  /** An earlier run to carry on. */
  runId?: string;
  /** Approves what the agent's permissions allow, and nothing that needs a person. */
  yes?: boolean;
}

/** One conversation with an agent in its workspace, kept in the store. The model stays the caller's to close. */
export interface Session extends Toolbox {
  readonly id: string;
  send(prompt: string, options?: RunOptions<undefined>): Run;
  resume(options?: ResumeOptions<undefined>): Run;
  listRunningJobs(): JobRecord[];
}

/** The built-in tools whose changes the undo history records. */
const WORKSPACE_TOOLS = ["write_file", "edit_file", "run_command"];

export async function openSession(options: SessionOptions): Promise<Session> {
  const { store, profile, runId = newRunId(), approve, ask, readOnly, allowNet, check } = options;
  await using resources = new AsyncDisposableStack();
  const toolbox = resources.use(await openToolbox({ ...options, runId, attended: ask !== undefined }));
  const { tools, workspace } = toolbox;
  const trackedTools = new Set([...WORKSPACE_TOOLS, ...(profile.commandTools ?? []).map(({ name }) => name)]);
  const monitor = new WorkspaceMonitor(toolbox, { ...options, runId, trackedTools });
  const until = check ? createCommandCheck(check, toolbox, monitor.jobTracker) : undefined;
  const model = await options.model();
  const settings: RunSettings = { model: options.modelSettings, readOnly, allowNet, check };
  const agent = createMonitoredAgent<unknown>(
    {
      model,
      context: monitor.jobTracker,
      tools,
      until,
      approve,
      ask,
      aids: options.aids,
      instructions: instructionsFor(profile),
      plainInstructions: profile.instructions ?? "",
      profile: { ...store.modelProfiles.get(profileKey(model.info)), ...options.modelProfile },
      limits: profile.limits,
      policy: options.yes ? () => ({ verdict: "once" }) : undefined,
      journal: store.journal,
      artifacts: store.artifacts,
      grants: store.grants(profile.name, workspace.root),
      labels: {
        agent: profile.name,
        workspace: workspace.root,
        settings: JSON.parse(JSON.stringify(settings)) as JsonObject,
      },
    },
    monitor,
  );
  const held = resources.move();
  return {
    get workspace() {
      return toolbox.workspace;
    },
    get undo() {
      return toolbox.undo;
    },
    get sandbox() {
      return toolbox.sandbox;
    },
    get tools() {
      return toolbox.tools;
    },
    get warnings() {
      return toolbox.warnings;
    },
    id: runId,
    listRunningJobs: () => monitor.listRunningJobs(),
    send: (prompt, given) => agent.run(prompt, { ...given, runId }),
    resume: (given) => agent.resume(runId, given),
    async [Symbol.asyncDispose]() {
      try {
        await monitor.stopJobs();
      } finally {
        await held.disposeAsync();
      }
      await monitor.flushEvents();
      store.prune();
    },
  };
}

export interface PastRun {
  id: string;
  state: RunState;
  agent?: string;
  workspace?: string;
  settings: RunSettings;
}

export function pastRun(store: Store, id: string): PastRun {
  const state = RunState.from(store.runs.events(id));
  const { agent, workspace, settings = {} } = state.started ?? {};
  return { id, state, agent, workspace, settings };
}
