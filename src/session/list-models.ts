import { readChoice } from "../models/choice.ts";
import { diskModels, otherModelFolders } from "../models/on-disk.ts";
import { isReady, storedModels } from "../models/stored.ts";
import { servedModels } from "../runtimes/discovery.ts";
import { type Places, serversOf } from "./locate-model.ts";

export interface ListedModel {
  /** What `--model` takes. */
  name: string;
  where: "disk" | "unfinished" | "Ollama" | "Ollama cloud" | "LM Studio";
  file?: string;
  url?: string;
  bytes?: number;
  /** Known to be trained for tool calls. */
  tools: boolean;
  /** Used when no model is named. */
  chosen: boolean;
}

/** Every model at hand, in the order in which one would be picked. A server that fails to answer is left out. */
export async function listModels(options: Places & { home: string; signal?: AbortSignal }): Promise<ListedModel[]> {
  const { home, folders = otherModelFolders(), signal } = options;
  const [choice, onDisk, ...served] = await Promise.all([
    readChoice(home),
    Array.fromAsync(diskModels(home, folders)),
    ...serversOf(options).map((server) => servedModels(server, signal).catch(() => signal?.throwIfAborted())),
  ]);
  const models: Omit<ListedModel, "chosen">[] = [
    ...served
      .flatMap((models) => models ?? [])
      .map(({ name, server, bytes, tools, cloud }) => {
        return { name, where: cloud ? ("Ollama cloud" as const) : server.label, url: server.url, bytes, tools };
      }),
    ...onDisk.map((model) => ({ ...model, where: "disk" as const })),
    ...storedModels(home)
      .filter((model) => !isReady(model))
      .map(({ name, bytes }) => ({ name, where: "unfinished" as const, bytes, tools: false })),
  ];
  return models.map((model) => ({ ...model, chosen: model.name === choice?.model && model.url === choice.url }));
}
