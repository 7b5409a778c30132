import { once } from "node:events";
import { onTestFinished } from "vitest";
import { createGateway } from "../../src/gateway/gateway.ts";
import { gatewayRoutes } from "../../src/gateway/routes.ts";
import { listen } from "../../src/http/listen.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { objectOf } from "../support/tools.ts";

export const STOCK = {
  name: "lookup_stock",
  description: "Units in stock.",
  parameters: objectOf({ sku: { type: "string", pattern: "^[A-Z]-[0-9]{3}$" } }),
};
export const HELLO = { messages: [{ role: "user", content: "Hello" }] };
export const WITH_STOCK = { ...HELLO, tools: [{ type: "function", function: STOCK }] };

/** A scripted model that streams a few characters at a time, and counts tokens. */
export function tricklingModel(script) {
  const model = scriptedModel(script);
  async function* generate(request, signal) {
    for await (const event of model.generate(request, signal)) {
      if (event.type === "text") for (const text of event.text.match(/.{1,4}/gsu)) yield { type: "text", text };
      else if (event.type !== "finished") yield event;
      else yield { ...event, usage: { promptTokens: 50, cachedTokens: 20, outputTokens: 7 } };
    }
  }
  return { ...model, generate };
}

/** A model that says `opening`, then waits to be released or cancelled. */
export function stallingModel(opening = "") {
  const [begun, released, cancelled] = Array.from({ length: 3 }, () => Promise.withResolvers());
  const model = scriptedModel(() => "the end");
  async function* generate(request, signal) {
    for await (const event of model.generate(request, signal)) {
      yield event;
      if (event.type !== "sent") continue;
      if (opening) yield { type: "text", text: opening };
      begun.resolve();
      await Promise.race([released.promise, once(signal, "abort").then(cancelled.resolve)]);
    }
  }
  return { ...model, generate, begun: begun.promise, release: released.resolve, cancelled: cancelled.promise };
}

function targetOf(url, send) {
  const post = (path, body, init) => send(url + path, { method: "POST", body: JSON.stringify(body), ...init });
  return { url, fetch: send, post, get: (path, init) => send(url + path, init) };
}

export function inProcess(options) {
  return targetOf("http://gateway.invalid", createGateway(options));
}

export async function overHttp(options) {
  const server = await listen(gatewayRoutes({ hosts: [], ...options }), { port: 0 });
  onTestFinished(() => server[Symbol.asyncDispose]());
  return targetOf(server.url, fetch);
}

export function eventsOf(text) {
  return [...text.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));
}
