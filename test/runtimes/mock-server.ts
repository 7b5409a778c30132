import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * Serves `routes` until the test ends. A route is an object, a `[status, object]` pair, a string of streamed frames,
 * or a function of `(body, response)` that returns one of these. A function that returns undefined owns the response.
 */
export async function serveRoutes(routes) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : undefined;
    requests.push({ path: request.url, body, authorization: request.headers.authorization });
    const route = routes[request.url] ?? [404, { error: "no such page" }];
    const answer = typeof route === "function" ? route(body, response) : route;
    if (answer === undefined) return;
    const [status, content] = Array.isArray(answer) ? answer : [200, answer];
    const text = typeof content === "string" ? content : JSON.stringify(content);
    response.writeHead(status, { "content-type": text.startsWith("data:") ? "text/event-stream" : "application/json" });
    response.end(text);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}
