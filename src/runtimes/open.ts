import { CallwrightError } from "../protocol/errors.ts";
import type { Model, ModelSettings, RuntimeName, Upstream } from "../protocol/model.ts";
import type { Server } from "./http.ts";
import type { StallReport } from "./watchdog.ts";

export interface OpenOptions {
  signal?: AbortSignal;
  /** Directory for data reused between processes: evaluated prompt prefixes, and models' control tokens. */
  cacheFolder?: string;
  /** Called periodically while a request to the server produces no output. */
  onStall?(report: StallReport): void;
}

type ServerRuntime = Exclude<RuntimeName, "embedded">;
type OpenServer = (server: Server, settings: ModelSettings, options: OpenOptions) => Promise<Model>;

const SERVERS: Record<ServerRuntime, { usualUrl?: string; load(): Promise<OpenServer> }> = {
  ollama: { usualUrl: "http://127.0.0.1:11434", load: async () => (await import("./ollama/model.ts")).openOllama },
  "llama-server": {
    usualUrl: "http://127.0.0.1:8080",
    load: async () => (await import("./llama-server.ts")).openLlamaServer,
  },
  openai: { load: async () => (await import("./openai/model.ts")).openOpenAi },
};

/** Opens a model on the server at `url`, or else from a GGUF file. A server's kind is probed unless it is named. */
export async function openRuntime(settings: ModelSettings, options: OpenOptions = {}): Promise<Model> {
  const { model, url, runtime = url ? undefined : "embedded" } = settings;
  if (runtime === "embedded") {
    if (url) throw new CallwrightError("USAGE", "The embedded runtime uses no server. Leave out --url or --runtime.");
    if (!model) throw new CallwrightError("USAGE", "Name a GGUF file with --model, or a server with --url.");
    const { openEmbedded } = await import("./embedded/model.ts");
    return openEmbedded(model, settings, options);
  }

  const address = url ?? (runtime && SERVERS[runtime].usualUrl);
  if (!address) throw new CallwrightError("USAGE", `The ${runtime} runtime needs a server. Name it with --url.`);
  const { Server } = await import("./http.ts");
  const server = new Server(address, process.env.CALLWRIGHT_API_KEY?.trim(), options.onStall);
  try {
    const open = await SERVERS[runtime ?? (await probeRuntime(server, options.signal))].load();
    const opened = await open(server, settings, options);
    const { ollamaServices, openAiServices } = await import("./upstream.ts");
    const upstream: Upstream = {
      ...(opened.info.runtime === "ollama" ? ollamaServices : openAiServices)(server),
      open: (name) => open(server, { ...settings, model: name }, { cacheFolder: options.cacheFolder }),
    };
    return Object.assign(opened, { upstream });
  } catch (error) {
    server.close();
    throw error;
  }
}

async function probeRuntime(server: Server, signal?: AbortSignal): Promise<ServerRuntime> {
  // llama-server comes first, since some of its builds also answer Ollama's list of models.
  if ((await server.find("/props", signal))?.default_generation_settings) return "llama-server";
  const isOllama =
    (await server.find("/api/version", signal))?.version && (await server.find("/api/tags", signal))?.models;
  return isOllama ? "ollama" : "openai";
}
