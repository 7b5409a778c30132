import { hash } from "node:crypto";
import { readFile, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import { CallwrightError, codeOf } from "../protocol/errors.ts";
import { relativeTo } from "../sandbox/files/paths.ts";
import { writePrivateFile } from "../system/home-files.ts";
import { namesIn, readUserFile, type UserFile } from "./user-file.ts";

export const INSTRUCTIONS_FILE = /^agents\.md$/i;
export const MCP_FILE = /^\.mcp\.json$/i;
export const PROFILE_FILE = /^[^.].*\.(?:ya?ml|json)$/i;
export const PROFILES_FOLDER = ".callwright/agents";

/** Settings files by their path within the workspace. */
export type Settings = Map<string, UserFile>;

export interface Folders {
  home: string;
  workspace: string;
}

/** Every settings file of a workspace, for a person to look over. `refused` says why one can never be used. */
export async function reviewSettings(workspace: string): Promise<{ settings: Settings; refused: string[] }> {
  const settings: Settings = new Map();
  const refused: string[] = [];
  for (const path of await settingsPaths(workspace)) {
    const file = await readSetting(workspace, path);
    if (typeof file === "string") refused.push(file);
    else settings.set(path, file);
  }
  return { settings, refused };
}

/** Records that a person saw these very contents and accepted them. It replaces any earlier trust. */
export async function trust(folders: Folders, seen: Settings): Promise<void> {
  const files = Object.fromEntries(seen.entries().map(([path, { text }]) => [path, hash("sha256", text)]));
  const record = { version: 1, workspace: await realpath(folders.workspace), files };
  await writePrivateFile(await recordFile(folders), `${JSON.stringify(record, null, 2)}\n`);
}

export async function revokeTrust(folders: Folders): Promise<void> {
  await rm(await recordFile(folders), { force: true });
}

/** The files whose present contents a person has trusted, and the paths of the others. */
export async function trustedSettings(folders: Folders): Promise<{ settings: Settings; ignored: string[] }> {
  const paths = await settingsPaths(folders.workspace);
  const digests = paths.length ? await trustedDigests(folders) : {};
  const settings: Settings = new Map();
  for (const path of paths.filter((path) => digests[path])) {
    // The text that is checked is the text that is used: the file is not read twice.
    const file = await readSetting(folders.workspace, path);
    if (typeof file !== "string" && hash("sha256", file.text) === digests[path]) settings.set(path, file);
  }
  return { settings, ignored: paths.filter((path) => !settings.has(path)) };
}

async function settingsPaths(workspace: string): Promise<string[]> {
  const top = await namesIn(workspace, new RegExp(`${INSTRUCTIONS_FILE.source}|${MCP_FILE.source}`, "i"));
  // Whatever is wrong with an untrusted folder must not stop a run.
  const profiles = await namesIn(join(workspace, PROFILES_FOLDER), PROFILE_FILE).catch(() => []);
  return [...top, ...profiles.map((name) => `${PROFILES_FOLDER}/${name}`)];
}

/** The file, or why it cannot be used. */
async function readSetting(workspace: string, path: string): Promise<UserFile | string> {
  try {
    const real = await realpath(join(workspace, path));
    if (!relativeTo(await realpath(workspace), real)) return `${path} links to a file outside the workspace.`;
    return await readUserFile(real);
  } catch (error) {
    return error instanceof CallwrightError ? error.message : `Cannot read ${path}: ${codeOf(error)}.`;
  }
}

async function recordFile({ home, workspace }: Folders): Promise<string> {
  return join(home, "trust", `${hash("sha256", await realpath(workspace))}.json`);
}

/** A missing or damaged record trusts nothing. */
async function trustedDigests(folders: Folders): Promise<Record<string, string>> {
  try {
    return { ...JSON.parse(await readFile(await recordFile(folders), "utf8")).files };
  } catch {
    return {};
  }
}
