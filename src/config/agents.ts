import { join, resolve } from "node:path";
import { type AgentProfile, DEFAULT_AGENT } from "../protocol/agent-profile.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { makePrivateFolder } from "../system/home-files.ts";
import type { AgentSettings } from "./agent-file.ts";
import { agentName, homeProfiles, profileNamed } from "./agent-folder.ts";
import { expandTilde } from "./home.ts";
import type { ServerEntries } from "./mcp-file.ts";
import { type Folders, INSTRUCTIONS_FILE, MCP_FILE, PROFILES_FOLDER, type Settings, trustedSettings } from "./trust.ts";
import { namesIn, readUserFile, type UserFile } from "./user-file.ts";

// The modules that parse are imported only once there is a file to parse: zod and yaml would slow every start.

export interface LoadedAgent {
  profile: AgentProfile & { workspace: string };
  /** The workspace's settings files that were passed over, because no person has trusted what they now hold. */
  ignored: string[];
}

type AgentOrigin = "home" | "workspace" | "built-in";

const origins = new WeakMap<AgentProfile, AgentOrigin>();

/** Where `loadAgent` found `profile`. Undefined for any other object, a modified copy included. */
export function getAgentOrigin(profile: AgentProfile): AgentOrigin | undefined {
  return origins.get(profile);
}

/** An agent as a run uses it. Without a `workspace`, it works in its profile's, or else in the current folder. */
export async function loadAgent(
  given: string | undefined,
  { home, workspace: chosen }: { home: string; workspace?: string },
): Promise<LoadedAgent> {
  const name = given?.toLowerCase() ?? DEFAULT_AGENT.name;
  const ownPath = profileNamed(name, await homeProfiles(home));
  const own = ownPath ? await parseAgent(await readUserFile(ownPath), name) : undefined;
  const workspace = expandTilde(chosen ?? own?.workspace ?? process.cwd());
  const { settings, ignored } = await trustedSettings({ home, workspace });

  const sharedFile = own ? undefined : await sharedProfile(name, { home, workspace });
  const written = own ?? (await parseAgent(sharedFile, name));
  const { mcpServers: ownServers, permissions, ...rest } = written;
  const instructions = [written.instructions, settingNamed(INSTRUCTIONS_FILE, settings)?.text]
    .map((text) => text?.trim())
    .filter(Boolean)
    .join("\n\n");
  const mcpServers = await mergeServers({ home, workspace }, settings, { entries: ownServers, isShared: !own });
  const profile = {
    ...rest,
    name,
    workspace,
    permissions: { ...DEFAULT_AGENT.permissions, ...permissions },
    ...(written.model && { model: expandTilde(written.model) }),
    ...(instructions && { instructions }),
    ...(mcpServers && { mcpServers }),
  };
  assertNoAbsoluteDenial(profile);
  origins.set(profile, own ? "home" : sharedFile ? "workspace" : "built-in");
  return { profile, ignored };
}

/** A leading slash anchors a denial to the workspace, so the workspace's absolute path in one would deny nothing. */
function assertNoAbsoluteDenial({ name, workspace, permissions }: LoadedAgent["profile"]): void {
  const prefix = `!${resolve(workspace)}/`;
  const denial = [...permissions.read, ...permissions.write].find((glob) => `${glob}/`.startsWith(prefix));
  if (!denial) return;
  const message = `The denial "${denial}" of the agent "${name}" must be relative to the workspace.`;
  throw new CallwrightError("INVALID_SETTINGS", message);
}

/** What to tell the user of the settings that were passed over, if any were. */
export function untrustedWarnings({ profile: { workspace }, ignored }: LoadedAgent): string[] {
  if (ignored.length === 0) return [];
  const where = resolve(workspace) === process.cwd() ? "" : ` in ${resolve(workspace)}`;
  return [`Ignoring ${ignored.join(", ")} until you review this workspace with \`callwright trust\`${where}.`];
}

export interface AgentEntry {
  name: string;
  source: AgentOrigin | "untrusted workspace";
  path?: string;
}

/** Each name once, with the file that it stands for. The user's own profiles come before a workspace's. */
export async function listAgents(folders: Folders): Promise<AgentEntry[]> {
  const { settings, ignored } = await trustedSettings(folders);
  const entry = (source: AgentEntry["source"]) => (path: string) => ({ name: agentName(path), source, path });
  const shared = (paths: string[]) => paths.filter(isProfile).map((path) => join(folders.workspace, path));
  const entries: AgentEntry[] = [
    ...(await homeProfiles(folders.home)).map(entry("home")),
    ...shared([...settings.keys()]).map(entry("workspace")),
    { name: DEFAULT_AGENT.name, source: "built-in" },
    ...shared(ignored).map(entry("untrusted workspace")),
  ];
  return entries
    .filter(({ name }, index) => entries.findIndex((other) => other.name === name) === index)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The text of an agent's profile; nothing for the built-in one. */
export async function agentFile(given: string, folders: Folders): Promise<UserFile | undefined> {
  const name = given.toLowerCase();
  const own = profileNamed(name, await homeProfiles(folders.home));
  return own ? readUserFile(own) : sharedProfile(name, folders);
}

async function sharedProfile(name: string, folders: Folders): Promise<UserFile | undefined> {
  const { settings, ignored } = await trustedSettings(folders);
  const path = profileNamed(name, [...settings.keys()].filter(isProfile));
  if (path) return settings.get(path);
  if (name === DEFAULT_AGENT.name) return undefined;
  if (profileNamed(name, ignored.filter(isProfile))) {
    const message = `The agent "${name}" comes from this workspace and is not trusted. Review it with \`callwright trust\`.`;
    throw new CallwrightError("NEEDS_PERSON", message);
  }
  const names = (await listAgents(folders)).map((agent) => agent.name);
  throw new CallwrightError("NOT_FOUND", `There is no agent "${name}". The agents are: ${names.join(", ")}.`);
}

async function parseAgent(file: UserFile | undefined, name: string): Promise<AgentSettings> {
  return file ? (await import("./agent-file.ts")).parseAgentFile(file, name) : {};
}

/** For one name, the profile's entry replaces the workspace's, which replaces the user's. */
async function mergeServers(
  folders: Folders,
  settings: Settings,
  profile: { entries?: ServerEntries; isShared: boolean },
) {
  const { home, workspace } = folders;
  const [name] = await namesIn(home, /^mcp\.json$/i);
  const userFile = name === undefined ? undefined : await readUserFile(join(home, name));
  const sharedFile = settingNamed(MCP_FILE, settings);
  if (!userFile && !sharedFile && !profile.entries) return undefined;

  // A server runs unconfined, and `npx` or `python -m` would take its code from a workspace that it started in.
  const neutral = join(home, "mcp");
  await makePrivateFolder(neutral);
  const { parseMcpFile, resolveServers, startingIn } = await import("./mcp-file.ts");
  const entries = {
    ...startingIn(neutral, userFile && parseMcpFile(userFile)),
    ...startingIn(".", sharedFile && parseMcpFile(sharedFile)),
    ...startingIn(profile.isShared ? "." : neutral, profile.entries),
  };
  return resolveServers(entries, workspace);
}

function isProfile(path: string): boolean {
  return path.startsWith(`${PROFILES_FOLDER}/`);
}

function settingNamed(pattern: RegExp, settings: Settings): UserFile | undefined {
  return settings.entries().find(([path]) => pattern.test(path))?.[1];
}
