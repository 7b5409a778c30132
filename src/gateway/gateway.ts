import type { Hono } from "hono";
import type { GatewayOptions } from "./options.ts";

export type { GatewayOptions };

/** The gateway as a `fetch` function, for an SDK's `fetch` option. Of a URL, only the path counts. */
export function createGateway(options: GatewayOptions): typeof fetch {
  let routes: Promise<Hono> | undefined;
  return async (input, init) => {
    const request = new Request(input, init);
    routes ??= import("./routes.ts").then(({ gatewayRoutes }) => gatewayRoutes(options));
    const response = await (await routes).fetch(request);
    request.signal.throwIfAborted();
    return response;
  };
}
