import { homedir } from "node:os";
import { join } from "node:path";
import type { Model, ModelSettings } from "../protocol/model.ts";
import { type ChooseOptions, chooseModel } from "../session/choose-model.ts";
import type { Places } from "../session/locate-model.ts";
import { mergeModelSettings, openModel } from "../session/open-model.ts";
import { openStore, type Store } from "../store/store.ts";
import { type LoadModel, SharedModel } from "./shared-model.ts";

export interface ServiceOptions {
  home: string;
  /** From the command line: they apply wherever neither the agent nor the page says otherwise. */
  modelSettings?: ModelSettings;
  places?: Places;
  /** Where new projects are made. */
  projects?: string;
  loadModel?: LoadModel;
}

/** What every part of the app shares. */
export interface Services extends AsyncDisposable {
  home: string;
  projects: string;
  store: Store;
  modelSettings: ModelSettings;
  /** For finding a model. They decline every download. */
  choosing: ChooseOptions;
  /** What these settings come to, over those of the command line. Later ones win. */
  resolveModel(layers: (ModelSettings | undefined)[], signal?: AbortSignal): Promise<ModelSettings>;
  openModel(layers: (ModelSettings | undefined)[], signal: AbortSignal): Promise<Model>;
}

export function openServices(options: ServiceOptions): Services {
  const { home, places, modelSettings = {}, projects = join(homedir(), "Callwright") } = options;
  const { loadModel = (settings, signal) => openModel({ ...settings, home, signal }) } = options;
  const resources = new AsyncDisposableStack();
  const store = resources.use(openStore(home));
  const shared = resources.use(new SharedModel(loadModel));
  const choosing = { ...places, home, confirmDownload: async () => false };
  const resolveModel: Services["resolveModel"] = async (layers, signal) =>
    (await chooseModel(mergeModelSettings(modelSettings, ...layers), { ...choosing, signal })).settings;
  return {
    home,
    projects,
    store,
    modelSettings,
    choosing,
    resolveModel,
    openModel: async (layers, signal) => shared.open(await resolveModel(layers, signal), signal),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}
