import type { JsonSchema } from "./json.ts";
import type { Limits } from "./limits.ts";
import type { ModelSettings } from "./model.ts";

export interface Permissions {
  /** Globs, relative to the workspace. */
  read: string[];
  write: string[];
  /** A program with its leading arguments, such as `git status`; `*` is any program. */
  programs: string[];
  /** Hosts that commands may reach without asking. */
  network: string[];
}

/** A tool that runs one fixed argument array. An element `{name}` is filled from the argument of that name. */
export interface CommandTool {
  name: string;
  description: string;
  argv: string[];
  parameters: JsonSchema;
}

export type McpServer = { /** Believe the server's annotations. */ trusted?: boolean } & (
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string> }
);

export interface AgentProfile extends ModelSettings {
  name: string;
  /** Added to the built-in instructions. */
  instructions?: string;
  workspace?: string;
  /** The built-in tools to offer; all of them when absent. */
  tools?: string[];
  commandTools?: CommandTool[];
  mcpServers?: Record<string, McpServer>;
  limits?: Partial<Limits>;
  permissions: Permissions;
}

export const DEFAULT_AGENT: AgentProfile = {
  name: "default",
  permissions: { read: ["**"], write: ["**"], programs: ["*"], network: [] },
};
