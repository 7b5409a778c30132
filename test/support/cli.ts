import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { json, text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const ROOT = join(import.meta.dirname, "../..");

/** A workspace and a home of their own, removed after the test, and a way to run the command in them. */
export function newUser(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "callwright-cli-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const [workspace, home] = [join(folder, "work"), join(folder, "home")];
  mkdirSync(workspace);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), content);
  }

  function start(args, { input = "", script = "src/cli/main.ts" } = {}) {
    const env = { ...process.env, CALLWRIGHT_HOME: home };
    const child = spawn(process.execPath, [join(ROOT, script), ...args], { cwd: workspace, env });
    onTestFinished(() => void child.kill("SIGKILL"));
    child.stdin.end(input);
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return Object.assign(
      ended.then(([stdout, stderr, [code]]) => ({ code, stdout, stderr })),
      { child },
    );
  }
  return { workspace, home, start, callwright: (...args) => start(args) };
}

/** An OpenAI-compatible server on loopback that gives these replies in order: a text, or `{calls}`. */
export async function scriptedServer(replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.url === "/v1/models") return response.end(JSON.stringify({ data: [{ id: "scripted" }] }));
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    const entry = replies[requests.push(await json(request)) - 1];
    const reply = typeof entry === "function" ? await entry() : entry;
    const calls = reply.calls?.map((call, index) => ({
      index,
      id: `call${index}`,
      function: { name: call.name, arguments: JSON.stringify(call.arguments) },
    }));
    const choice = { delta: calls ? { tool_calls: calls } : { content: reply }, finish_reason: "stop" };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, flags: ["--url", `http://127.0.0.1:${server.address().port}`] };
}
