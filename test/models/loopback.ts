import { hash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "callwright-models-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, server, stop };
}

function listing([path, bytes]) {
  const oid = hash("sha1", Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));
  const lfs = path.endsWith(".json") ? undefined : { oid: hash("sha256", bytes) };
  return { type: "file", path, size: bytes.length, oid, lfs };
}

/** Stands in for Hugging Face in this test. `intercept` answers a request itself by returning something truthy. */
export async function startHub(repos: Record<string, Record<string, Buffer>>) {
  const hub = { requests: [], intercept: (_request, _response) => undefined, downloads: () => [] };
  hub.downloads = () => hub.requests.filter(({ url }) => url.includes("/resolve/"));
  const served = await listen((request, response) => {
    hub.requests.push({ url: request.url, ...request.headers });
    if (hub.intercept(request, response)) return;
    const [, repo, path] =
      /^(?:\/api\/models)?\/([^/]+\/[^/]+)\/(?:tree\/main\?|resolve\/main\/(.*))/.exec(request.url) ?? [];
    const files = Object.entries(repos).find(([name]) => name.toLowerCase() === repo?.toLowerCase())?.[1];
    if (files && !path) return response.end(JSON.stringify(Object.entries(files).map(listing)));
    const bytes = files?.[decodeURIComponent(path)];
    if (!bytes) return response.writeHead(404).end();
    const start = Number(/\d+/.exec(request.headers.range ?? "0"));
    response.writeHead(start ? 206 : 200).end(bytes.subarray(start));
  });
  vi.stubEnv("HF_ENDPOINT", served.url);
  for (const name of ["HF_TOKEN", "http_proxy", "HTTP_PROXY", "no_proxy", "NO_PROXY"]) vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  return Object.assign(hub, served);
}

/** Each model is its entry in `/api/tags`, with `capabilities` and `loaded` added. */
export async function startOllama(models) {
  const shown = [];
  const served = await listen(async (request, response) => {
    const reply = (body) => response.end(JSON.stringify(body));
    if (request.url === "/api/tags") return reply({ models: models.map(({ capabilities, loaded, ...tag }) => tag) });
    if (request.url === "/api/ps") return reply({ models: models.filter(({ loaded }) => loaded) });
    if (request.url !== "/api/show") return response.writeHead(404).end();
    const { model } = await json(request);
    shown.push(model);
    reply({ capabilities: models.find(({ name }) => name === model).capabilities });
  });
  return { label: "Ollama" as const, ...served, shown };
}

export async function startLmStudio(models) {
  const served = await listen((request, response) =>
    request.url === "/api/v1/models" ? response.end(JSON.stringify({ models })) : response.writeHead(404).end(),
  );
  return { label: "LM Studio" as const, ...served };
}
