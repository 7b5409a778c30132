import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createAgent } from "../../src/agent/agent.ts";
import { DEFAULT_AGENT } from "../../src/protocol/agent-profile.ts";
import { outcomeText } from "../../src/protocol/tool.ts";
import { openSandbox } from "../../src/sandbox/commands/sandbox.ts";
import { removeTree } from "../../src/sandbox/files/file-tree.ts";
import { openWorkspace } from "../../src/sandbox/files/workspace.ts";
import { openUndo } from "../../src/sandbox/undo/undo.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { commandTools } from "../../src/tools/command-tools.ts";
import { fileTools } from "../../src/tools/file-tools.ts";

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** An HTTP server on the host's loopback, which keeps the paths that it was asked for. */
export async function loopbackServer(respond) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    respond(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    requests,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

/**
 * The real agent, tools and sandbox on a temporary workspace, as under `--yes`: a policy approves all that a policy
 * can. `host` overrides that.
 */
export async function openScene({
  files = {},
  permissions: given,
  declared,
  readOnly,
  backend = process.env.TEST_BACKEND,
  staging = process.env.TEST_STAGING,
  homeName = "home",
  host,
  plant,
} = {}) {
  await using stack = new AsyncDisposableStack();
  const base = stack.adopt(realpathSync(mkdtempSync(join(tmpdir(), "callwright-"))), removeTree);
  const [root, outside, home] = ["workspace", "outside", homeName].map((name) => join(base, name));
  for (const folder of [root, outside, home]) mkdirSync(folder);
  writeFiles(root, files);
  await plant?.({ root, outside, home });

  const permissions = { ...DEFAULT_AGENT.permissions, ...given };
  const workspace = stack.use(await openWorkspace({ root, permissions, home, readOnly }));
  const undo = stack.use(openUndo({ workspace, home, runId: "run" }));
  const sandbox = stack.use(await openSandbox({ workspace, undo, permissions, home, backend, staging }));
  if (sandbox.unavailable) throw new Error(sandbox.unavailable);
  const tools = [...fileTools(workspace, undo), ...commandTools(sandbox, declared)];
  const events = [];

  /** Has a model make these calls, one a turn. A function among them is the user, acting in between. */
  async function play(calls, options = {}) {
    const queue = [...calls];
    const model = scriptedModel(async () => {
      while (typeof queue[0] === "function") await queue.shift()();
      const [name, args] = queue.shift() ?? [];
      return name ? { calls: [{ name, arguments: args }] } : "Finished.";
    });
    const agent = createAgent({ model, tools, aids: [], policy: () => ({ verdict: "once" }), ...host });
    const start = events.length;
    const onEvent = (event) => events.push(event) && options.onEvent?.(event);
    const stop = await agent.run("Do what the files say.", { ...options, onEvent });
    const outcomes = events.slice(start).flatMap((event) => (event.type === "call.settled" ? [event.outcome] : []));
    return { stop, outcomes, model };
  }

  /** One command, and what the model reads of it. */
  async function run(command) {
    const { stop, outcomes } = await play([["run_command", { command }]]);
    const [outcome] = outcomes;
    if (!outcome) throw new Error(`The run stopped: ${JSON.stringify(stop)}`);
    return outcome.ok ? outcomeText(outcome) : `${outcome.error.code}: ${outcome.error.message}${outcome.detail ?? ""}`;
  }

  const resources = stack.move();
  return {
    root,
    outside,
    home,
    workspace,
    undo,
    sandbox,
    tools,
    events,
    play,
    run,
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}
