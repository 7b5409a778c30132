import { CallwrightError } from "../protocol/errors.ts";
import { defined, type Json, type JsonObject } from "../protocol/json.ts";
import type { Embeddings, Upstream } from "../protocol/model.ts";
import { asNumber, asObject, asObjects, asString } from "./fields.ts";
import { type Server, ServerRefusal } from "./http.ts";
import { isRemote } from "./ollama/describe.ts";
import { findApi } from "./openai/model.ts";

type Services = Omit<Upstream, "open">;

export function ollamaServices(server: Server): Services {
  return {
    async models() {
      // Naming a model must not be enough to send a prompt off the machine.
      const local = asObjects((await server.get("/api/tags")).models).filter((entry) => !isRemote(entry));
      return local.map(({ name }) => asString(name));
    },
    async embed({ model, texts, dimensions }, signal) {
      const body = { model, input: texts, truncate: false, ...defined({ dimensions }) };
      const answer = await postForEmbeddings(server, "/api/embed", body, signal);
      return checked(server, answer.embeddings, texts.length, dimensions, answer.prompt_eval_count);
    },
  };
}

export function openAiServices(server: Server): Services {
  let base: string | undefined;
  return {
    models: async () => (await findApi(server)).models.map(({ id }) => asString(id)),
    async embed({ model, texts, dimensions }, signal) {
      base ??= (await findApi(server, signal)).base;
      const body = { model, input: texts, ...defined({ dimensions }) };
      const answer = await postForEmbeddings(server, `${base}/embeddings`, body, signal);
      const rows = asObjects(answer.data).sort((a, b) => Number(a.index) - Number(b.index));
      const vectors = rows.map(({ embedding }) => embedding);
      return checked(server, vectors, texts.length, dimensions, asObject(answer.usage).prompt_tokens);
    },
  };
}

async function postForEmbeddings(server: Server, path: string, body: Json, signal: AbortSignal): Promise<JsonObject> {
  try {
    return await server.post(path, body, signal);
  } catch (error) {
    if (!(error instanceof ServerRefusal && [404, 501].includes(error.status))) throw error;
    throw new CallwrightError("UNSUPPORTED", `The server makes no embeddings with this model. ${error.message}`);
  }
}

function checked(
  server: Server,
  vectors: unknown,
  count: number,
  size: number | undefined,
  tokens: unknown,
): Embeddings {
  if (!Array.isArray(vectors) || vectors.length !== count || !vectors.every(Array.isArray))
    throw new CallwrightError("SERVER_ERROR", `${server.url} did not give one embedding for each text.`);
  if (size && vectors.some((vector) => vector.length !== size))
    throw new CallwrightError("UNSUPPORTED", `${server.url} cannot make embeddings of ${size} dimensions.`);
  return { vectors, tokens: asNumber(tokens) ?? 0 };
}
