import type { McpServer } from "../protocol/agent-profile.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Tool } from "../protocol/tool.ts";
import { boundPatterns } from "../system/bounded-patterns.ts";
import { checkPin, type PinOptions } from "./pins.ts";
import { redactServerSecrets } from "./secrets.ts";

export interface McpOptions extends PinOptions {
  signal?: AbortSignal;
}

/** Disposing of this ends the servers that it started. */
export interface McpTools extends AsyncDisposable {
  tools: Tool[];
  /** One line for each tool that cannot be offered, such as one with an invalid schema. */
  warnings: string[];
}

/** Connects to all the servers or to none. Their tools are named `server__tool`. */
export async function connectMcp(servers: Record<string, McpServer>, options: McpOptions): Promise<McpTools> {
  const entries = Object.entries(servers);
  const tools: Tool[] = [];
  const warnings: string[] = [];
  if (entries.length === 0) return { tools, warnings, async [Symbol.asyncDispose]() {} };

  const [{ openConnection }, { remoteTool }] = await Promise.all([
    import("./connection.ts"),
    import("./remote-tool.ts"),
  ]);
  boundPatterns();
  const attempts = entries.map(([name, server]) => openConnection(name, server, options.signal));
  await using stack = new AsyncDisposableStack();
  for (const attempt of await Promise.allSettled(attempts))
    if (attempt.status === "fulfilled") stack.use(attempt.value);

  for (const connection of await Promise.all(attempts)) {
    const { name, identity, listed } = connection;
    const definitions = Object.fromEntries(listed.map((tool) => [`tool ${JSON.stringify(tool.name)}`, tool]));
    await checkPin(name, { ...identity, ...definitions }, options);
    for (const tool of Object.values(definitions)) {
      try {
        tools.push(remoteTool(connection, tool));
      } catch (error) {
        const warning = `The tool ${tool.name} of the MCP server ${name} is left out. ${messageOf(error)}`;
        warnings.push(redactServerSecrets(warning, connection.server));
      }
    }
  }
  const open = stack.move();
  return { tools, warnings, [Symbol.asyncDispose]: () => open.disposeAsync() };
}
