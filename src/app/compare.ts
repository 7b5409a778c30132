import { cp, mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadAgent } from "../config/agents.ts";
import type { AgentProfile } from "../protocol/agent-profile.ts";
import { messageOf } from "../protocol/errors.ts";
import type { LoggedEvent, RunEvent } from "../protocol/events.ts";
import type { Model } from "../protocol/model.ts";
import { openWorkspace } from "../sandbox/files/workspace.ts";
import { type ChangedFile, changedFiles } from "../sandbox/undo/runs.ts";
import { openSession } from "../session/session.ts";
import { withoutRequest } from "../session/without-request.ts";
import { openStore } from "../store/store.ts";
import type { ModelRef } from "./action.ts";
import type { Services } from "./services.ts";
import { copyWorkspace } from "./workspace-copy.ts";

export interface Comparison {
  prompt: string;
  agent?: string;
  workspace: string;
  lanes: Lane[];
}

/** One try at the prompt. */
export interface Lane {
  /** The agent's own, when null. */
  model: ModelRef | null;
  status: "queued" | "running" | "done";
  events: LoggedEvent[];
  files: ChangedFile[];
  error?: string;
}

/** Runs the lanes in turn, and fills them in as it goes. Nothing that they do outlives it on disk. */
export async function compare(services: Services, comparison: Comparison, signal: AbortSignal): Promise<void> {
  const { home } = services;
  const { profile } = await loadAgent(comparison.agent, { home, workspace: comparison.workspace });
  using original = await openWorkspace({ root: profile.workspace, permissions: profile.permissions, home });
  // Every lane starts from one copy, even if the user goes on working meanwhile.
  await using base = await scratchFolder();
  await copyWorkspace(original, base.path, signal);

  // Nobody approves these calls, so nothing may reach past the copy.
  const confined = { ...profile, mcpServers: undefined, permissions: { ...profile.permissions, network: [] } };
  for (const lane of comparison.lanes) {
    lane.status = "running";
    const model = () => services.openModel([profile, lane.model ?? undefined], signal);
    await runLane(services, lane, {
      base: base.path,
      prompt: comparison.prompt,
      profile: confined,
      model,
      signal,
    }).catch((error: unknown) => {
      if (!signal.aborted) lane.error = messageOf(error);
    });
    lane.status = "done";
    signal.throwIfAborted();
  }
}

interface LaneOptions {
  base: string;
  prompt: string;
  profile: AgentProfile;
  model(): Promise<Model>;
  signal: AbortSignal;
}

async function runLane(services: Services, lane: Lane, { base, prompt, profile, model, signal }: LaneOptions) {
  await using scratch = await scratchFolder();
  const [home, workspace] = [join(scratch.path, "home"), join(scratch.path, "workspace")];
  await cp(base, workspace, { recursive: true, verbatimSymlinks: true });
  using scratchStore = openStore(home);
  const store = { ...scratchStore, modelProfiles: services.store.modelProfiles };
  await using session = await openSession({
    home,
    store,
    profile: { ...profile, workspace },
    model,
    signal,
    yes: true,
    stopsJobs: true,
  });
  const onEvent = (event: RunEvent) => "seq" in event && lane.events.push(withoutRequest(event));
  await session.send(prompt, { signal, onEvent });
  lane.files = await changedFiles(home, workspace, session.id);
}

function scratchFolder() {
  return mkdtempDisposable(join(tmpdir(), "callwright-compare-"));
}
