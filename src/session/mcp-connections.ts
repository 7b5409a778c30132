import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { connectMcp, type McpOptions, type McpTools } from "../mcp/connect.ts";
import type { McpServer } from "../protocol/agent-profile.ts";

type Servers = Record<string, McpServer>;

export interface McpConnections extends AsyncDisposable {
  /** The tools and warnings of each server that is still connected. */
  list(): McpTools[];
  /** Disconnects each server that is absent from `servers`, or has other settings there. */
  retainServers(servers: Servers): Promise<void>;
}

/** Connects to all of `servers` or to none. Each can then be disconnected without the others losing their state. */
export async function openMcpConnections(servers: Servers, options: McpOptions): Promise<McpConnections> {
  const { confirmChange } = options;
  const serializeQuestion = pLimit(1);
  const serverOptions: McpOptions = {
    ...options,
    confirmChange: confirmChange && ((server, changes) => serializeQuestion(confirmChange, server, changes)),
  };
  await using stack = new AsyncDisposableStack();
  const attempts = Object.entries(servers).map(
    async ([name, server]) => [name, stack.use(await connectMcp({ [name]: server }, serverOptions))] as const,
  );
  await Promise.allSettled(attempts);
  const connections = new Map(await Promise.all(attempts));
  const resources = stack.move();

  return {
    list: () => [...connections.values()],
    async retainServers(currentServers) {
      for (const [name, connection] of connections) {
        if (isDeepStrictEqual(currentServers[name], servers[name])) continue;
        connections.delete(name);
        await connection[Symbol.asyncDispose]();
      }
    },
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}
