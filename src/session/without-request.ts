import type { LoggedEvent } from "../protocol/events.ts";

/** For showing a run. Each request repeats the whole conversation, so reading them all would be most of the work. */
export function withoutRequest(event: LoggedEvent): LoggedEvent {
  if (event.type !== "turn.attempted") return event;
  const { raw, problems, finish, usage, firstTokenMs, durationMs } = event.attempt;
  return { ...event, attempt: { request: null, raw, problems, finish, usage, firstTokenMs, durationMs } };
}
