import type { Sampling } from "../protocol/model.ts";
import { type HubName, sameText } from "./names.ts";

/** In bytes. */
export interface Memory {
  system: number;
  /** Free memory of the GPU, or unified memory; 0 without either. */
  gpu: number;
}

export interface RankedModel extends Required<HubName> {
  fits(memory: Memory): boolean;
  /** As its model card recommends. */
  sampling: Sampling;
}

/** The card's settings for precise work; those for chat penalise repetition, which code and paths are full of. */
const QWEN_SAMPLING = { temperature: 0.6, topP: 0.95, topK: 20, minP: 0 };

export const REFERENCE_MODEL: RankedModel = {
  repo: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
  quant: "Q4_0",
  fits: ({ system, gpu }) => Math.max(system, gpu) >= 2e9,
  sampling: { temperature: 0 },
};

/** The defaults, best first. */
export const RANKED_MODELS: RankedModel[] = [
  { repo: "unsloth/Qwen3.5-9B-GGUF", quant: "Q4_K_M", fits: ({ gpu }) => gpu >= 8e9, sampling: QWEN_SAMPLING },
  {
    repo: "unsloth/Qwen3.5-4B-GGUF",
    quant: "Q4_K_M",
    fits: ({ system, gpu }) => system >= 6e9 || gpu >= 4e9,
    sampling: QWEN_SAMPLING,
  },
  REFERENCE_MODEL,
];

export function rankedModel(repo: string): RankedModel | undefined {
  return RANKED_MODELS.find((model) => sameText(model.repo, repo));
}
