import { type Choice, describeChoice, readChoice, writeChoice } from "../models/choice.ts";
import { defined } from "../protocol/json.ts";
import type { ModelSettings } from "../protocol/model.ts";
import { type ChooseOptions, type Located, locateChoice, locateNamed, serverAddress } from "./locate-model.ts";

export type { ChooseOptions };

export interface ChosenModel {
  /** Ready for `openRuntime`: a server's address, or the path of a GGUF file. */
  settings: ModelSettings;
  /** A sentence on which model this is and why, when the settings named none. */
  why?: string;
}

/** Finds or downloads the model that the settings name. With none named it picks one, and keeps to it afterwards. */
export async function chooseModel(given: ModelSettings, options: ChooseOptions): Promise<ChosenModel> {
  const settings = { ...given, url: serverAddress(given, options) };
  const { model, url, runtime } = settings;
  if (model !== undefined) return { settings: merge(settings, await locateNamed({ ...settings, model }, options)) };

  const choice = await readChoice(options.home);
  if (choice && applies(choice, settings)) {
    const why = `Using ${describeChoice(choice)}, ${choice.automatic ? "as before" : "as you chose"}.`;
    return { settings: merge(settings, await locateChoice(choice, options)), why };
  }

  const { pickAnywhere, pickOnServer } = await import("./pick-model.ts");
  const picked = url ? await pickOnServer({ url, runtime }, options) : await pickAnywhere(runtime, options);
  if (!picked) return { settings };
  const { located, reason } = picked;
  if (!url && !choice) await writeChoice(options.home, { ...located.choice, automatic: true });
  return { settings: merge(settings, located), why: `Using ${located.choice.model}: ${reason}.` };
}

/** Makes a model the one for commands that name none. It is downloaded now if it must be. */
export async function useModel(given: ModelSettings & { model: string }, options: ChooseOptions): Promise<Choice> {
  const { Server } = await import("../runtimes/http.ts");
  const address = serverAddress(given, options);
  // The client refuses an address with a password, which must not be stored.
  const url = address && new Server(address).url;
  const { choice, file } = await locateNamed({ ...given, url }, options);
  const chosen = { ...choice, automatic: false };
  const { inspectFile } = await import("../runtimes/embedded/load.ts");
  // A mistake should show now, and not in each later command.
  await (file ? inspectFile(file) : locateChoice(chosen, options));
  await writeChoice(options.home, chosen);
  return chosen;
}

function applies(choice: Choice, { url, runtime }: ModelSettings): boolean {
  return (!url || url === choice.url) && (!runtime || runtime === choice.runtime);
}

function merge(settings: ModelSettings, { choice, file, sampling }: Located): ModelSettings {
  return {
    ...settings,
    model: file ?? choice.model,
    url: choice.url,
    runtime: choice.runtime,
    ...(sampling && { sampling: { ...sampling, ...defined(settings.sampling) } }),
  };
}
