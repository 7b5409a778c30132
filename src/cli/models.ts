import { homeFolder } from "../config/home.ts";
import { formatBytes } from "../models/bytes.ts";
import { describeChoice } from "../models/choice.ts";
import { parseHubName } from "../models/names.ts";
import { removeStored } from "../models/stored.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { printableLine } from "../protocol/printable.ts";
import { useModel } from "../session/choose-model.ts";
import { listModels } from "../session/list-models.ts";
import { fromHub } from "../session/locate-model.ts";
import { pickRanked } from "../session/pick-model.ts";
import { downloadPrompts } from "./download.ts";
import type { ModelFlags } from "./flags.ts";
import { catchInterrupt } from "./interrupt.ts";
import { table } from "./table.ts";

export async function modelsListCommand({ json }: { json?: boolean }): Promise<void> {
  const models = await listModels({ home: homeFolder() });
  if (json) return console.log(JSON.stringify(models, null, 2));
  if (models.length === 0) return console.error("No models yet. `callwright models pull` gets one for this machine.");
  const rows = models.map(({ name, where, bytes, tools, chosen }) => {
    return [chosen ? "*" : "", name, where, bytes === undefined ? "" : formatBytes(bytes), tools ? "yes" : ""];
  });
  console.log(table([["", "NAME", "WHERE", "SIZE", "TOOLS"], ...rows]));
}

/** Prints the path of the model's file, for other programs to use. */
export async function modelsPullCommand(name: string | undefined, { yes }: ModelFlags): Promise<void> {
  using interrupt = catchInterrupt();
  const options = pullOptions(yes, interrupt.signal);
  if (name === undefined) {
    const { located, reason } = await pickRanked(options);
    console.error(`Got ${located.choice.model}: ${reason}.`);
    return console.log(located.file);
  }
  const hubName = parseHubName(name);
  if (!hubName)
    throw new CallwrightError("USAGE", `${name} is not a Hugging Face name. Give OWNER/NAME or OWNER/NAME:QUANT.`);
  console.log((await fromHub(hubName, options)).file);
}

export async function modelsUseCommand(model: string, { url, runtime, yes }: ModelFlags): Promise<void> {
  using interrupt = catchInterrupt();
  const choice = await useModel({ model, url, runtime }, pullOptions(yes, interrupt.signal));
  console.error(printableLine(`The default model is now ${describeChoice(choice)}.`));
}

export async function modelsRemoveCommand(name: string): Promise<void> {
  const removed = await removeStored(homeFolder(), name);
  console.error(`Removed ${removed.name} (${formatBytes(removed.bytes)}).`);
}

function pullOptions(yes: boolean | undefined, signal: AbortSignal) {
  return { home: homeFolder(), signal, ...downloadPrompts({ yes, signal }) };
}
