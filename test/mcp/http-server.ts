import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * A Streamable HTTP server of revision 2025-11-25, with sessions. A test changes its fields as it goes. `intercept`
 * may answer a request itself, with `[status, body]`.
 */
export async function serveMcp(tools, fields = {}) {
  const eventStream = Promise.withResolvers();
  const mock = {
    tools,
    version: "1",
    sessionIds: new Set(),
    sessionCount: 0,
    expiredStatus: 404,
    executed: [],
    response: { result: { content: [{ type: "text", text: "Saved." }] } },
    intercept: () => undefined,
    async notifyToolsChanged() {
      const notification = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };
      (await eventStream.promise).write(`data: ${JSON.stringify(notification)}\n\n`);
    },
    ...fields,
  };

  function handleMessage({ id, method, params }, request, response) {
    const respond = (body) => [200, { jsonrpc: "2.0", id, ...body }];
    if (method === "server/discover") return respond({ error: { code: -32601, message: "Method not found" } });
    if (method === "initialize") {
      const sessionId = `session-${++mock.sessionCount}`;
      mock.sessionIds.add(sessionId);
      response.setHeader("mcp-session-id", sessionId);
      const { protocolVersion } = params;
      const serverInfo = { name: "mock", version: mock.version };
      return respond({ result: { protocolVersion, capabilities: { tools: { listChanged: true } }, serverInfo } });
    }
    if (!mock.sessionIds.has(request.headers["mcp-session-id"])) return [mock.expiredStatus, "Session not found"];
    if (id === undefined) return [202, ""];
    if (method === "tools/list") return respond({ result: { tools: mock.tools } });
    mock.executed.push(params.name);
    return respond(mock.response);
  }

  const server = createServer(async (request, response) => {
    if (request.method === "DELETE") return response.end();
    if (request.method === "GET") {
      response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
      return eventStream.resolve(response);
    }
    const message = await json(request);
    const [status, body] = mock.intercept(message, request) ?? handleMessage(message, request, response);
    response.writeHead(status, { "content-type": "application/json" });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(mock, { url: `http://127.0.0.1:${server.address().port}/mcp` });
}
