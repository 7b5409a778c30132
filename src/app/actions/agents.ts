import { hash } from "node:crypto";
import pLimit from "p-limit";
import { type ParsedNode, parseDocument } from "yaml";
import * as z from "zod";
import { type AgentSettings, parseAgentFile, profileText, renamedCopy } from "../../config/agent-file.ts";
import { removeAgent, revokeDeletedAgents, saveAgent } from "../../config/agent-folder.ts";
import { agentFile, listAgents } from "../../config/agents.ts";
import { yamlOf } from "../../config/data-file.ts";
import type { UserFile } from "../../config/user-file.ts";
import { CallwrightError, messageOf } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import { splitPatternList } from "../../sandbox/files/grant.ts";
import { BUILT_IN_TOOLS } from "../../session/workspace-tools.ts";
import { action, folder, text } from "../action.ts";
import type { Services } from "../services.ts";

/** The settings that the user changed; null removes one. Saving checks them. */
const changes = z.record(text, z.unknown());

interface AgentContents {
  settings: AgentSettings;
  /** Identifies the file's text. An update that gives it is rejected if the file has changed since. */
  version?: string;
  fault?: string;
}

export function agentActions({ home, store }: Services) {
  /** The user's own profiles and the built-in one: the home folder brings none as a workspace. */
  const own = { home, workspace: home };

  /** A save reads and then writes the file, so two must not overlap. */
  const serialize = pLimit(1);

  async function read(name: string, workspace: string): Promise<AgentContents> {
    try {
      const file = await agentFile(name, { home, workspace });
      return { settings: file ? parseAgentFile(file, name) : {}, version: getVersion(file) };
    } catch (error) {
      return { settings: {}, fault: messageOf(error) };
    }
  }

  return {
    /** With a workspace, its own profiles are listed too. */
    "agents.list": action({ workspace: folder.default(home) }, async ({ workspace }) => {
      await revokeDeletedAgents(home, store.approvals);
      const agents = await listAgents({ home, workspace });
      return Promise.all(agents.map(async (agent) => ({ ...agent, ...(await read(agent.name, workspace)) })));
    }),

    "agents.tools": action({}, () => BUILT_IN_TOOLS),

    "agents.create": action({ name: text, changes }, ({ name, changes }) =>
      serialize(async () => {
        assertOnePatternPerEntry(changes, {});
        await saveAgent(home, name, changed(undefined, changes));
      }),
    ),

    "agents.update": action({ name: text, version: text.optional(), changes }, ({ name, version, changes }) =>
      serialize(async () => {
        const file = await agentFile(name, own);
        if (version !== undefined && version !== getVersion(file)) {
          const message = `Not saved: the agent "${name}" has changed since you opened it. Reload the page, then edit it again.`;
          throw new CallwrightError("BUSY", message);
        }
        assertOnePatternPerEntry(changes, file ? parseAgentFile(file, name) : {});
        await saveAgent(home, name, changed(file, changes), { replace: true });
      }),
    ),

    "agents.copy": action({ name: text, to: text }, async ({ name, to }) => {
      const file = await agentFile(name, own);
      await saveAgent(home, to, file ? renamedCopy(file, name, to) : profileText({}));
    }),

    "agents.delete": action({ name: text }, ({ name }) => serialize(removeAgent, home, name)),

    "approvals.list": action({ agent: text }, ({ agent }) =>
      store.approvals.list().filter((approval) => approval.agent === agent),
    ),

    "approvals.revoke": action({ id: z.int() }, ({ id }) => store.approvals.revoke(id)),
  };
}

function getVersion(file: UserFile | undefined): string {
  return file ? hash("sha256", file.text) : "built-in";
}

/** Rejects a new path entry such as `!a, !b`. Entries that the profile already has are left alone. */
function assertOnePatternPerEntry({ permissions }: Record<string, unknown>, saved: AgentSettings): void {
  for (const key of ["read", "write"] as const) {
    const entries = z.array(z.string()).safeParse(isObject(permissions) && permissions[key]).data ?? [];
    const list = entries.find(
      (entry) => splitPatternList(entry).length > 1 && !saved.permissions?.[key]?.includes(entry),
    );
    if (!list) continue;
    const hint = "Put each on its own line. Write a comma that is part of a name as [,].";
    throw new CallwrightError("INVALID_SETTINGS", `The ${key} path "${list}" holds several patterns. ${hint}`);
  }
}

/** The rest of a YAML file stays as its author wrote it, comments included. */
function changed(file: UserFile | undefined, changes: Record<string, unknown>): string {
  const document = parseDocument(file ? yamlOf(file) : "");
  document.contents ??= document.createNode({}) as ParsedNode;
  for (const [key, value] of Object.entries(changes)) {
    if (value !== null) document.set(key, document.createNode(value));
    else if (document.has(key)) document.delete(key);
  }
  if (file?.path.toLowerCase().endsWith(".json")) return `${JSON.stringify(document, null, 2)}\n`;
  return document.toString({ lineWidth: 0 });
}
