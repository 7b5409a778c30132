import { once } from "node:events";
import { existsSync } from "node:fs";
import { hostname, networkInterfaces } from "node:os";
import { styleText } from "node:util";
import { homeFolder } from "../config/home.ts";
import { gatewayRoutes } from "../gateway/routes.ts";
import { isLoopback } from "../http/guards.ts";
import { listen, urlHost } from "../http/listen.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { ModelInfo, ModelProfile } from "../protocol/model.ts";
import { printable, printableLine } from "../protocol/printable.ts";
import { profileKey } from "../session/open-model.ts";
import { databaseFile } from "../store/database.ts";
import { openStore } from "../store/store.ts";
import { clientSettings, KEY_VARIABLE } from "./client-settings.ts";
import { type ModelFlags, modelSettingsOf } from "./flags.ts";
import { catchInterrupt } from "./interrupt.ts";
import { openModelInTerminal } from "./model.ts";

interface ServeFlags extends ModelFlags {
  port?: number;
  host?: string;
  allowHost?: string[];
  record?: boolean;
  concurrency?: number;
  queue?: number;
  /** In megabytes. */
  maxBody?: number;
}

/** The one after Ollama's. */
const DEFAULT_PORT = 11435;
/** Within the 30 seconds that Kubernetes allows. */
const GRACE_MS = 25_000;
const PRUNE_MS = 3_600_000;

export async function serveCommand(flags: ServeFlags): Promise<void> {
  const { port = DEFAULT_PORT, host = "127.0.0.1", allowHost = [], concurrency, queue, maxBody } = flags;
  const key = process.env[KEY_VARIABLE]?.trim();
  const isLocal = isLoopback(urlHost(host));
  if (!isLocal && !key)
    throw new CallwrightError("USAGE", `Other machines could reach ${host}. Set ${KEY_VARIABLE} to a key for clients.`);

  using interrupt = catchInterrupt();
  // With nothing to record and no profile to read, a replica can run on a read-only disk.
  using store = flags.record || existsSync(databaseFile(homeFolder())) ? openStore(homeFolder()) : undefined;
  await using model = await openModelInTerminal(modelSettingsOf(flags), { yes: flags.yes, signal: interrupt.signal });
  const profiles = new Map<ModelInfo, ModelProfile | undefined>();
  const routes = gatewayRoutes({
    model,
    profile: (info) => profiles.getOrInsertComputed(info, () => store?.modelProfiles.get(profileKey(info))),
    concurrency,
    queue,
    maxBodyBytes: maxBody && maxBody * 1_000_000,
    key,
    hosts: [...allowHost, ...(isLocal ? [] : [host, ...ownNames()])].map(urlHost),
    journal: flags.record ? store?.journal : undefined,
    log,
  });
  using _pruning = flags.record ? setInterval(() => store?.prune(), PRUNE_MS) : undefined;
  await using server = await listen(routes, { port, host, graceMs: GRACE_MS });

  announce(server.url, model.info, Boolean(key));
  if (!interrupt.signal.aborted) await once(interrupt.signal, "abort");
  log({ event: "stopping", graceMs: GRACE_MS });
}

function log(entry: object): void {
  process.stderr.write(`${JSON.stringify({ time: new Date(), ...entry })}\n`);
}

function ownNames(): string[] {
  const interfaces = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return [hostname(), ...interfaces.map(({ address }) => address)];
}

function announce(address: string, model: ModelInfo, needsKey: boolean): void {
  const url = address.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${urlHost(hostname())}:`);
  const context = model.contextSize ? `, ${model.contextSize} tokens of context` : "";
  const settings = clientSettings({ url, model, needsKey }).map(
    ([place, text]) => `${styleText("bold", `${place}:`)}\n${printable(text)}\n`,
  );
  console.log(
    [`Serving ${printableLine(model.name)} (${model.runtime}${context}) at ${url}\n`, ...settings].join("\n"),
  );
}
