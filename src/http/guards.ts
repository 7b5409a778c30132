import { hash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";

/** Of a host name as a URL spells it. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Answers 403 unless the Host is loopback or among `others`: a page can point a name of its own at this machine. */
export function requireKnownHost(others: readonly string[] = []): MiddlewareHandler {
  return (c, next) => {
    const hostname = (c.req.header("host") ?? "").toLowerCase().replace(/:\d+$/, "");
    if (isLoopback(hostname) || others.includes(hostname)) return next();
    throw new HTTPException(403, { message: "The Host header names another server." });
  };
}

/** Answers 403 to a web page from anywhere else, other ports of this machine included. */
export function requireSameOrigin(): MiddlewareHandler {
  return (c, next) => {
    const origin = c.req.header("origin");
    if (origin === undefined || URL.parse(origin)?.host === new URL(c.req.url).host) return next();
    throw new HTTPException(403, { message: "Requests from other web pages are refused." });
  };
}

/** Answers 401 unless the key comes as a bearer token or in `x-api-key`. */
export function requireKey(key: string): MiddlewareHandler {
  const digest = (text: string) => hash("sha256", text, "buffer");
  const expected = digest(key);
  return (c, next) => {
    const offered = [c.req.header("authorization")?.match(/^bearer +(.+)$/i)?.[1], c.req.header("x-api-key")];
    if (offered.some((text) => text && timingSafeEqual(digest(text), expected))) return next();
    throw new HTTPException(401, { message: "The key is missing or wrong." });
  };
}
