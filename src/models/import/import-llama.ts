import { GGMLFileQuantizationType } from "@huggingface/gguf";
import { z } from "zod";
import type { Sampling } from "../../protocol/model.ts";
import { field, type Metadata, writeGguf } from "./gguf-writer.ts";
import { llamaMetadata, readLlamaConfig } from "./llama-config.ts";
import { llamaTensors } from "./llama-tensors.ts";
import { ENCODINGS } from "./quantize.ts";
import { openTensors } from "./safetensors.ts";
import { readJson } from "./source-files.ts";
import { tokenizerMetadata } from "./tokenizer.ts";

export type ImportQuant = keyof typeof ENCODINGS;

/** Every file that the import reads besides the weights. */
export const DESCRIPTION_FILES = [
  "config.json",
  "generation_config.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "chat_template.jinja",
];

export interface ImportOptions {
  name: string;
  quant: ImportQuant;
  /** Takes the place of what generation_config.json says. */
  sampling?: Sampling;
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

const GenerationConfig = z.object({
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  top_k: z.int().nullish(),
  min_p: z.number().nullish(),
});

/**
 * Checks everything but the weights, so that a model that cannot be imported is refused before they are fetched.
 * The result converts the folder's safetensors to a GGUF file.
 */
export async function prepareImport(
  folder: string,
  options: ImportOptions,
): Promise<(target: string) => Promise<void>> {
  const config = await readLlamaConfig(folder);
  const metadata: Metadata = {
    ...llamaMetadata(config),
    "general.name": field.text(options.name),
    "general.file_type": field.count(GGMLFileQuantizationType[options.quant]),
    "general.quantization_version": field.count(2),
    ...(await samplingMetadata(folder, options.sampling)),
    ...(await tokenizerMetadata(folder, config)),
  };
  return async (target) => {
    await using files = new AsyncDisposableStack();
    const tensors = llamaTensors(config, await openTensors(folder, files), ENCODINGS[options.quant]);
    await writeGguf(target, metadata, tensors, (done, total) => {
      options.signal?.throwIfAborted();
      options.onProgress?.(done, total);
    });
  };
}

async function samplingMetadata(folder: string, sampling: Sampling = {}): Promise<Metadata> {
  const config = await readJson(folder, "generation_config.json", GenerationConfig);
  return {
    "general.sampling.temp": field.float(sampling.temperature ?? config.temperature),
    "general.sampling.top_p": field.float(sampling.topP ?? config.top_p),
    "general.sampling.top_k": field.integer(sampling.topK ?? config.top_k),
    "general.sampling.min_p": field.float(sampling.minP ?? config.min_p),
  };
}
