// A program on the built library. It times itself in a process of its own, so that the memory is its own too.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { appendFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { RunEvent, Tool } from "../../src/index.ts";
import type { Client, Scene } from "./feature.ts";
import { LIMITS, PROMPT, READ_FILE, TOOLS, WRITE_FILE } from "./inputs.ts";
import { FEATURES } from "./table.ts";
import { assertAnswered, type Clock, timeTrials } from "./trials.ts";

export interface Order {
  feature: string;
  scene: Scene;
  clock: Clock;
}

async function libraryClient({ home, url }: Scene): Promise<Client> {
  const { connectMcp, createAgent, defineTool, openModel, openStore, takeTurn } = await import("callwright");
  const { parse } = await import("callwright/parse");
  const resources = new AsyncDisposableStack();
  const model = resources.use(await openModel({ url, home }));
  const store = resources.use(openStore(home));
  const { journal, artifacts, runs } = store;
  const mcpFile = join(home, "mcp.json");
  const mcpServers = existsSync(mcpFile) ? JSON.parse(readFileSync(mcpFile, "utf8")).mcpServers : {};
  const ownTools: Tool[] = [
    defineTool({ ...READ_FILE, effect: "read", execute: ({ path }) => readFile(path, "utf8") }),
    defineTool({ ...WRITE_FILE, execute: ({ path, content }) => appendFile(path, content) }),
  ];

  async function begin(mcpTools: Tool[] = []): Promise<() => Promise<void>> {
    const agent = createAgent({ model, tools: [...ownTools, ...mcpTools], journal, artifacts, limits: LIMITS });
    const events: RunEvent[] = [];
    // Each attempt holds the whole conversation, which a program would not keep.
    const onEvent = (event: RunEvent) => void (event.type !== "turn.attempted" && events.push(event));
    const { runId, approval } = await agent.run(PROMPT, { onEvent });
    return async () => {
      if (approval)
        await agent.resume(runId, { onEvent, approval: { digest: approval.digest, decision: { verdict: "once" } } });
      assertAnswered(events);
    };
  }

  return {
    parse: async (reply) => assert.equal(parse(reply, { tools: TOOLS }).calls.length, 1),
    async turn(conversation) {
      const turn = await takeTurn(model, conversation);
      assert.ok(turn.ok && turn.calls.length);
    },
    begin,
    async run() {
      await using mcp = await connectMcp(mcpServers, { pins: store.pins("bench", home) });
      await (await begin(mcp.tools))();
    },
    listRuns: async (search) => assert.ok(runs.search(search, { limit: 20 }).length),
    showRun: async (id) => assertAnswered(runs.events(id)),
    exportRun: async (id) => assert.ok([...runs.export(id)].length),
    deleteRun: async (id) => runs.delete(id),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const { feature: name, scene, clock }: Order = JSON.parse(process.argv[2] ?? "");
const feature = FEATURES.find((known) => known.name === name) ?? assert.fail(name);
await using client = await libraryClient(scene);
console.log(await timeTrials(feature, client, scene, clock === "cpu" ? cpuMs : () => performance.now()));
