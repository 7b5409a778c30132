import { globSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { isCompanionFile, partOf } from "./names.ts";
import { RANKED_MODELS, rankedModel } from "./ranked.ts";
import { isReady, modelsFolder, storedModels } from "./stored.ts";

export interface DiskModel {
  /** A hub name for what Callwright downloaded, and otherwise the path. */
  name: string;
  file: string;
  bytes: number;
  /** It is one of the defaults, or its template shows tools. */
  tools: boolean;
}

/** Where LM Studio, llama.cpp, node-llama-cpp and Hugging Face's clients keep their downloads. */
export function otherModelFolders(): string[] {
  const { HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const cache = XDG_CACHE_HOME || join(homedir(), ".cache");
  return [
    join(homedir(), ".lmstudio", "models"),
    join(process.platform === "darwin" ? join(homedir(), "Library", "Caches") : cache, "llama.cpp"),
    join(homedir(), ".node-llama-cpp", "models"),
    HF_HUB_CACHE || join(HF_HOME || join(cache, "huggingface"), "hub"),
  ];
}

/** Callwright's downloads, with the defaults first in their order; then other GGUF files, largest first. */
export async function* diskModels(home: string, otherFolders: string[]): AsyncGenerator<DiskModel> {
  const stored = storedModels(home).filter(isReady);
  const ranked = RANKED_MODELS.flatMap((model) => stored.filter(({ repo }) => rankedModel(repo) === model));
  for (const { name, file, bytes } of ranked) yield { name, file, bytes, tools: true };

  const others = [
    ...stored.filter((model) => !ranked.includes(model)),
    ...[
      ...ggufFiles(modelsFolder(home), "*.gguf"),
      ...otherFolders.flatMap((folder) => ggufFiles(folder, "**/*.gguf")),
    ].sort((a, b) => b.bytes - a.bytes),
  ];
  for (const { name, file, bytes } of others) yield { name, file, bytes, tools: await templateShowsTools(file) };
}

function ggufFiles(folder: string, pattern: string): Omit<DiskModel, "tools">[] {
  const paths = globSync(pattern, { cwd: folder }).filter((path) => !isCompanionFile(basename(path)));
  const models = Map.groupBy(paths.sort(), (path) => partOf(path).stem);
  return [...models.values()].flatMap((parts) => {
    const file = join(folder, parts[0] as string);
    const sizes = parts.flatMap((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.size ?? []);
    if (sizes.length !== partOf(file).count) return [];
    return [{ name: file, file, bytes: sizes.reduce((sum, size) => sum + size) }];
  });
}

async function templateShowsTools(file: string): Promise<boolean> {
  const { gguf } = await import("@huggingface/gguf");
  // A damaged file is no candidate; whoever names it gets the runtime's account of the damage.
  const header = await gguf(file, { allowLocalFile: true }).catch(() => undefined);
  return Object.entries(header?.metadata ?? {}).some(
    ([key, template]) => key.startsWith("tokenizer.chat_template") && /\btools\b/.test(String(template)),
  );
}
