import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream, openAsBlob } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export interface RunningServer extends AsyncDisposable {
  url: string;
}

/** The Go twin of TOOL_TEMPLATE, since Ollama does not run a GGUF's Jinja. */
const OLLAMA_TOOL_TEMPLATE = `{{ if .Tools }}<|im_start|>system
Tools: {{ json .Tools }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ if eq .Role "tool" }}<tool_response>{{ .Content }}</tool_response>{{ else }}{{ .Content }}{{ end }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

export const OLLAMA_PLAIN_TEMPLATE = `{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

export async function freePort(): Promise<number> {
  await using listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  return (listener.address() as AddressInfo).port;
}

/** Runs a program from PATH with a private home, until `readyPath` answers. */
async function start(
  program: string,
  readyPath: string,
  configure: (port: number) => { args: string[]; env?: Record<string, string> },
): Promise<RunningServer> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { args, env } = configure(port);
  await using cleanUp = new AsyncDisposableStack();
  const home = cleanUp.use(await mkdtempDisposable(join(tmpdir(), `callwright-${program}-`)));
  const child = spawn(program, args, {
    env: { PATH: process.env.PATH, HOME: home.path, ...env },
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const hasExited = () => child.exitCode !== null || child.signalCode !== null;
  let log = "";
  child.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  cleanUp.defer(async () => {
    // The whole group, because Ollama runs each model in a process of its own.
    if (child.pid && !hasExited()) process.kill(-child.pid, "SIGKILL");
    await exited;
  });

  while (!(await fetch(url + readyPath).catch(() => undefined))?.ok) {
    if (hasExited()) throw new Error(`${program} did not start:\n${log}`);
    await sleep(50);
  }
  const running = cleanUp.move();
  return { url, [Symbol.asyncDispose]: () => running.disposeAsync() };
}

export function startLlamaServer(gguf: string, flags: string[] = []): Promise<RunningServer> {
  return start("llama-server", "/health", (port) => ({
    args: ["--model", gguf, "--host", "127.0.0.1", "--port", String(port), "--parallel", "1", ...flags],
  }));
}

export interface RunningOllama extends RunningServer {
  /** `fields` are those of `/api/create`, such as `template`, `renderer`, `parser` and `parameters`. */
  create(model: string, gguf: string, fields?: Record<string, unknown>): Promise<void>;
}

export async function startOllama(): Promise<RunningOllama> {
  const server = await start("ollama", "/api/version", (port) => ({
    args: ["serve"],
    env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1" },
  }));

  async function post(path: string, body: Blob | string) {
    const response = await fetch(server.url + path, { method: "POST", body });
    const answer = await response.text();
    if (!response.ok) throw new Error(`Ollama refused ${path}: ${answer}`);
  }

  return {
    ...server,
    async create(model, gguf, fields = { template: OLLAMA_TOOL_TEMPLATE }) {
      const hash = createHash("sha256");
      for await (const chunk of createReadStream(gguf)) hash.update(chunk);
      const digest = `sha256:${hash.digest("hex")}`;
      await post(`/api/blobs/${digest}`, await openAsBlob(gguf));
      await post("/api/create", JSON.stringify({ model, files: { "model.gguf": digest }, stream: false, ...fields }));
    },
  };
}
