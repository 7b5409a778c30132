import { CallwrightError } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { RuntimeName } from "../protocol/model.ts";
import { asNumber, asObject, asObjects, asString } from "./fields.ts";

export interface KnownServer {
  label: "Ollama" | "LM Studio";
  url: string;
}

export interface ServedModel {
  name: string;
  server: KnownServer;
  runtime: RuntimeName;
  bytes?: number;
  tools: boolean;
  loaded: boolean;
  /** The server sends its requests on to another machine. */
  cloud: boolean;
}

const PROBE_MS = 10_000;

/** Reads OLLAMA_HOST as Ollama does: the scheme and port may be missing, and it may be an address to listen on. */
export function ollamaUrl(host = process.env.OLLAMA_HOST): string {
  const text = (host ?? "").trim().replace(/^["']|["']$/g, "");
  const bare = !text.includes("://");
  const url = URL.parse(bare ? `http://${text.replace(/^(?=:\d|$)/, "127.0.0.1")}` : text);
  if (!url)
    throw new CallwrightError("INVALID_SETTINGS", `OLLAMA_HOST is not an address: ${text}. Set it to HOST:PORT.`);
  if (bare && !/:\d+(\/|$)/.test(text)) url.port = "11434";
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  return url.href.replace(/\/$/, "");
}

export function usualServers(): KnownServer[] {
  return [
    { label: "Ollama", url: ollamaUrl() },
    { label: "LM Studio", url: "http://127.0.0.1:1234" },
  ];
}

/**
 * A server's chat models, loaded ones first and then in its own order. Undefined when nothing listens at that port of
 * this machine, or something else answers. Silence and network failures throw, so that they never decide a choice.
 */
export async function servedModels(server: KnownServer, signal?: AbortSignal): Promise<ServedModel[] | undefined> {
  const http = await import("./http.ts");
  const client = new http.Server(server.url);
  const timeout = AbortSignal.timeout(PROBE_MS);
  const limit = signal ? AbortSignal.any([signal, timeout]) : timeout;
  const ask: Ask = (path, body) =>
    (body ? client.post(path, body, limit) : client.get(path, limit)).catch((error: unknown) => {
      if (error instanceof http.ServerRefusal) return {};
      throw error;
    });
  try {
    const models = await (server.label === "Ollama" ? ollamaModels(server, ask) : lmStudioModels(server, ask));
    return models?.sort((a, b) => Number(b.loaded) - Number(a.loaded));
  } catch (cause) {
    signal?.throwIfAborted();
    if (client.isLoopback && !timeout.aborted) return undefined;
    const remedy = "Check the server and the network, or use --runtime embedded.";
    throw new CallwrightError("SERVER_UNREACHABLE", `${client.url} does not answer. ${remedy}`, { cause });
  } finally {
    client.close();
  }
}

/** Ollama's `latest` tag may be left out. */
export function findServed(models: ServedModel[], name: string): ServedModel | undefined {
  const wanted = name.toLowerCase();
  return models.find((model) => [wanted, `${wanted}:latest`].includes(model.name.toLowerCase()));
}

type Ask = (path: string, body?: JsonObject) => Promise<JsonObject>;

async function ollamaModels(server: KnownServer, ask: Ask): Promise<ServedModel[] | undefined> {
  const { models } = await ask("/api/tags");
  if (!Array.isArray(models)) return undefined;
  const running = asObjects((await ask("/api/ps")).models);
  const described = asObjects(models).map(async (entry): Promise<ServedModel | undefined> => {
    const name = asString(entry.name);
    const cloud = Boolean(entry.remote_host || entry.remote_model) || /[:-]cloud$/i.test(name);
    // Ollama would ask the other machine about a cloud model.
    const shown = cloud ? {} : await ask("/api/show", { model: name });
    const can = Array.isArray(shown.capabilities) ? shown.capabilities : ["completion"];
    if (!can.includes("completion")) return undefined;
    return {
      name,
      server,
      runtime: "ollama",
      bytes: asNumber(entry.size),
      tools: can.includes("tools"),
      loaded: running.some((model) => model.name === name),
      cloud: cloud || Boolean(shown.remote_host),
    };
  });
  return (await Promise.all(described)).filter((model) => model !== undefined);
}

async function lmStudioModels(server: KnownServer, ask: Ask): Promise<ServedModel[] | undefined> {
  const { models } = await ask("/api/v1/models");
  if (!Array.isArray(models)) return undefined;
  return asObjects(models)
    .filter(({ type }) => type === "llm")
    .map((entry) => ({
      name: asString(entry.key),
      server,
      runtime: "openai",
      bytes: asNumber(entry.size_bytes),
      tools: asObject(entry.capabilities).trained_for_tool_use === true,
      loaded: asObjects(entry.loaded_instances).length > 0,
      cloud: false,
    }));
}
