import { existsSync } from "node:fs";
import { newRunId } from "../agent/run.ts";
import { loadAgent, untrustedWarnings } from "../config/agents.ts";
import { homeFolder } from "../config/home.ts";
import { describeContracts } from "../host/contracts.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { printableLine } from "../protocol/printable.ts";
import { openToolbox } from "../session/toolbox.ts";
import { openStore } from "../store/store.ts";
import { hasTerminal } from "./person.ts";
import { note } from "./view.ts";

interface ToolsFlags {
  agent?: string;
  workspace?: string;
  json?: boolean;
}

export async function toolsCommand({ agent: name, workspace, json }: ToolsFlags): Promise<void> {
  const home = homeFolder();
  const agent = await loadAgent(name, { home, workspace });
  const { profile } = agent;
  if (!existsSync(profile.workspace)) throw new CallwrightError("USAGE", `There is no folder ${profile.workspace}.`);
  using store = openStore(home);
  await using toolbox = await openToolbox({ home, store, profile, runId: newRunId(), attended: hasTerminal() });
  for (const warning of [...untrustedWarnings(agent), ...toolbox.warnings]) note(warning);

  const report = describeContracts(toolbox.listDefinitions());
  if (json) return console.log(JSON.stringify(report));
  for (const { name, effect, estimatedTokens, schema, weaknesses } of report.tools) {
    console.log(`${name} (${effect}, about ${estimatedTokens} tokens)\n  ${printableLine(JSON.stringify(schema))}`);
    for (const { message } of weaknesses) console.log(`  ! Weak: ${printableLine(message)}`);
    console.log();
  }
  console.log(`${report.tools.length} tools, about ${report.estimatedTokens} tokens, hash ${report.hash}`);
}
