import { once } from "node:events";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { RunState } from "../../src/protocol/run-state.ts";
import { openStore } from "../../src/store/store.ts";
import { newUser, scriptedServer } from "../support/cli.ts";
import { writeScriptedGguf } from "../support/scripted-gguf.ts";
import { calling, tagged } from "../support/tools.ts";
import { CLIENTS } from "./clients.ts";
import { HELLO, STOCK } from "./harness.ts";

async function serve(user, ...flags) {
  const running = user.start(["serve", "--port", "0", ...flags]);
  const [announced] = await Promise.race([once(running.child.stdout, "data"), running.then(({ stderr }) => [stderr])]);
  expect(String(announced)).toMatch(/^Serving .* at http:\/\/127\.0\.0\.1:\d+\n/);
  return { running, url: String(announced).match(/http:\S+/)[0] };
}

test("serves, logs no content, records, and lets an open request finish when it is stopped", async () => {
  const user = newUser();
  const [asked, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const slowly = () => {
    asked.resolve();
    return released.promise;
  };
  const upstream = await scriptedServer([calling("lookup_stock", { sku: "private" }), slowly]);
  const { running, url } = await serve(user, "--record", ...upstream.flags);

  const reply = CLIENTS.chat({ url }, { question: "A private question", tools: [STOCK], stream: true });
  await asked.promise;
  expect(await (await fetch(`${url}/metrics`)).text()).toContain("callwright_active_requests 1");
  running.child.kill("SIGTERM");
  await vi.waitFor(() => expect(fetch(`${url}/health`)).rejects.toThrow(), 20_000);
  released.resolve(calling("lookup_stock", { sku: "A-104" }));
  expect((await reply).calls).toMatchObject([{ arguments: { sku: "A-104" } }]);

  const { code, stdout, stderr } = await running;
  expect(code).toBe(0);
  for (const client of ["opencode", "Codex", "Claude Code", "Continue", "Open WebUI"]) expect(stdout).toContain(client);
  expect(stderr).not.toMatch(/private|A-104|lookup_stock/);
  const logged = JSON.parse(stderr.trim().split("\n").at(-1));
  expect(logged).toMatchObject({ api: "chat", status: 200, attempts: 2, calls: 1, problems: ["VALIDATION_ERROR"] });

  using store = openStore(user.home);
  const run = RunState.from(store.runs.events(logged.id));
  expect([run.started.agent, run.task.text, run.stop.why]).toEqual(["gateway", "A private question", "answered"]);
  expect(run.task.calls).toMatchObject([{ call: { name: "lookup_stock" }, outcome: { error: { code: "SKIPPED" } } }]);
});

test("serves the embedded runtime, counts its tokens exactly, and keeps nothing unasked", async () => {
  const user = newUser();
  const replies = [tagged("lookup_stock", { sku: "A-104" })];
  const gguf = await writeScriptedGguf(join(user.workspace, "tiny.gguf"), { replies });
  const { url } = await serve(user, "--model", gguf, "--context", "1024");
  const post = async (path, body) => (await fetch(url + path, { method: "POST", body: JSON.stringify(body) })).json();

  const request = { ...HELLO, tools: [{ name: STOCK.name, input_schema: STOCK.parameters }] };
  const { content, usage } = await post("/v1/messages", request);
  expect(content).toMatchObject([{ type: "tool_use", input: { sku: "A-104" } }]);
  expect(await post("/v1/messages/count_tokens", request)).toEqual({ input_tokens: usage.input_tokens });
  const long = await post("/v1/messages", { ...request, system: "word ".repeat(1000) });
  expect(long.error.message).toContain("prompt is too long");

  const metrics = await (await fetch(`${url}/metrics`)).text();
  expect(metrics).toContain('callwright_requests_total{api="messages",status="400"} 1');
  expect(metrics).toContain("callwright_calls_total 1");
  expect((await user.callwright("runs", "list", "--json")).stdout.trim()).toBe("[]");
});

test("refuses another address without a key", async () => {
  const { code, stderr } = await newUser().callwright("serve", "--host", "0.0.0.0");
  expect([code, stderr]).toEqual([2, expect.stringContaining("CALLWRIGHT_GATEWAY_KEY")]);
});

test("says when its port is taken", async () => {
  const { flags } = await scriptedServer([]);
  const { code, stderr } = await newUser().callwright("serve", "--port", new URL(flags[1]).port, ...flags);
  expect([code, stderr]).toEqual([1, expect.stringContaining("is in use")]);
});
