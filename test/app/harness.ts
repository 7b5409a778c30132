import { mkdirSync, mkdtempDisposableSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { startApp } from "../../src/app/server.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { writeFiles } from "../support/sandbox.ts";
import { writeScriptedGguf } from "../support/scripted-gguf.ts";

/**
 * The real app on a home and a workspace of its own, where it finds no server and only these `models`. Each is a
 * file, which loads as a script of replies or as a given Model.
 */
export async function openApp({ models = {}, files = {}, page, ...options } = {}) {
  await using stack = new AsyncDisposableStack();
  const base = realpathSync(stack.use(mkdtempDisposableSync(join(tmpdir(), "callwright-app-"))).path);
  const [home, projects, shelf] = ["home", "projects", "models"].map((name) => join(base, name));
  const workspace = join(projects, "playground");
  for (const folder of [workspace, shelf]) mkdirSync(folder, { recursive: true });
  writeFiles(workspace, files);
  writeFiles(base, { "page/index.html": "<title>Callwright</title>" });

  const fileOf = (name) => join(shelf, `${name}.gguf`);
  const scripted = new Map();
  for (const [name, script] of Object.entries(models)) {
    await writeScriptedGguf(fileOf(name), { replies: ["unused"] });
    scripted.set(name, script.generate ? script : scriptedModel(script, { name }));
  }
  const loads = [];
  async function loadModel({ model }) {
    const name = basename(model, ".gguf");
    loads.push(`load ${name}`);
    return { ...scripted.get(name), [Symbol.asyncDispose]: async () => void loads.push(`unload ${name}`) };
  }

  const [first] = scripted.keys();
  const start = (port) =>
    startApp({
      home,
      projects,
      port,
      page: page ?? join(base, "page"),
      places: { servers: [], folders: [shelf] },
      ...(first && { loadModel, modelSettings: { model: fileOf(first) } }),
      ...options,
    });
  let running = await start(0);
  stack.defer(() => running[Symbol.asyncDispose]());
  const { origin, port } = new URL(running.address);
  const headers = () => ({ authorization: `Bearer ${running.address.split("=")[1]}`, connection: "close" });

  async function call(name, input = {}) {
    const init = { method: "POST", headers: headers(), body: JSON.stringify(input) };
    const response = await fetch(`${origin}/api/${name}`, init);
    const body = await response.json();
    if (!response.ok) throw Object.assign(new Error(body.message), body, { status: response.status });
    return body;
  }

  /** Follows a run until it is as wanted; by default, until nothing works on it. */
  async function until(id, wanted = ({ present }) => present.status !== "live", after = -1) {
    const { body } = await fetch(`${origin}/api/runs/${id}?after=${after}`, { headers: headers() });
    const events = [];
    for await (const { data } of body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())) {
      const { present, events: more } = JSON.parse(data);
      events.push(...more);
      if (wanted({ events, present })) return { events, present };
    }
    throw new Error("The stream ended early.");
  }

  async function decide(id, decision = { verdict: "once" }) {
    const { events } = await until(id);
    const { digest } = events.findLast(({ type }) => type === "approval.requested").request;
    await call("runs.resume", { id, approval: { digest, decision } });
    return await until(id);
  }

  const held = stack.move();
  return {
    base,
    home,
    projects,
    workspace,
    origin,
    loads,
    fileOf,
    headers,
    call,
    until,
    decide,
    running: () => running,
    begin: (prompt = "Do it.", more = {}) => call("runs.start", { prompt, workspace, ...more }),
    async restart() {
      await running[Symbol.asyncDispose]();
      running = await start(Number(port));
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

/** A model whose replies are lists of events; a function among them is awaited, with the signal. */
export function streamingModel(replies, name = "streaming") {
  return {
    info: { name, runtime: "scripted", nativeTools: true, raw: false, contextSize: 8192, sampling: {} },
    async *generate({ messages }, signal) {
      yield { type: "sent", request: { messages }, prompt: messages.map(({ content }) => content).join("\n") };
      for (const step of replies.shift()) {
        if (typeof step === "function") await step(signal);
        else yield typeof step === "string" ? { type: "text", text: step } : step;
        signal.throwIfAborted();
      }
      yield { type: "finished", reason: "stop", usage: { promptTokens: 1200, outputTokens: 40 } };
    },
  };
}

/** A step that holds a reply up until it is opened, or the run is stopped. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers();
  const wait = (signal) => Promise.race([promise, new Promise((stopped) => signal.addEventListener("abort", stopped))]);
  return Object.assign(wait, { open: resolve });
}
