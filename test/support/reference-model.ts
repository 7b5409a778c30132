import { join } from "node:path";
import type { HubName } from "../../src/models/names.ts";
import { pullModel } from "../../src/models/pull.ts";
import { REFERENCE_MODEL } from "../../src/models/ranked.ts";

/** Ignored by git, and kept between runs. */
export const CACHE = join(import.meta.dirname, "../../.cache");

export const SMALL_MODEL = { repo: "HuggingFaceTB/SmolLM2-135M-Instruct", quant: "Q4_0" };

async function cached(name: HubName): Promise<string> {
  return (await pullModel(name, { home: CACHE, confirmDownload: async () => true })).file;
}

/** The path of the model on which everything is measured. The first call downloads 3.4 GB. */
export function referenceModel(): Promise<string> {
  return cached(REFERENCE_MODEL);
}

/** The path of a model that loads and streams quickly, but was not trained for calls. */
export function smallModel(): Promise<string> {
  return cached(SMALL_MODEL);
}
