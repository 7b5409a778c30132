import type { Turn } from "../../turn/turn.ts";

/** Well inside the idle limits of clients and proxies. */
export const STREAM_PATIENCE_MS = 5000;

export const EVENT_STREAM = { contentType: "text/event-stream; charset=utf-8", patienceMs: STREAM_PATIENCE_MS };

/** A server-sent event that is named after its `type`. */
export function namedEvent(event: { type: string; [field: string]: unknown }): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}

export function newId(prefix: string): string {
  return prefix + crypto.randomUUID().replaceAll("-", "");
}

export function unixTime(): number {
  return Math.floor(Date.now() / 1000);
}

/** Calls win over the token limit: those of a turn are whole, and clients run none that come with `length`. */
export function endingOf({ calls, finish }: Turn): "calls" | "stop" | "length" {
  return calls.length ? "calls" : finish;
}
