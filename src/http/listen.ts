import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { CallwrightError, codeOf, messageOf } from "../protocol/errors.ts";
import type { Awaitable } from "../protocol/json.ts";

/** Longer than load balancers keep an idle connection, so that they never reuse one as it closes. */
const IDLE_MS = 75_000;
const SWEEP_MS = 50;

export interface ListenOptions {
  /** 0 takes any free port. */
  port: number;
  host?: string;
  /** How long open requests may go on once the server is disposed of. By default they are cut at once. */
  graceMs?: number;
}

export interface Listening extends AsyncDisposable {
  port: number;
  url: string;
}

/** An address or a name as a URL spells it. */
export function urlHost(host: string): string {
  return isIPv6(host) ? `[${host}]` : host.toLowerCase();
}

export async function listen(
  app: { fetch(request: Request): Awaitable<Response> },
  { port, host = "127.0.0.1", graceMs = 0 }: ListenOptions,
): Promise<Listening> {
  const listener = getRequestListener((request) => app.fetch(request), { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout: IDLE_MS }, listener);
  try {
    await once(server.listen({ port, host, backlog: 2048 }), "listening");
  } catch (cause) {
    if (codeOf(cause) === "EADDRINUSE")
      throw new CallwrightError("BUSY", `Port ${port} is in use. Choose another with --port.`, { cause });
    throw new CallwrightError("INVALID_SETTINGS", `Cannot listen on ${host}: ${messageOf(cause)}`, { cause });
  }
  const taken = (server.address() as AddressInfo).port;
  return {
    port: taken,
    url: `http://${urlHost(host)}:${taken}`,
    async [Symbol.asyncDispose]() {
      // Closing ends only the connections that are idle at that moment.
      using _sweep = setInterval(() => server.closeIdleConnections(), SWEEP_MS);
      using _deadline = setTimeout(() => server.closeAllConnections(), graceMs);
      await new Promise((closed) => server.close(closed));
    },
  };
}
