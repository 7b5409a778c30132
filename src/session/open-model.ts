import { join } from "node:path";
import { homeFolder } from "../config/home.ts";
import { defined } from "../protocol/json.ts";
import type { Model, ModelInfo, ModelSettings } from "../protocol/model.ts";
import { type OpenOptions, openRuntime } from "../runtimes/open.ts";
import { type ChooseOptions, chooseModel } from "./choose-model.ts";

export interface OpenModelOptions
  extends ModelSettings,
    Pick<ChooseOptions, "signal" | "onProgress">,
    Pick<OpenOptions, "onStall"> {
  /** Whether a model may be downloaded: yes, no (the default), or a function that asks. */
  download?: boolean | ChooseOptions["confirmDownload"];
  /** Told which model was picked and why, when none was named. */
  onChoice?(why: string): void;
  /** Where models and caches are kept, in place of CALLWRIGHT_HOME. */
  home?: string;
}

/** Opens the model that the options name, or else one that the user has. Dispose of it to free its memory. */
export async function openModel(options: OpenModelOptions = {}): Promise<Model> {
  const { download = false, onChoice, onProgress, onStall, signal, home = homeFolder(), ...given } = options;
  const confirmDownload = typeof download === "function" ? download : async () => download;
  const { settings, why } = await chooseModel(given, { home, signal, onProgress, confirmDownload });
  if (why) onChoice?.(why);
  return openRuntime(settings, { signal, onStall, cacheFolder: join(home, "cache") });
}

/** Later settings win. One that names a model or a server replaces all three ways of naming one. */
export function mergeModelSettings(...layers: (ModelSettings | undefined)[]): ModelSettings {
  const merged: ModelSettings = {};
  for (const { model, url, runtime, contextSize, think, sampling } of layers.filter((layer) => layer !== undefined)) {
    if (model ?? url ?? runtime) Object.assign(merged, { model, url, runtime });
    Object.assign(merged, defined({ contextSize, think }), { sampling: { ...merged.sampling, ...defined(sampling) } });
  }
  return merged;
}

/** A stored profile holds for exactly these weights, this template and this runtime. */
export function profileKey({ digest, url, name, templateHash, runtime }: ModelInfo): string {
  return JSON.stringify([digest ?? [url, name], templateHash, runtime]);
}
