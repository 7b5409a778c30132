import { statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { expandTilde } from "../config/home.ts";
import type { Choice } from "../models/choice.ts";
import { type HubName, namesFile, namesHubOnly, parseHubName } from "../models/names.ts";
import type { PullOptions } from "../models/pull.ts";
import { type Memory, rankedModel } from "../models/ranked.ts";
import { findStored, type ReadyModel } from "../models/stored.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { ModelSettings, Sampling } from "../protocol/model.ts";
import { findServed, type KnownServer, type ServedModel, servedModels, usualServers } from "../runtimes/discovery.ts";

/** Where models are looked for. Each defaults to this machine's usual places. */
export interface Places {
  servers?: KnownServer[];
  /** Other programs' folders of GGUF files. */
  folders?: string[];
}

export interface ChooseOptions extends PullOptions, Places {
  memory?: Memory;
}

export interface Located {
  choice: Omit<Choice, "automatic">;
  /** For the embedded runtime. */
  file?: string;
  /** What the model's card recommends, where its file may not say. */
  sampling?: Sampling;
}

export function serversOf({ servers }: Places): KnownServer[] {
  return servers ?? usualServers();
}

/** The address given, or the usual one of the runtime that is named. */
export function serverAddress({ url, runtime }: ModelSettings, places: Places): string | undefined {
  if (url && runtime === "embedded")
    throw new CallwrightError("USAGE", "The embedded runtime has no address. Leave out --url or --runtime.");
  if (url || !runtime || runtime === "embedded") return url;
  if (runtime === "llama-server") return "http://127.0.0.1:8080";
  const ollama = runtime === "ollama" && serversOf(places).find(({ label }) => label === "Ollama");
  if (ollama) return ollama.url;
  throw new CallwrightError("USAGE", `The ${runtime} runtime needs the server's address. Add --url.`);
}

export function inFile(file: string): Located {
  return { choice: { model: file, runtime: "embedded" }, file };
}

export function inStore({ name, repo, file }: ReadyModel): Located {
  return { choice: { model: name, runtime: "embedded" }, file, sampling: rankedModel(repo)?.sampling };
}

export function onServer({ name, server, runtime }: ServedModel): Located {
  return { choice: { model: name, url: server.url, runtime } };
}

export async function fromHub(name: HubName, options: PullOptions): Promise<Located> {
  const { pullModel } = await import("../models/pull.ts");
  return inStore(await pullModel(name, options));
}

/** A name that is no path means the first of these that exists: a download, a running server's model, a repository. */
export async function locateNamed(
  settings: ModelSettings & { model: string },
  options: ChooseOptions,
): Promise<Located> {
  const { model, url, runtime } = settings;
  if (url) return { choice: { model, url, runtime } };
  if (namesFile(model)) {
    const file = resolve(expandTilde(model));
    if (isFile(file)) return inFile(file);
    throw new CallwrightError("MODEL_NOT_FOUND", `There is no model file at ${file}. Name a GGUF file.`);
  }
  const stored = findStored(options.home, model);
  if (stored) return inStore(stored);
  for (const server of namesHubOnly(model) || runtime ? [] : serversOf(options)) {
    const served = findServed((await servedModels(server, options.signal)) ?? [], model);
    if (served) return onServer(served);
  }
  const hubName = parseHubName(model);
  if (!hubName) {
    const remedy = "Start the server that has it, or name a GGUF file or a Hugging Face OWNER/NAME";
    throw new CallwrightError("MODEL_NOT_FOUND", `\`callwright models\` lists no model named "${model}". ${remedy}.`);
  }
  // Loads the engine, so that an install without one fails now and not after the download.
  await (await import("../runtimes/embedded/load.ts")).freeGpuMemory();
  return fromHub(hubName, options);
}

/** The remembered model or an error: never another model, and never a download. */
export async function locateChoice(choice: Choice, options: ChooseOptions): Promise<Located> {
  const { model, url } = choice;
  const gone = (code: "MODEL_NOT_FOUND" | "SERVER_UNREACHABLE", fault: string, remedy: string) =>
    new CallwrightError(
      code,
      `Your model ${model} ${fault}. ${remedy}, or choose another with \`callwright models use\`.`,
    );

  if (!url) {
    if (isAbsolute(model) && isFile(model)) return inFile(model);
    const stored = findStored(options.home, model);
    if (stored) return inStore(stored);
    throw gone("MODEL_NOT_FOUND", "is no longer on disk", "Get it again");
  }
  const server =
    choice.runtime === "ollama"
      ? { label: "Ollama" as const, url }
      : serversOf(options).find((usual) => usual.url === url);
  if (!server) return { choice };
  const models = await servedModels(server, options.signal);
  if (!models) throw gone("SERVER_UNREACHABLE", `needs ${server.label}, which is not running at ${url}`, "Start it");
  const served = findServed(models, model);
  if (served && !(served.cloud && choice.automatic)) return onServer(served);
  throw gone("MODEL_NOT_FOUND", served ? "now runs in the cloud" : `is no longer on ${server.label}`, "Get it again");
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
