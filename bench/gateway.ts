// What `callwright serve` adds to a request, beside forge's proxy, against a stub on loopback.
// Usage: node bench/gateway.ts [speed] [streams] [memory]. forge is `pip install forge-guardrails`.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { Agent, type IncomingMessage, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../test/support/servers.ts";
import { COMMAND, median, printTable } from "./measure.ts";

const CLIENTS = 16;
const STREAMS = 500;
const NEW_SCHEMAS = 100_000;

using resources = new DisposableStack();
const home = resources.use(mkdtempDisposableSync(join(tmpdir(), "callwright-bench-"))).path;
const agent = resources.adopt(new Agent({ keepAlive: true }), (used) => used.destroy());
/** forge closes each connection, even after it has promised to keep it. */
let forge: string | undefined;

async function start(program: string, args: (port: string) => string[]): Promise<string> {
  const port = String(await freePort());
  const env = { PATH: process.env.PATH, HOME: home, CALLWRIGHT_HOME: home };
  const child = resources.use(spawn(program, args(port), { env, stdio: "ignore" }));
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`${args(port).join(" ")} did not start.`);
    await sleep(50);
  }
  return url;
}

const stub = await start(process.execPath, (port) => [join(import.meta.dirname, "gateway-stub.ts"), port]);

const startGateway = () => start(process.execPath, (port) => [COMMAND, "serve", "--port", port, "--url", stub]);

function body({ tools = 3, historyKb = 0, say = "Read a.txt", stream = true, salt = "" }): Buffer {
  const properties = {
    path: { type: "string", description: "Relative to the project's root." },
    mode: { type: "string", enum: ["read", "write", "append"] },
    [`lines${salt}`]: { type: "array", items: { type: "integer", minimum: 1 }, description: "Which lines to use." },
  };
  const offered = Array.from({ length: tools }, (_, index) => ({
    name: `tool_${index}`,
    description: `Does job number ${index} on one file of the project, and reports what it found there.`,
    parameters: { type: "object", properties, required: ["path"] },
  }));
  const history = Array.from({ length: historyKb / 2 }, (_, index) => {
    const call = { id: `call_${index}`, type: "function", function: { name: "tool_0", arguments: '{"path":"b.ts"}' } };
    return [
      { role: "assistant", content: "Reading on.", tool_calls: [call] },
      { role: "tool", tool_call_id: call.id, content: `if (a[${index}] < b) log("<b>", c);\n`.repeat(52) },
    ];
  });
  const messages = [{ role: "user", content: say }, ...history.flat()];
  const wrapped = offered.map((tool) => ({ type: "function", function: tool }));
  return Buffer.from(JSON.stringify({ model: "stub", messages, tools: wrapped, stream }));
}

/** Sends one request, and gives the milliseconds until `expected` came and until the end. */
async function ask(url: string, data: Buffer, expected = "a.txt"): Promise<{ firstMs: number; endMs: number }> {
  const started = performance.now();
  const sent = request(`${url}/v1/chat/completions`, { method: "POST", agent: url !== forge && agent });
  const [response] = (await once(sent.end(data), "response")) as [IncomingMessage];
  let text = "";
  let firstMs = 0;
  for await (const chunk of response) {
    text += chunk;
    if (!firstMs && text.includes(expected)) firstMs = performance.now() - started;
  }
  if (!firstMs || text.includes('"error"')) throw new Error(`${url} answered ${response.statusCode}: ${text}`);
  return { firstMs, endMs: performance.now() - started };
}

/** Keeps every client busy while `next` gives requests, and returns how many were answered each second. */
async function load(url: string, next: () => Buffer | undefined): Promise<number> {
  const started = performance.now();
  let count = 0;
  const client = async () => {
    for (let data = next(); data; data = next(), count++) await ask(url, data);
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return (count * 1000) / (performance.now() - started);
}

function loadFor(ms: number, url: string, data: Buffer): Promise<number> {
  const end = performance.now() + ms;
  return load(url, () => (performance.now() < end ? data : undefined));
}

/** The median delay over asking the stub directly. The servers take turns, so that noise falls on all alike. */
async function added(urls: string[], time: (url: string) => Promise<number>): Promise<number[]> {
  const times = [stub, ...urls].map((url) => ({ url, all: [] as number[] }));
  for (let round = 0; round < 100; round++) for (const { url, all } of times) all.push(await time(url));
  const [direct = 0, ...through] = times.map(({ all }) => median(all));
  return through.map((ms) => ms - direct);
}

async function speed(): Promise<void> {
  const proxies = new Map([["Callwright", await startGateway()]]);
  if (spawnSync("python3", ["-c", "import forge.proxy"]).status === 0) {
    const flags = ["-m", "forge.proxy", "--backend", "openai", "--backend-url", stub, "--no-serialize"];
    forge = await start("python3", (port) => [...flags, "--port", port]);
    proxies.set("forge", forge);
  } else console.log("forge is missing: the python3 on PATH does not have forge-guardrails.\n");

  const urls = [...proxies.values()];
  const rows: (string | number)[][] = [];
  const sizes = { "3 tools": {}, "100 tools, 200 kB": { tools: 100, historyKb: 200 } };
  for (const [name, size] of Object.entries(sizes)) {
    for (const stream of [false, true]) {
      const data = body({ ...size, stream });
      const label = `${name}${stream ? ", streamed" : ""}`;
      const rates: number[][] = urls.map(() => []);
      // The first round warms up.
      for (let round = 0; round < 4; round++)
        for (const [index, url] of urls.entries()) rates[index]?.push(await loadFor(1500, url, data));
      rows.push([label, "requests a second", ...rates.map((rounds) => median(rounds.slice(1)))]);
      rows.push([label, "added ms", ...(await added(urls, async (url) => (await ask(url, data)).endMs))]);
    }
    const talk = body({ ...size, say: "#talk" });
    const firstToken = await added(urls, async (url) => (await ask(url, talk, "word")).firstMs);
    rows.push([name, "added ms to the first token", ...firstToken]);
  }
  printTable(["Request", "Measure", ...proxies.keys()], rows);
}

async function gauge(url: string, name: string): Promise<number> {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return Number(metrics.match(new RegExp(`^callwright_${name} (.+)`, "m"))?.[1]);
}

const residentMb = async (url: string) => (await gauge(url, "resident_bytes")) / 1e6;

async function streams(): Promise<void> {
  const url = await startGateway();
  const data = body({ say: "#linger" });
  const ended = Promise.all(Array.from({ length: STREAMS }, () => ask(url, data, "word")));
  let [open, megabytes] = [0, 0];
  while (!(await Promise.race([ended, sleep(250)]))) {
    open = Math.max(open, await gauge(url, "active_requests"));
    megabytes = Math.max(megabytes, await residentMb(url));
  }
  printTable(["Streams open at once", "Most resident MB"], [[open, megabytes]]);
}

async function memory(): Promise<void> {
  const url = await startGateway();
  const rows: number[][] = [];
  for (let sent = 0; sent < NEW_SCHEMAS; ) {
    const end = sent + NEW_SCHEMAS / 5;
    await load(url, () => (sent < end ? body({ salt: String(sent++) }) : undefined));
    rows.push([sent, await residentMb(url)]);
  }
  printTable(["Requests, each with new schemas", "Resident MB"], rows);
}

const chosen = process.argv.slice(2);
for (const part of [speed, streams, memory]) if (!chosen.length || chosen.includes(part.name)) await part();
