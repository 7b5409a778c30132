import type { LoggedEvent } from "../protocol/events.ts";
import type { Json } from "../protocol/json.ts";
import type { FinishReason, Usage } from "../protocol/model.ts";
import { printableLine } from "../protocol/printable.ts";
import type { CallState, RunState } from "../protocol/run-state.ts";

/** One request to the model, and as much of its fate as the runtime shows. */
export interface Exchange {
  request: Json;
  prompt?: string;
  /** The text that came back, after any parser of the server's. */
  text: string;
  /** What the model wrote, before any parser. */
  raw?: string;
  /** The server's parser refused the reply. */
  rejected?: string;
  finish?: FinishReason;
  usage?: Usage;
}

/** One request of a user's, or one probe, from its prompt to its stop. */
export interface Transcript {
  events: LoggedEvent[];
  state: RunState;
  exchanges: Exchange[];
  /** The context in effect, in tokens. */
  window?: number;
  /** Where the prompt cannot be seen: whether offering tools makes it longer. */
  toolsCounted?: boolean;
}

export function modelCalls({ state }: Transcript): CallState[] {
  return state.task.calls.filter(({ call }) => call.format !== "aid");
}

export function quoted(text: string): string {
  return text.trim() ? `“${printableLine(text.trim(), 200)}”` : "nothing";
}
