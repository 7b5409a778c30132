import { createRequire } from "node:module";
import {
  Client,
  type Tool as McpTool,
  ProtocolError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { McpServer } from "../protocol/agent-profile.ts";
import { CallwrightError, codeOf, messageOf } from "../protocol/errors.ts";
import { checkHeaders, redactServerSecrets } from "./secrets.ts";

export interface Session extends AsyncDisposable {
  client: Client;
  /** What makes this the same server as last time. Keys and headers are left out, since they rotate. */
  identity: Record<string, unknown>;
  /** The latest tool list. */
  listed: McpTool[];
  /** The server has announced a change since the request for `listed` was sent. */
  isToolListStale: boolean;
}

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
const STDERR_KEPT = 2000;
const MAX_REASON_LENGTH = 200;
const MAX_LIST_ATTEMPTS = 3;
const TERMINATE_TIMEOUT_MS = 1000;

/** Starts or reaches a server, and lists its tools. */
export async function openSession(name: string, server: McpServer, signal?: AbortSignal): Promise<Session> {
  let stderr = "";

  function transport() {
    if ("url" in server)
      return new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } });
    // The child gets `env`, and of ours only the few variables that the client holds safe, such as PATH and HOME.
    const { command, args, env, cwd } = server;
    const child = new StdioClientTransport({ command, args, env, cwd, stderr: "pipe" });
    child.stderr?.on("data", (chunk: Buffer) => {
      stderr = (stderr + chunk).slice(-STDERR_KEPT);
    });
    return child;
  }

  async function open(mode: "auto" | "legacy"): Promise<Session> {
    const onChanged = () => {
      session.isToolListStale = true;
    };
    const client = new Client(
      { name: "callwright", version },
      {
        versionNegotiation: { mode },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
        // The client would otherwise log to standard output, which carries a run's answer.
        logger: {},
      },
    );
    const session: Session = {
      client,
      identity: {},
      listed: [],
      isToolListStale: true,
      [Symbol.asyncDispose]: () => close(client),
    };
    try {
      await client.connect(transport(), { signal });
      await refreshTools(session, signal);
      const self = client.getServerVersion();
      session.identity = {
        address: "url" in server ? server.url : [server.command, server.args, server.cwd],
        "name or version": [self?.name, self?.version],
      };
      return session;
    } catch (error) {
      await close(client);
      throw error;
    }
  }

  try {
    if ("url" in server) {
      checkHeaders(server.headers);
      return await open("auto");
    }
    // Probing starts the server twice, so it is kept for one that refuses the older handshake.
    return await open("legacy").catch((error) =>
      error instanceof ProtocolError ? open("auto") : Promise.reject(error),
    );
  } catch (cause) {
    signal?.throwIfAborted();
    // Redaction comes first, since it would not recognise a truncated secret. `cause` may hold one, and is dropped.
    const reason = redactServerSecrets(describeFailure(cause, stderr), server).replace(/\s+/g, " ").trim();
    throw new CallwrightError(
      "SERVER_UNREACHABLE",
      `The MCP server ${name} did not connect (${reason.slice(0, MAX_REASON_LENGTH)}); check its entry in mcpServers.`,
    );
  }
}

/** Updates `session.listed`. A list during which the server announced a change is requested again. */
export async function refreshTools(session: Session, signal?: AbortSignal): Promise<void> {
  for (let attempt = 0; attempt < MAX_LIST_ATTEMPTS; attempt++) {
    session.isToolListStale = false;
    session.listed = (await session.client.listTools(undefined, { signal, cacheMode: "refresh" })).tools;
    if (!session.isToolListStale) return;
  }
}

function describeFailure(error: unknown, stderr: string): string {
  if (codeOf(error) === "ENOENT") return "its command or its cwd does not exist";
  const lines = stderr.trim().split("\n");
  return lines.findLast((line) => /error\b.*:/i.test(line)) || lines.at(-1) || messageOf(error);
}

async function close(client: Client): Promise<void> {
  if (client.transport instanceof StreamableHTTPClientTransport) {
    const timeout = new Promise((resolve) => setTimeout(resolve, TERMINATE_TIMEOUT_MS).unref());
    await Promise.race([client.transport.terminateSession().catch(() => {}), timeout]);
  }
  await client.close();
}
