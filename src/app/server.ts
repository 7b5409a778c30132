import { existsSync } from "node:fs";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { requireKey, requireKnownHost, requireSameOrigin } from "../http/guards.ts";
import { listen } from "../http/listen.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { createApi } from "./api.ts";
import { openServices, type ServiceOptions } from "./services.ts";

export interface AppOptions extends ServiceOptions {
  /** 0 takes any free one. */
  port: number;
  /** The folder of the built page. */
  page?: string;
}

/** Disposing of it stops every run, job and server that it began. */
export interface RunningApp extends AsyncDisposable {
  /** With the token. */
  address: string;
  /** Signs one browser in, once. For a command line, which other users of the machine can read. */
  ticketAddress: string;
}

const SELF = ["'self'"];
const NONE = ["'none'"];
const POLICY = { defaultSrc: SELF, objectSrc: NONE, baseUri: NONE, formAction: NONE, frameAncestors: NONE };

export async function startApp(options: AppOptions): Promise<RunningApp> {
  const { page = join(import.meta.dirname, "../../dist/web") } = options;
  const index = join(page, "index.html");
  if (!existsSync(index)) throw new CallwrightError("NOT_FOUND", "The app's page is not built. Run `npm run build`.");
  await using resources = new AsyncDisposableStack();
  const api = createApi(resources.use(openServices(options)), resources);
  const [token, ticket] = [secret(), secret()];
  let isTicketUsed = false;

  const app = new Hono()
    .use(secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false, xFrameOptions: "DENY" }))
    .use(requireKnownHost(), requireSameOrigin())
    .post("/ticket", requireKey(ticket), (c) => {
      if (isTicketUsed) return c.text("This ticket has been used.", 401);
      isTicketUsed = true;
      return c.text(token);
    })
    .use("/api/*", requireKey(token))
    .route("/api", api)
    .all("/api/*", (c) => c.notFound())
    .get("*", (c, next) => {
      // An asset is named after its content. The page that names them changes with each release.
      c.header("Cache-Control", c.req.path.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache");
      return next();
    })
    .get("*", serveStatic({ root: page }))
    .get("/assets/*", (c) => c.notFound())
    .get("*", serveStatic({ path: index }));

  const { url } = resources.use(await listen(app, { port: options.port }));
  const held = resources.move();
  // A browser never sends the part after #, so it is in no log and no Referer.
  return {
    address: `${url}/#token=${token}`,
    ticketAddress: `${url}/#ticket=${ticket}`,
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

function secret(): string {
  return crypto.getRandomValues(new Uint8Array(24)).toHex();
}
