import type { Pins } from "../mcp/pins.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Grants } from "../protocol/journal.ts";
import type { Database } from "./database.ts";
import { withoutOwnKeys } from "./own-keys.ts";
import { Records } from "./records.ts";

export interface StandingApproval {
  /** Never used again once revoked. */
  id: number;
  agent: string;
  workspace: string;
  tool: string;
  pattern: string;
  grantedAt: number;
}

const COLUMNS = "id, agent, workspace, tool, pattern, granted_at AS grantedAt";

/** What people have approved for good. Nothing is cached, so a revocation also reaches a run in progress. */
export class Approvals {
  readonly #database: Database;
  /** By agent name: when an agent of that name was last deleted, in epoch milliseconds. */
  readonly #deletionTimes: Records<number>;

  constructor(database: Database) {
    this.#database = database;
    this.#deletionTimes = new Records(database, "agent-deleted");
  }

  grants(agent: string, workspace: string): Grants {
    return {
      has: (tool, pattern) => {
        const sql = "SELECT 1 FROM grants WHERE agent = ? AND workspace = ? AND tool = ? AND pattern = ?";
        return this.#database.get(sql, agent, workspace, tool, pattern) !== undefined;
      },
      add: (tool, pattern) => {
        // With the key taken out, it would grant something that nobody approved.
        if (withoutOwnKeys(pattern) !== pattern) return;
        const sql = "INSERT OR IGNORE INTO grants (agent, workspace, tool, pattern, granted_at) VALUES (?, ?, ?, ?, ?)";
        this.#database.run(sql, agent, workspace, tool, pattern, Date.now());
      },
    };
  }

  pins(agent: string, workspace: string): Pins {
    return {
      get: (server) => {
        const sql = "SELECT pin FROM pins WHERE agent = ? AND workspace = ? AND server = ?";
        return this.#database.get<{ pin: string }>(sql, agent, workspace, server)?.pin;
      },
      set: (server, pin) => this.#database.run("REPLACE INTO pins VALUES (?, ?, ?, ?)", agent, workspace, server, pin),
    };
  }

  list(): StandingApproval[] {
    return this.#database.all(`SELECT ${COLUMNS} FROM grants ORDER BY workspace, agent, id`);
  }

  revoke(id: number): StandingApproval {
    const revoked = this.#database.get<StandingApproval>(`DELETE FROM grants WHERE id = ? RETURNING ${COLUMNS}`, id);
    if (revoked) return revoked;
    throw new CallwrightError("NOT_FOUND", `There is no approval ${id}. \`callwright approvals list\` shows them.`);
  }

  /** For a deleted agent, so that a new one of the same name inherits no approval, pin or run. */
  revokeAgent(agent: string): void {
    this.#database.transaction(() => {
      this.#database.run("DELETE FROM grants WHERE agent = ?", agent);
      this.#database.run("DELETE FROM pins WHERE agent = ?", agent);
      this.#database.run("DELETE FROM records WHERE kind = 'agent-seen' AND key = ?", agent);
      this.#deletionTimes.set(agent, Date.now());
    });
  }

  getDeletionTime(agent: string): number | undefined {
    return this.#deletionTimes.get(agent);
  }

  /** Records the agents that have a profile file now, and revokes each that had one at an earlier call and has none. */
  syncAgents(agents: ReadonlySet<string>): void {
    const rows = this.#database.all<{ key: string }>("SELECT key FROM records WHERE kind = 'agent-seen'");
    const seenAgents = new Set(rows.map(({ key }) => key));
    for (const agent of seenAgents.difference(agents)) this.revokeAgent(agent);
    for (const agent of agents)
      if (!seenAgents.has(agent)) this.#database.run("REPLACE INTO records VALUES ('agent-seen', ?, 'true')", agent);
  }
}
