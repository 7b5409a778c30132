import type { ModelInfo } from "../protocol/model.ts";
import type { Suspect } from "./diagnosis.ts";

const QUANTISATION = /(?<![a-z\d])(?:[IT]?Q\d\w*|B?F16|F32)/i;
const UNDER_FOUR_BITS = /^[IT]?Q[123]/i;

const CACHE_SETTINGS: Partial<Record<ModelInfo["runtime"], string>> = {
  ollama: "OLLAMA_KV_CACHE_TYPE, in the server's environment, should be f16 or q8_0.",
  "llama-server": "--cache-type-k and --cache-type-v should be f16 or q8_0.",
  openai: "vLLM: --kv-cache-dtype should be auto. LM Studio: K and V Cache Quantization should be off.",
};

/** What spoils calls now and then, which a few probes cannot rule out. */
export function suspectsFor(info: ModelInfo, quantisation = QUANTISATION.exec(info.name)?.[0]): Suspect[] {
  const suspects: Suspect[] = [];
  if (!quantisation || UNDER_FOUR_BITS.test(quantisation)) {
    const what = quantisation ? `Weights quantised to ${quantisation}` : "Weights under 4 bits (not stated here)";
    suspects.push({ what, setting: "The model file should be Q4_K_M, Q4_0 or larger." });
  }
  const cache = CACHE_SETTINGS[info.runtime];
  if (cache) suspects.push({ what: "A quantised KV cache, which no client can see", setting: cache });
  const { temperature = 0 } = info.sampling;
  if (temperature > 1) suspects.push({ what: `A temperature of ${temperature}`, setting: "Try --temperature 0.2." });
  return suspects;
}
