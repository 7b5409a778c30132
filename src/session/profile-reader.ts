import { revokeDeletedAgents } from "../config/agent-folder.ts";
import { getAgentOrigin, type LoadedAgent, loadAgent } from "../config/agents.ts";
import { DEFAULT_AGENT } from "../protocol/agent-profile.ts";
import { CallwrightError, codeOf } from "../protocol/errors.ts";
import type { RunSummary } from "../store/runs.ts";
import type { Store } from "../store/store.ts";

type Profile = LoadedAgent["profile"];

interface ProfileReaderOptions {
  home: string;
  store: Store;
  profile: Profile;
  runId: string;
}

/** When a profile disappears, its name falls to the next of these that defines it. */
const ORIGINS_BY_PRIORITY = ["home", "workspace", "built-in"];

/**
 * Returns a function that reads the current profile of a run's agent. That function throws NOT_FOUND if the agent has
 * been deleted, even when another now has its name. A profile that `loadAgent` did not return never changes.
 */
export async function createProfileReader(options: ProfileReaderOptions): Promise<() => Promise<Profile>> {
  const { home, store, profile, runId } = options;
  const { name, workspace } = profile;
  if (!getAgentOrigin(profile)) return async () => profile;
  await revokeDeletedAgents(home, store.approvals);
  // `default` always exists, so an earlier run may continue under it once it is opened again.
  const runStartedAt = name === DEFAULT_AGENT.name ? undefined : findRun(store, runId)?.startedAt;
  const boundAt = runStartedAt ?? Date.now();
  const getRank = (loaded: Profile) => ORIGINS_BY_PRIORITY.indexOf(getAgentOrigin(loaded) ?? "built-in");
  let lastProfile = profile;

  return async () => {
    await revokeDeletedAgents(home, store.approvals);
    const isDeleted = (store.approvals.getDeletionTime(name) ?? 0) > boundAt;
    const current = isDeleted ? undefined : (await loadAgent(name, { home, workspace })).profile;
    if (!current || getRank(current) > getRank(lastProfile)) {
      const cause = isDeleted ? "was deleted" : "was deleted or is no longer trusted";
      throw new CallwrightError("NOT_FOUND", `The agent "${name}" of this run ${cause}. Start a new run.`);
    }
    lastProfile = current;
    return current;
  };
}

/** Undefined until the run has logged its first event. */
function findRun(store: Store, runId: string): RunSummary | undefined {
  try {
    return store.runs.resolve(runId);
  } catch (error) {
    if (codeOf(error) === "NOT_FOUND") return undefined;
    throw error;
  }
}
