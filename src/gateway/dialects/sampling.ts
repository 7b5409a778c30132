import * as z from "zod";
import type { Sampling } from "../../protocol/model.ts";
import { number } from "./reading.ts";

export const samplingFields = z.object({
  temperature: number,
  top_p: number,
  top_k: number,
  min_p: number,
  presence_penalty: number,
  frequency_penalty: number,
  repeat_penalty: number,
  repetition_penalty: number,
  seed: number,
});

export function samplingOf(fields: z.output<typeof samplingFields>): Sampling {
  return {
    temperature: fields.temperature ?? undefined,
    topP: fields.top_p ?? undefined,
    topK: fields.top_k ?? undefined,
    minP: fields.min_p ?? undefined,
    presencePenalty: fields.presence_penalty ?? undefined,
    frequencyPenalty: fields.frequency_penalty ?? undefined,
    repeatPenalty: fields.repeat_penalty ?? fields.repetition_penalty ?? undefined,
    // A negative seed asks llama.cpp and Ollama for a random one.
    seed: (fields.seed ?? -1) < 0 ? undefined : (fields.seed ?? undefined),
  };
}

export const stopSequences = z
  .preprocess((value) => (typeof value === "string" ? [value] : (value ?? [])), z.array(z.string().max(256)).max(64))
  .transform((sequences) => sequences.filter(Boolean));
