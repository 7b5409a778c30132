import { statSync } from "node:fs";
import { resolve } from "node:path";
import { expandTilde, homeFolder } from "../config/home.ts";
import { reviewSettings, revokeTrust, trust, trustedSettings } from "../config/trust.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { printable, printableLine } from "../protocol/printable.ts";
import { confirm, hasTerminal } from "./person.ts";

export async function trustCommand(folder: string | undefined, { revoke }: { revoke?: boolean }): Promise<number> {
  const workspace = resolve(expandTilde(folder ?? "."));
  if (!statSync(workspace, { throwIfNoEntry: false })?.isDirectory())
    throw new CallwrightError("USAGE", `${workspace} is not a folder.`);
  const folders = { home: homeFolder(), workspace };
  const say = (line: string) => console.error(printableLine(line));
  if (revoke) {
    await revokeTrust(folders);
    say(`The settings in ${workspace} are not trusted.`);
    return 0;
  }

  const { settings, refused } = await reviewSettings(workspace);
  for (const reason of refused) say(`Never used: ${reason}`);
  if (!settings.size) {
    say(`There is nothing to trust in ${workspace}: no usable AGENTS.md, .mcp.json or .callwright/agents.`);
    return 0;
  }
  const trusted = (await trustedSettings(folders)).settings;
  const unseen = [...settings].filter(([path, { text }]) => trusted.get(path)?.text !== text);
  if (!unseen.length) {
    say(`Already trusted, and unchanged: ${[...settings.keys()].join(", ")}.`);
    return 0;
  }
  if (!hasTerminal())
    throw new CallwrightError("NEEDS_PERSON", "Only a person can give trust. Run `callwright trust` in a terminal.");

  for (const [path, { text }] of unseen)
    console.error(`${printableLine(path)}\n${printable(text).trimEnd().replace(/^/gm, "│ ")}\n`);
  say("Such files instruct the model, set its permissions, and start MCP servers outside the sandbox.");
  if (!(await confirm("Trust them as they are now?"))) {
    say("Nothing was trusted.");
    return 1;
  }
  await trust(folders, settings);
  say("Trusted. A file that changes will need trust again.");
  return 0;
}
