import type { CommandTool } from "../protocol/agent-profile.ts";
import type { Tool } from "../protocol/tool.ts";
import type { Sandbox } from "../sandbox/commands/sandbox.ts";
import { CommandCalls } from "./command-calls.ts";
import { declaredTool } from "./declared-command.ts";
import { runCommandTool } from "./run-command.ts";

/** None at all where commands cannot be confined: `sandbox.unavailable` then says what to do. */
export function commandTools(sandbox: Sandbox, declared: CommandTool[] = []): Tool[] {
  if (sandbox.unavailable) return [];
  const calls = new CommandCalls(sandbox);
  const general = sandbox.permissions.programs.length > 0 ? [runCommandTool(sandbox, calls)] : [];
  return [...general, ...declared.map((tool) => declaredTool(tool, sandbox, calls))];
}
