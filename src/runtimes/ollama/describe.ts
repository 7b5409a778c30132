import { totalmem } from "node:os";
import { CallwrightError } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/json.ts";
import type { ModelInfo, ModelSettings } from "../../protocol/model.ts";
import { asNumber, asObject, asObjects, asString } from "../fields.ts";
import { type Server, ServerRefusal } from "../http.ts";
import { shortHash } from "../raw.ts";
import { defaultSampling, MAX_DEFAULT_CONTEXT, readSampling } from "../sampling.ts";
import { listNames, soleModel } from "../served-model.ts";

const MIN_DEFAULT_CONTEXT = 4096;
const USABLE_MEMORY = 0.7;
/** A key and a value, of 16 bits each. */
const CACHE_BYTES_PER_DIMENSION = 4;

/** What Ollama says of a model without loading it. */
export interface Description {
  info: ModelInfo;
  /** The model's own stop sequences, which a request's would replace. */
  stops: string[];
  canThink: boolean;
  /** Ollama passes its requests on to another machine. */
  isRemote: boolean;
}

export const isRemote = (entry: JsonObject) => Boolean(entry.remote_host || entry.remote_model);
const nameOf = (entry: JsonObject) => asString(entry.name);

export async function describeModel(
  server: Server,
  settings: ModelSettings,
  signal?: AbortSignal,
): Promise<Description> {
  const [tags, running] = await Promise.all([server.get("/api/tags", signal), server.find("/api/ps", signal)]);
  const models = asObjects(tags.models);
  const local = models.filter((entry) => !isRemote(entry)).map(nameOf);
  const name = settings.model ?? soleModel(server.url, local, asObjects(running?.models).map(nameOf));
  const entry = models.find((model) => [name, `${name}:latest`].includes(nameOf(model))) ?? {};

  const shown = await server.post("/api/show", { model: name }, signal).catch((error: unknown) => {
    if (!(error instanceof ServerRefusal && error.status === 404)) throw error;
    const others = local.length > 0 ? `, or choose among ${listNames(local)}` : "";
    throw new CallwrightError("MODEL_NOT_FOUND", `Ollama at ${server.url} has no model ${name}. Pull it${others}.`);
  });
  const parameters = [...asString(shown.parameters).matchAll(/^(\w+)\s+(.+)$/gm)].map(
    ([, key = "", value = ""]) => [key, readParameter(value)] as const,
  );
  const capabilities = [shown.capabilities].flat();
  const canThink = capabilities.includes("thinking");
  const renderer = asString(shown.modelfile).match(/^(RENDERER|PARSER) .*/gm) ?? [];
  const info: ModelInfo = {
    name,
    runtime: "ollama",
    url: server.url,
    contextSize: chooseContext(asObject(shown.model_info), settings.contextSize, spareMemory(server, entry)),
    parameters: asNumber(asObject(shown.model_info)["general.parameter_count"]),
    digest: asString(entry.digest) || undefined,
    templateHash: shortHash([asString(shown.template), ...renderer].join("\n")),
    nativeTools: capabilities.includes("tools"),
    raw: false,
    sampling: defaultSampling(canThink, readSampling(Object.fromEntries(parameters)), settings.sampling),
    think: settings.think,
  };
  const stops = parameters.filter(([key]) => key === "stop").map(([, value]) => String(value));
  return { info, stops, canThink, isRemote: isRemote(entry) || isRemote(shown) };
}

/** Strings are quoted as in Go, which is JSON for all but rare escapes. */
function readParameter(text: string): string | number {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** What the weights leave for the attention cache. Another machine's memory is unknown. */
function spareMemory(server: Server, entry: JsonObject): number {
  return server.isLoopback ? totalmem() * USABLE_MEMORY - (asNumber(entry.size) ?? 0) : Infinity;
}

/** The size asked for, or else 32k halved until it fits. Ollama gives no more than the trained size. */
function chooseContext(facts: JsonObject, asked: number | undefined, spare: number): number {
  const fact = (key: string) => asNumber(facts[`${facts["general.architecture"]}.${key}`]);
  let size = Math.min(fact("context_length") ?? Infinity, asked ?? MAX_DEFAULT_CONTEXT);
  if (asked) return size;

  const heads = fact("attention.head_count") ?? 1;
  const headSize = fact("attention.key_length") ?? (fact("embedding_length") ?? 0) / heads;
  const layers = (fact("block_count") ?? 0) / (fact("full_attention_interval") ?? 1);
  // The count is a list where layers differ, and such models have small caches.
  const bytesPerToken = layers * (fact("attention.head_count_kv") ?? 1) * headSize * CACHE_BYTES_PER_DIMENSION;
  while (size >= 2 * MIN_DEFAULT_CONTEXT && size * bytesPerToken > spare) size = Math.floor(size / 2);
  return size;
}
