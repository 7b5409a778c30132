import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { parseLine } from "../../src/shell/parse-line.ts";
import { loopbackServer, openScene, writeFiles } from "../support/sandbox.ts";

const files = {
  "server.js": `require("http").createServer((request, response) => response.end(request.url))
    .listen(process.argv[2], () => console.log("ready"));`,
  "get.js": 'fetch("http://localhost:" + process.argv[2] + "/inside").then((r) => r.text()).then(console.log);',
};
const scene = await openScene({ files });
afterAll(() => scene[Symbol.asyncDispose]());

const get = (url) => fetch(url).then((response) => response.text());

async function freePort() {
  using server = await loopbackServer(() => {});
  return server.port;
}

test("a server returns at once, serves later commands and the user, and stops by its handle", async () => {
  const port = await freePort();
  const command = `node server.js ${port}`;
  const url = `http://127.0.0.1:${port}`;
  expect(await scene.run(command)).toBe(`Server running on port ${port}. To stop it, run \`kill %1\`.\nready`);
  expect(scene.sandbox.servers()).toEqual([{ handle: 1, command, port, url }]);
  expect(await scene.run(`node get.js ${port}`)).toBe("/inside");
  expect(await get(`${url}/outside`)).toBe("/outside");

  expect(await scene.run("kill %1")).toBe("%1 was stopped.");
  expect(scene.sandbox.servers()).toEqual([]);
  await expect(get(url)).rejects.toThrow();
});

test("a port that the host has taken is published on another", async () => {
  using taken = await loopbackServer((_, response) => response.end("host"));
  expect(await scene.run(`node server.js ${taken.port} &`)).toMatch(/for the user: http/);
  const [{ url, handle }] = scene.sandbox.servers();
  expect([await get(url), await get(taken.url)]).toEqual(["/", "host"]);
  await scene.sandbox.stop(handle);
  expect(await scene.run("true")).toBe("%1 was stopped.");
});

test("after & the line goes on once the server listens", async () => {
  const port = await freePort();
  expect(await scene.run(`node server.js ${port} & node get.js ${port}; kill %1`)).toMatch(/^ready\n\/inside/);
  expect(scene.sandbox.servers()).toEqual([]);
});

test("a background command that fails at once is a failure", async () => {
  expect(await scene.run("node missing.js &")).toMatch(/^TOOL_FAILED.*Cannot find module/s);
});

test("a background command that fails after the rest of its line is a failure", async () => {
  await using scene = await openScene();
  expect(await scene.run(`node -e 'fs.watch(".", () => process.exit(3))' & echo started`)).toMatch(/^Still running/);
  await vi.waitUntil(() => writeFiles(scene.root, { go: "" }) ?? scene.sandbox.listJobs()[0].state.ended, 60_000);
  expect(await scene.run("wait %1")).toMatch(/^TOOL_FAILED: The command failed with exit code 3/);
});

test("a slow command is neither a failure nor a success, and can be waited for", async () => {
  const line = "sh -c 'until [ -e go ]; do sleep 0.05; done; echo finished; exit 2'";
  const following = { signal: new AbortController().signal, patienceMs: 1, output() {} };
  const job = await scene.sandbox.run(line, parseLine(line), following);
  expect(job.state).toEqual({ ports: [], serving: false, ended: false });
  const { outcomes } = await scene.play([
    ["write_file", { path: "go", content: "" }],
    ["run_command", { command: "wait %1" }],
  ]);
  expect(outcomes[1].error.message).toBe("The command failed with exit code 2.\nfinished");
  expect(await scene.run("sleep 100 &")).toBe("Still running, with no result yet. Run `wait %1` or `kill %1`.");
});

function isRunning(marker) {
  return readdirSync("/proc").some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${marker}\0`;
    } catch {
      return false;
    }
  });
}

test.runIf(process.platform === "linux")("nothing survives kill -9", async () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), "callwright-"));
  const marker = `600.${process.pid}`;
  const script = `const { openScene } = await import("${join(import.meta.dirname, "../support/sandbox.ts")}");
    console.log(await (await openScene()).run("setsid -w sleep ${marker} &"));`;
  using host = spawn(process.execPath, ["--input-type=module", "-e", script], {
    env: { ...process.env, TMPDIR: folder.path },
  });
  await once(host.stdout, "data");
  expect(isRunning(marker)).toBe(true);
  host.kill("SIGKILL");
  await vi.waitUntil(() => !isRunning(marker), 60_000);
});
