import { defined, type JsonObject } from "../protocol/json.ts";
import type { Sampling } from "../protocol/model.ts";
import { asNumber } from "./fields.ts";

/** The most context that a runtime takes unasked. */
export const MAX_DEFAULT_CONTEXT = 32_768;

const NEUTRAL = { topP: 0.95, topK: 40, minP: 0 };

/** Calls want no randomness, but a model that reasons goes round in circles without some. */
export function defaultSampling(reasons: boolean, recommended: Sampling, chosen: Sampling = {}): Sampling {
  return { temperature: reasons ? 0.6 : 0, ...NEUTRAL, ...defined(recommended), ...defined(chosen) };
}

/** Reads settings under the names that llama.cpp and Ollama use. */
export function readSampling(fields: JsonObject): Sampling {
  // They are stored as 32-bit floats, in which 0.6 is 0.6000000238.
  const read = (value: unknown) => asNumber(Number(asNumber(value)?.toPrecision(6)));
  return defined({
    temperature: read(fields.temperature ?? fields.temp),
    topP: read(fields.top_p),
    topK: read(fields.top_k),
    minP: read(fields.min_p),
  });
}

export function samplingFields(standing: Sampling, requested: Sampling = {}): JsonObject {
  const sampling = { ...standing, ...defined(requested) };
  return defined({
    temperature: sampling.temperature,
    top_p: sampling.topP,
    top_k: sampling.topK,
    min_p: sampling.minP,
    presence_penalty: sampling.presencePenalty,
    frequency_penalty: sampling.frequencyPenalty,
    repeat_penalty: sampling.repeatPenalty,
    seed: sampling.seed,
  });
}
