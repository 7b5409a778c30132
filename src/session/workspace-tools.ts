import { askUserTool } from "../host/host.ts";
import type { AgentProfile } from "../protocol/agent-profile.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Tool } from "../protocol/tool.ts";
import { openSandbox, type Sandbox } from "../sandbox/commands/sandbox.ts";
import { openWorkspace, type Workspace, type WorkspaceOptions } from "../sandbox/files/workspace.ts";
import { openUndo, type Undo } from "../sandbox/undo/undo.ts";
import { commandTools } from "../tools/command-tools.ts";
import { fileTools } from "../tools/file-tools.ts";

/** Includes those that a permission or a missing sandbox can withhold. */
export const BUILT_IN_TOOLS = [
  "read_file",
  "write_file",
  "edit_file",
  "list_files",
  "search",
  "run_command",
  "ask_user",
];

/** What enforces one set of permissions. Disposing of it ends its commands and releases the workspace lock. */
export interface WorkspaceResources extends AsyncDisposable {
  workspace: Workspace;
  undo: Undo;
  sandbox: Sandbox;
}

export async function openWorkspaceResources(options: WorkspaceOptions, runId: string): Promise<WorkspaceResources> {
  const { home, permissions } = options;
  await using stack = new AsyncDisposableStack();
  const workspace = stack.use(await openWorkspace(options));
  const undo = stack.use(openUndo({ workspace, home, runId }));
  const sandbox = stack.use(await openSandbox({ workspace, undo, permissions, home }));
  // Stopping each job first reports it as stopped, not as failed.
  stack.defer(async () => {
    const runningJobs = sandbox.listJobs().filter(({ state }) => !state.ended);
    await Promise.all(runningJobs.map(({ handle }) => sandbox.stop(handle)));
  });
  const resources = stack.move();
  return { workspace, undo, sandbox, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}

/** The built-in and declared tools that `profile` selects. */
export function createWorkspaceTools({ workspace, undo, sandbox }: WorkspaceResources, profile: AgentProfile): Tool[] {
  const { name, tools: selectedNames, commandTools: declaredTools = [] } = profile;
  const tools = [...fileTools(workspace, undo), ...commandTools(sandbox, declaredTools), askUserTool];
  if (!selectedNames) return tools;
  const keptNames = new Set([...selectedNames, ...declaredTools.map((tool) => tool.name)]);
  const selectedTools = tools.filter((tool) => keptNames.has(tool.name));
  const unknownName = selectedNames.find(
    (toolName) => !BUILT_IN_TOOLS.includes(toolName) && !selectedTools.some((tool) => tool.name === toolName),
  );
  if (!unknownName) return selectedTools;
  throw new CallwrightError(
    "INVALID_SETTINGS",
    `The agent ${name} lists the unknown tool "${unknownName}". Choose from: ${BUILT_IN_TOOLS.join(", ")}.`,
  );
}
