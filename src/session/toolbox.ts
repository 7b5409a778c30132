import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { askUserTool } from "../host/host.ts";
import type { McpOptions } from "../mcp/connect.ts";
import type { AgentProfile } from "../protocol/agent-profile.ts";
import { CallwrightError, codeOf, ToolError } from "../protocol/errors.ts";
import type { Tool } from "../protocol/tool.ts";
import type { Store } from "../store/store.ts";
import { openMcpConnections } from "./mcp-connections.ts";
import { createProfileReader } from "./profile-reader.ts";
import { createWorkspaceTools, openWorkspaceResources, type WorkspaceResources } from "./workspace-tools.ts";

export interface ToolboxOptions extends Pick<McpOptions, "confirmChange" | "signal"> {
  home: string;
  store: Store;
  /** One that `loadAgent` returned is read again before every call. */
  profile: AgentProfile & { workspace: string };
  runId: string;
  /** Offers only the tools that read. */
  readOnly?: boolean;
  /** Hosts that commands may reach, beside the profile's. */
  allowNet?: string[];
  /** Whether a user is there to answer the model's questions. */
  attended?: boolean;
}

/**
 * An agent's tools in its workspace. Disposing of it ends their processes and releases the workspace lock.
 * `workspace`, `undo` and `sandbox` are replaced when the agent's permissions change, so read them at each use.
 */
export interface Toolbox extends Readonly<WorkspaceResources> {
  readonly tools: Tool[];
  /** Lines for the user, such as why a tool cannot be offered. */
  readonly warnings: string[];
}

export interface RefreshableToolbox extends Toolbox {
  /** Applies the agent's current profile, as each tool does before a call. Throws a ToolError if there is none. */
  refresh(): Promise<void>;
  /** The current tools as they were defined, without the `authorize` stage that `tools` adds to each. */
  listDefinitions(): Tool[];
}

export async function openToolbox(options: ToolboxOptions): Promise<RefreshableToolbox> {
  const { home, store, profile, runId, readOnly, allowNet = [] } = options;
  const readProfile = await createProfileReader(options);
  await readProfile();

  function openResources(root: string, { permissions }: AgentProfile): Promise<WorkspaceResources> {
    const network = [...permissions.network, ...allowNet];
    return openWorkspaceResources({ root, home, readOnly, permissions: { ...permissions, network } }, runId);
  }

  await using stack = new AsyncDisposableStack();
  let resources = await openResources(profile.workspace, profile);
  stack.defer(() => resources[Symbol.asyncDispose]());
  const { root } = resources.workspace;
  const pins = store.pins(profile.name, root);
  const mcp = stack.use(await openMcpConnections(profile.mcpServers ?? {}, { ...options, pins }));

  function createTools(current: AgentProfile): Tool[] {
    return [...createWorkspaceTools(resources, current), ...mcp.list().flatMap(({ tools }) => tools)].filter(
      (tool) => (!readOnly || tool.effect === "read") && (options.attended || tool !== askUserTool),
    );
  }

  let currentTools = createTools(profile);
  /** What `resources` and `currentTools` enforce. Undefined while they are closed or half replaced. */
  let appliedProfile: AgentProfile | undefined = profile;

  async function applyProfile(current: AgentProfile): Promise<void> {
    if (isDeepStrictEqual(current, appliedProfile)) return;
    const hasSamePermissions = isDeepStrictEqual(current.permissions, appliedProfile?.permissions);
    appliedProfile = undefined;
    await mcp.retainServers(current.mcpServers ?? {});
    if (!hasSamePermissions) {
      const { request } = resources.undo;
      await resources[Symbol.asyncDispose]();
      resources = await openResources(root, current);
      resources.undo.request = request;
    }
    currentTools = createTools(current);
    appliedProfile = current;
  }

  async function reloadProfile(): Promise<void> {
    try {
      await applyProfile(await readProfile());
    } catch (cause) {
      if (!(cause instanceof CallwrightError)) throw cause;
      const isDeleted = codeOf(cause) === "NOT_FOUND";
      if (isDeleted) {
        appliedProfile = undefined;
        await Promise.all([mcp.retainServers({}), resources[Symbol.asyncDispose]()]);
      }
      const reason = isDeleted ? "no longer exists" : "has a profile that cannot be loaded";
      throw new ToolError("NOT_AUTHORIZED", `No tool can be used: this agent ${reason}. Tell the user.`, { cause });
    }
  }

  const serialize = pLimit(1);
  const refresh = () => serialize(reloadProfile);
  const warnings = mcp.list().flatMap(({ warnings }) => warnings);
  const { unavailable } = resources.sandbox;
  if (unavailable && !readOnly && profile.permissions.programs.length > 0) warnings.unshift(unavailable);
  const heldResources = stack.move();
  return {
    get workspace() {
      return resources.workspace;
    },
    get undo() {
      return resources.undo;
    },
    get sandbox() {
      return resources.sandbox;
    },
    // The host recognizes `askUserTool` by identity.
    tools: currentTools.map((tool) => (tool === askUserTool ? tool : delegateTool(tool, refresh, () => currentTools))),
    warnings,
    refresh,
    listDefinitions: () => currentTools,
    [Symbol.asyncDispose]: () => serialize(() => heldResources.disposeAsync()),
  };
}

/**
 * Keeps the contract of `initial`, which the model has been shown, and runs each stage on the current tool of that
 * name. The host calls `authorize` first, and again after an approval, so that is where the profile is refreshed.
 */
function delegateTool(initial: Tool, refresh: () => Promise<void>, listTools: () => Tool[]): Tool {
  const { name, effect, parameters, precondition, preview, postcondition, recover } = initial;

  function getTool(): Tool {
    const tool = listTools().find((tool) => tool.name === name);
    if (tool?.effect === effect && isDeepStrictEqual(tool.parameters, parameters)) return tool;
    throw new ToolError("NOT_AUTHORIZED", `${name} may no longer be used: the user has changed this agent.`);
  }

  return {
    ...initial,
    async authorize(args, call) {
      await refresh();
      const tool = getTool();
      return tool.authorize ? await tool.authorize(args, call) : true;
    },
    precondition: precondition && ((args, call) => getTool().precondition?.(args, call) ?? false),
    preview: preview && ((args, call) => (getTool().preview ?? preview)(args, call)),
    execute: (args, call) => getTool().execute(args, call),
    postcondition: postcondition && ((args, result, call) => getTool().postcondition?.(args, result, call) ?? false),
    recover: recover && ((args, call) => getTool().recover?.(args, call) ?? "unknown"),
  };
}
