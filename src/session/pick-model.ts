import { totalmem } from "node:os";
import { formatBytes } from "../models/bytes.ts";
import { formatHubName } from "../models/names.ts";
import { diskModels, otherModelFolders } from "../models/on-disk.ts";
import { RANKED_MODELS } from "../models/ranked.ts";
import { findStored } from "../models/stored.ts";
import { CallwrightError, codeOf } from "../protocol/errors.ts";
import type { RuntimeName } from "../protocol/model.ts";
import { servedModels } from "../runtimes/discovery.ts";
import { freeGpuMemory } from "../runtimes/embedded/load.ts";
import { type ChooseOptions, fromHub, inFile, inStore, type Located, onServer, serversOf } from "./locate-model.ts";

export interface Picked {
  located: Located;
  reason: string;
}

/** What the user already has, before anything that must be downloaded. */
export async function pickAnywhere(runtime: RuntimeName | undefined, options: ChooseOptions): Promise<Picked> {
  const served = runtime === "embedded" ? undefined : await pickServed(options);
  return served ?? (await pickOnDisk(options)) ?? (await pickRanked(options));
}

/** Ollama has many models, some of them in the cloud. Any other server's own default is left to its runtime. */
export async function pickOnServer(
  { url, runtime }: { url: string; runtime?: RuntimeName },
  { signal }: ChooseOptions,
): Promise<Picked | undefined> {
  const models = await servedModels({ label: "Ollama", url }, signal);
  if (!models) return undefined;
  const local = models.filter(({ cloud }) => !cloud);
  const model = local.find(({ tools }) => tools) ?? local[0];
  if (!model)
    throw new CallwrightError(
      "MODEL_NOT_FOUND",
      `Ollama at ${url} has no local chat model. Get one with \`ollama pull\`.`,
    );
  const reason = model.tools
    ? "it is on that Ollama and can call tools"
    : "no model on that Ollama has a template for tools";
  return { located: onServer({ ...model, runtime: runtime ?? model.runtime }), reason };
}

async function pickServed(options: ChooseOptions): Promise<Picked | undefined> {
  for (const server of serversOf(options)) {
    const model = (await servedModels(server, options.signal))?.find(({ tools, cloud }) => tools && !cloud);
    if (model) return { located: onServer(model), reason: `it is on your running ${server.label} and can call tools` };
  }
  return undefined;
}

async function pickOnDisk({ home, folders = otherModelFolders(), memory }: ChooseOptions): Promise<Picked | undefined> {
  // The rest is for the context and for everything else that runs.
  const room = 0.7 * (memory?.system ?? systemMemory());
  for await (const { name, file, bytes, tools } of diskModels(home, folders)) {
    if (!tools || bytes > room) continue;
    const stored = findStored(home, name);
    return { located: stored ? inStore(stored) : inFile(file), reason: "it is already on disk and can call tools" };
  }
  return undefined;
}

/** Downloads the best default that fits this machine and that the hub serves. */
export async function pickRanked(options: ChooseOptions): Promise<Picked> {
  // The engine takes half a second to load, so the GPU is looked at only just before a download.
  const memory = options.memory ?? { system: systemMemory(), gpu: await freeGpuMemory() };
  const fitting = RANKED_MODELS.filter((model) => model.fits(memory));
  const sizes = `${formatBytes(memory.system)} of memory, ${memory.gpu ? `${formatBytes(memory.gpu)} free on the` : "no"} GPU`;
  if (fitting.length === 0)
    throw new CallwrightError(
      "MODEL_TOO_LARGE",
      `No default model fits this machine (${sizes}). Use --model or --url.`,
    );

  const refused: string[] = [];
  for (const model of fitting) {
    try {
      const located = await fromHub(model, options);
      const passedOver = refused.length ? `; the hub does not serve ${refused.join(" or ")}` : "";
      return { located, reason: `it is the best default for this machine (${sizes})${passedOver}` };
    } catch (error) {
      // Only the hub's own refusal moves down the list. An outage must not decide which model is kept.
      if (codeOf(error) !== "MODEL_NOT_FOUND") throw error;
      refused.push(formatHubName(model));
    }
  }
  throw new CallwrightError("MODEL_NOT_FOUND", `The hub does not serve ${refused.join(" or ")}. Use --model or --url.`);
}

function systemMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}
