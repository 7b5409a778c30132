import { homeFolder } from "../config/home.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { printableLine } from "../protocol/printable.ts";
import { openStore } from "../store/store.ts";
import { localTime } from "./local-time.ts";
import { table } from "./table.ts";

export async function approvalsListCommand({ json }: { json?: boolean }): Promise<void> {
  using store = openStore(homeFolder());
  const approvals = store.approvals.list();
  if (json) return console.log(JSON.stringify(approvals));
  if (!approvals.length) return console.error("There are no standing approvals.");
  const rows = approvals.map((it) => [it.id, localTime(it.grantedAt), it.agent, it.workspace, it.tool, it.pattern]);
  console.log(table([["ID", "GRANTED", "AGENT", "WORKSPACE", "TOOL", "PATTERN"], ...rows]));
}

export async function approvalsRevokeCommand(id: string): Promise<void> {
  if (!/^\d+$/.test(id)) throw new CallwrightError("USAGE", "Give the number that `callwright approvals list` shows.");
  using store = openStore(homeFolder());
  const { tool, pattern, agent, workspace } = store.approvals.revoke(Number(id));
  console.log(printableLine(`Revoked ${tool} "${pattern}" for the agent ${agent} in ${workspace}.`));
}
