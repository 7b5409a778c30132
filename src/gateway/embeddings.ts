import * as z from "zod";
import { readBody, text, tokenLimit } from "./dialects/reading.ts";
import { unsupported } from "./failure.ts";
import type { Models } from "./models.ts";

const request = z.object({
  model: text,
  input: z.preprocess((input) => (typeof input === "string" ? [input] : input), z.array(z.string()).min(1)),
  dimensions: tokenLimit,
  encoding_format: z.enum(["float", "base64"]).nullish(),
});

async function embed(models: Models, body: unknown, signal: AbortSignal) {
  const { model: wanted, input: texts, dimensions, encoding_format: encoding } = readBody(request, body);
  const { upstream, info } = models.served;
  if (!upstream)
    throw unsupported(`Making embeddings on the ${info.runtime} runtime`, "Use Ollama or llama-server, with --url.");
  const model = await models.resolve(wanted);
  return { model, encoding, ...(await upstream.embed({ model, texts, dimensions: dimensions ?? undefined }, signal)) };
}

export async function openAiEmbeddings(models: Models, body: unknown, signal: AbortSignal) {
  const { model, encoding, vectors, tokens } = await embed(models, body, signal);
  const data = vectors.map((vector, index) => ({
    object: "embedding",
    index,
    embedding: encoding === "base64" ? new Uint8Array(Float32Array.from(vector).buffer).toBase64() : vector,
  }));
  return { object: "list", model, data, usage: { prompt_tokens: tokens, total_tokens: tokens } };
}

export async function ollamaEmbeddings(models: Models, body: unknown, signal: AbortSignal) {
  const { model, vectors, tokens } = await embed(models, body, signal);
  return { model, embeddings: vectors, prompt_eval_count: tokens };
}
