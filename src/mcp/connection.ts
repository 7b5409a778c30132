import {
  type CallToolRequest,
  type CallToolResult,
  type Tool as McpTool,
  type RequestOptions,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { digestOf } from "../host/digest.ts";
import type { McpServer } from "../protocol/agent-profile.ts";
import { messageOf, ToolError } from "../protocol/errors.ts";
import { openSession, refreshTools, type Session } from "./client.ts";
import { redactServerSecrets } from "./secrets.ts";

/** Starts or reaches a server, and lists its tools. */
export async function openConnection(name: string, server: McpServer, signal?: AbortSignal): Promise<Connection> {
  return new Connection(name, server, await openSession(name, server, signal));
}

/** A server across its sessions. It calls a tool only while the server and the tool are as they were pinned. */
export class Connection implements AsyncDisposable {
  readonly name: string;
  readonly server: McpServer;
  /** Of the first session, which is the one compared with the stored pin. */
  readonly identity: Session["identity"];
  readonly listed: readonly McpTool[];
  #session: Session;
  #renewal: Promise<void> | undefined;
  readonly #pendingRequests = new Set<Promise<unknown>>();

  constructor(name: string, server: McpServer, session: Session) {
    this.name = name;
    this.server = server;
    this.identity = session.identity;
    this.listed = session.listed;
    this.#session = session;
  }

  /** Throws a ToolError if `tool` is known to have changed. Asks the server only after it has announced a change. */
  async checkTool(tool: McpTool, signal: AbortSignal): Promise<void> {
    if (this.#session.isToolListStale) await this.#verifyTool(tool, signal);
    else this.#assertUnchanged(tool, this.#session);
  }

  /** Throws a ToolError if the call was not executed, and the client's error in any other failure. */
  async callTool(
    tool: McpTool,
    params: CallToolRequest["params"],
    options: RequestOptions & { signal: AbortSignal },
  ): Promise<CallToolResult> {
    // The client would report an output that misses its schema as if the call had failed, so the caller validates it.
    const { outputSchema: _, ...toolDefinition } = tool;
    for (let isRetry = false; ; isRetry = true) {
      // Notifications are optional and can be lost, so the list is compared before every call.
      const session = await this.#verifyTool(tool, options.signal);
      try {
        return await this.#trackRequest(session.client.callTool(params, { ...options, toolDefinition }));
      } catch (error) {
        if (!isRejectedRequest(error)) throw error;
        if (isRetry || !isSessionExpired(session, error, [404]))
          throw this.#createNotExecutedError(error, options.signal);
        await this.#renewSession(session, options.signal).catch((cause: unknown) => {
          throw this.#createNotExecutedError(cause, options.signal);
        });
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#renewal?.catch(() => {});
    await this.#session[Symbol.asyncDispose]();
  }

  /** Lists the tools again, in a new session if necessary, and returns the session if `tool` is unchanged in it. */
  async #verifyTool(tool: McpTool, signal: AbortSignal): Promise<Session> {
    let session = this.#session;
    try {
      await this.#trackRequest(refreshTools(session, signal)).catch(async (error: unknown) => {
        // The specification says 404, and many servers answer 400 for a session that they do not know.
        if (!isSessionExpired(session, error, [400, 404])) throw error;
        await this.#renewSession(session, signal);
        session = this.#session;
      });
    } catch (error) {
      throw this.#createNotExecutedError(error, signal);
    }
    this.#assertUnchanged(tool, session);
    return session;
  }

  #assertUnchanged(tool: McpTool, { identity, listed }: Session): void {
    const current = listed.findLast(({ name }) => name === tool.name);
    if (current && digestOf([identity, current]) === digestOf([this.identity, tool])) return;
    const isSameServer = digestOf(identity) === digestOf(this.identity);
    const change = isSameServer ? `${current ? "changed" : "removed"} this tool` : "changed its name or version";
    throw new ToolError(
      "PRECONDITION_FAILED",
      `The call was not executed: the MCP server ${this.name} has ${change}. The user must accept the change in a new run.`,
    );
  }

  /** Replaces `expired` with a new session, once for all the requests that found it expired. */
  async #renewSession(expired: Session, signal: AbortSignal): Promise<void> {
    if (this.#session !== expired) return;
    this.#renewal ??= openSession(this.name, this.server, signal)
      .then((session) => {
        this.#session = session;
        // Closing it at once would leave its other requests without their responses.
        Promise.allSettled(this.#pendingRequests)
          .then(() => expired.client.close())
          .catch(() => {});
      })
      .finally(() => {
        this.#renewal = undefined;
      });
    await this.#renewal;
  }

  #trackRequest<T>(request: Promise<T>): Promise<T> {
    this.#pendingRequests.add(request);
    return request.finally(() => this.#pendingRequests.delete(request));
  }

  #createNotExecutedError(cause: unknown, signal: AbortSignal): ToolError {
    if (signal.reason instanceof ToolError)
      return new ToolError(signal.reason.code, `The call was aborted before the MCP server ${this.name} executed it.`);
    const reason = cause instanceof SdkHttpError ? `answered HTTP ${cause.status}` : "is not available";
    return new ToolError("TOOL_FAILED", `The call was not executed: the MCP server ${this.name} ${reason}.`, {
      cause: redactServerSecrets(messageOf(cause), this.server),
    });
  }
}

/** A status of 4xx means that the request was not processed, except 408, which a proxy may send at any stage. */
function isRejectedRequest(error: unknown): boolean {
  return error instanceof SdkHttpError && error.status >= 400 && error.status < 500 && error.status !== 408;
}

function isSessionExpired({ client: { transport } }: Session, error: unknown, statuses: number[]): boolean {
  const hasSessionId = transport instanceof StreamableHTTPClientTransport && transport.sessionId !== undefined;
  return hasSessionId && error instanceof SdkHttpError && statuses.includes(error.status);
}
