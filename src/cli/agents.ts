import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { removeAgent, saveAgent } from "../config/agent-folder.ts";
import { agentFile, listAgents } from "../config/agents.ts";
import { expandTilde, homeFolder } from "../config/home.ts";
import { readUserFile } from "../config/user-file.ts";
import { DEFAULT_AGENT } from "../protocol/agent-profile.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { printable, printableLine } from "../protocol/printable.ts";
import { type ModelFlags, namedModel } from "./flags.ts";
import { hasTerminal } from "./person.ts";
import { table } from "./table.ts";

interface CreateOptions extends ModelFlags {
  instructions?: string;
  workspace?: string;
  readOnly?: boolean;
}

const here = () => ({ home: homeFolder(), workspace: process.cwd() });
const profiles = () => import("../config/agent-file.ts");

export async function agentsListCommand({ json }: { json?: boolean }): Promise<void> {
  const agents = await listAgents(here());
  if (json) return console.log(JSON.stringify(agents));
  console.log(
    table([["AGENT", "FROM", "FILE"], ...agents.map(({ name, source, path }) => [name, source, path ?? ""])]),
  );
}

/** Prints what is in effect: the permissions that were left out are filled in. */
export async function agentsShowCommand(name: string): Promise<void> {
  const { parseAgentFile, profileText } = await profiles();
  const { redacted } = await import("../store/redact.ts");
  const file = await agentFile(name, here());
  const settings = file ? parseAgentFile(file, name) : {};
  const permissions = { ...DEFAULT_AGENT.permissions, ...settings.permissions };
  console.log(printableLine(`# ${file?.path ?? "Built in"}`));
  console.log(printable(profileText(redacted({ ...settings, permissions }))).trimEnd());
}

export async function agentsCreateCommand(name: string, options: CreateOptions): Promise<void> {
  const { instructions, workspace, readOnly } = options;
  const text = (await profiles()).profileText({
    ...namedModel(options),
    instructions,
    workspace: workspace && resolve(expandTilde(workspace)),
    permissions: { ...DEFAULT_AGENT.permissions, ...(readOnly && { write: [], programs: [] }) },
  });
  console.log(printableLine(`Created ${await saveAgent(homeFolder(), name, text)}`));
}

export async function agentsCopyCommand(from: string, to: string): Promise<void> {
  console.log(printableLine(`Created ${await copyAgent(from, to)}`));
}

export async function agentsEditCommand(name: string): Promise<void> {
  const file = await agentFile(name, here());
  const editor = process.env.VISUAL || process.env.EDITOR;
  if (!editor && !hasTerminal()) throw new CallwrightError("USAGE", "There is no terminal for an editor. Set EDITOR.");
  const path = file?.path ?? (await copyAgent(name, name));
  edit(path, editor);
  (await profiles()).parseAgentFile(await readUserFile(path), name);
  console.log(printableLine(`${path} is valid.`));
}

export async function agentsDeleteCommand(name: string): Promise<void> {
  await removeAgent(homeFolder(), name);
  console.log(printableLine(`Deleted the agent "${name}" and its standing approvals.`));
}

async function copyAgent(from: string, to: string): Promise<string> {
  const { profileText, renamedCopy } = await profiles();
  const file = await agentFile(from, here());
  const text = file ? renamedCopy(file, from, to) : profileText({ permissions: DEFAULT_AGENT.permissions });
  return await saveAgent(homeFolder(), to, text);
}

/** The editor is a command line of the user's own, so a shell reads it. The path is passed apart, and stays text. */
function edit(path: string, editor: string | undefined): void {
  const command = process.platform === "win32" ? `${editor || "notepad"} "%FILE%"` : `${editor || "vi"} "$FILE"`;
  const { status } = spawnSync(command, { shell: true, stdio: "inherit", env: { ...process.env, FILE: path } });
  if (status !== 0) throw new CallwrightError("USAGE", `The editor failed. Set EDITOR, or open ${path} yourself.`);
}
