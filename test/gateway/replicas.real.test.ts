import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { newUser, ROOT } from "../support/cli.ts";
import { writeScriptedGguf } from "../support/scripted-gguf.ts";
import { freePort, startLlamaServer } from "../support/servers.ts";
import { tagged } from "../support/tools.ts";
import { CLIENTS } from "./clients.ts";
import { STOCK } from "./harness.ts";

const REQUESTS = 200;
const KILL_AFTER = 50;

const healthy = (port) => vi.waitFor(() => fetch(`http://127.0.0.1:${port}/health`), 60_000);

async function counter(port, name) {
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  return Number(metrics.match(`\ncallwright_${name} (.+)`)[1]);
}

test("two replicas behind nginx lose no request when one is killed under load", async () => {
  const { workspace, start } = newUser();
  const replies = [tagged("lookup_stock", { sku: "A-104" })];
  const gguf = await writeScriptedGguf(join(workspace, "tiny.gguf"), { replies, contextSize: 2048 });
  await using first = await startLlamaServer(gguf, ["--threads", "1"]);
  await using second = await startLlamaServer(gguf, ["--threads", "1"]);
  const ports = { 11435: await freePort(), 11436: await freePort(), 8000: await freePort() };
  const doomed = start(["serve", "--port", String(ports[11435]), "--url", first.url]);
  start(["serve", "--port", String(ports[11436]), "--url", second.url]);
  await Promise.all([healthy(ports[11435]), healthy(ports[11436])]);

  const example = readFileSync(join(ROOT, "examples/nginx.conf"), "utf8").replace(/\d{4,5}/g, (port) => ports[port]);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  const main = "daemon off; master_process off; pid nginx.pid; events {}";
  writeFileSync(join(workspace, "nginx.conf"), `${main} http { access_log off; ${folders.join(" ")} ${example} }`);
  using _nginx = spawn("nginx", ["-p", workspace, "-c", "nginx.conf", "-e", "error.log"], { stdio: "ignore" });
  await healthy(ports[8000]);

  const target = { url: `http://127.0.0.1:${ports[8000]}` };
  const answers = [];
  let sent = 0;
  async function keepAsking(ask) {
    while (sent++ < REQUESTS)
      answers.push(await ask(target, { question: "?", tools: [STOCK], stream: sent % 2 === 0 }));
  }
  async function killWhileBusy() {
    await vi.waitFor(() => expect(answers.length).toBeGreaterThan(KILL_AFTER), { timeout: 120_000, interval: 1 });
    expect(await counter(ports[11435], "calls_total")).toBeGreaterThan(0);
    doomed.child.kill("SIGKILL");
  }
  const clients = Object.values(CLIENTS);
  await Promise.all([...[...clients, ...clients].map(keepAsking), killWhileBusy()]);

  expect(answers.map(({ calls }) => calls)).toMatchObject(Array(REQUESTS).fill([{ arguments: { sku: "A-104" } }]));
  // Requests were on their way through the replica when it died.
  expect(readFileSync(join(workspace, "error.log"), "utf8")).toContain("while reading response header from upstream");
});
