import { rm } from "node:fs/promises";
import { join, parse } from "node:path";
import { DEFAULT_AGENT } from "../protocol/agent-profile.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Approvals } from "../store/approvals.ts";
import { writePrivateFile } from "../system/home-files.ts";
import { PROFILE_FILE } from "./trust.ts";
import { namesIn } from "./user-file.ts";

const NEW_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;

/** An agent is named after its file, whatever the letter case. */
export function agentName(path: string): string {
  return parse(path).name.toLowerCase();
}

export async function homeProfiles(home: string): Promise<string[]> {
  const folder = join(home, "agents");
  return (await namesIn(folder, PROFILE_FILE)).map((name) => join(folder, name));
}

export function profileNamed(name: string, paths: string[]): string | undefined {
  const [path, other] = paths.filter((path) => agentName(path) === name.toLowerCase());
  if (!other) return path;
  throw new CallwrightError("INVALID_SETTINGS", `Both ${path} and ${other} define the agent "${name}". Remove one.`);
}

/** Writes a profile's text, if it is valid, and returns its path. An existing one is replaced only when asked. */
export async function saveAgent(home: string, given: string, text: string, { replace = false } = {}): Promise<string> {
  const name = given.toLowerCase();
  const existing = profileNamed(name, await homeProfiles(home));
  if (existing && !replace) throw new CallwrightError("USAGE", `The agent "${name}" already exists: ${existing}`);
  if (!existing && !NEW_NAME.test(name))
    throw new CallwrightError("USAGE", `"${given}" cannot be an agent's name. Use up to 64 letters, digits, _ and -.`);
  const path = existing ?? join(home, "agents", `${name}.yaml`);
  (await import("./agent-file.ts")).parseAgentFile({ path, text }, name);
  // An earlier agent of this name may have been deleted by hand. A new `default` only customizes the built-in one.
  if (!existing && name !== DEFAULT_AGENT.name) await revokeAgent(home, name);
  await writePrivateFile(path, text);
  return path;
}

/** Its standing approvals go with it, so that a later agent of the same name inherits none. */
export async function removeAgent(home: string, name: string): Promise<void> {
  const path = profileNamed(name, await homeProfiles(home));
  if (!path) throw new CallwrightError("NOT_FOUND", `There is no profile "${name}" in ${join(home, "agents")}.`);
  await revokeAgent(home, agentName(path));
  await rm(path);
}

/** Revokes the approvals and pins of each agent whose profile was deleted by hand since the last call. */
export async function revokeDeletedAgents(home: string, approvals: Approvals): Promise<void> {
  approvals.syncAgents(new Set((await homeProfiles(home)).map(agentName)));
}

async function revokeAgent(home: string, name: string): Promise<void> {
  using store = (await import("../store/store.ts")).openStore(home);
  store.approvals.revokeAgent(name);
}
