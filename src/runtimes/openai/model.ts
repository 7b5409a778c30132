import { defined, type JsonObject } from "../../protocol/json.ts";
import type { Model, ModelInfo, ModelSettings } from "../../protocol/model.ts";
import { asNumber, asObject, asObjects, asString } from "../fields.ts";
import type { Server } from "../http.ts";
import type { OpenOptions } from "../open.ts";
import { soleModel } from "../served-model.ts";
import { chatModel } from "./chat.ts";

/** Finds the API under `/v1`, or else at the URL itself, as with `https://host/api/v4`. */
export async function findApi(server: Server, signal?: AbortSignal): Promise<{ base: string; models: JsonObject[] }> {
  const bases = server.url === server.root ? ["/v1", ""] : [];
  for (const base of bases) {
    const list = await server.find(`${base}/models`, signal);
    if (list?.data) return { base, models: asObjects(list.data) };
  }
  return { base: "/v1", models: asObjects((await server.get("/v1/models", signal)).data) };
}

/** LM Studio says what is loaded, and with how much context, only in its own API. */
async function loadedInstances(server: Server, signal?: AbortSignal): Promise<JsonObject[]> {
  const list = server.isLoopback ? await server.find("/api/v1/models", signal) : undefined;
  return asObjects(list?.models).flatMap((model) => (model.type === "llm" ? asObjects(model.loaded_instances) : []));
}

export async function openOpenAi(server: Server, settings: ModelSettings, { signal }: OpenOptions): Promise<Model> {
  const { base, models } = await findApi(server, signal);
  const instances = await loadedInstances(server, signal);
  const loaded = [...instances, ...models.filter((model) => asObject(model.status).value === "loaded")];
  const idsOf = (entries: JsonObject[]) => entries.map(({ id }) => asString(id));
  const name = settings.model ?? soleModel(server.url, idsOf(models), idsOf(loaded));

  const listed = models.find(({ id }) => id === name) ?? {};
  const { context_length: loadedSize } = asObject(instances.find(({ id }) => id === name)?.config);
  const servedSize = asNumber(
    loadedSize ?? listed.max_model_len ?? listed.context_length ?? asObject(listed.meta).n_ctx,
  );
  const info: ModelInfo = {
    name,
    runtime: "openai",
    url: server.url,
    contextSize: asNumber(Math.min(servedSize ?? Infinity, settings.contextSize ?? Infinity)),
    nativeTools: true,
    raw: false,
    sampling: defined(settings.sampling ?? {}),
    think: settings.think,
  };
  return chatModel(server, base, info);
}
