import type { TurnRequest } from "../turn/plan.ts";
import type { Turn } from "../turn/turn.ts";
import type { Failure } from "./failure.ts";

/** One API. It only translates: requests into a turn, and the turn back into its own frames. */
export interface Dialect {
  name: string;
  /** Throws a CallwrightError that names the field at fault. */
  read(body: unknown): Exchange;
  error(failure: Failure): object;
}

export interface Exchange {
  /** As the client named it. */
  model: string | null | undefined;
  streamed: boolean;
  /** Its history is as the client sent it: results may lack a name, and calls an id. */
  request: TurnRequest;
  /** The reply as one document. `model` is the one that answers. */
  whole(turn: Turn, model: string): object;
  frames(model: string): Frames;
}

/** Spells one reply. Each method returns the text to send, and `start` is called first. */
export interface Frames {
  contentType: string;
  /** How long the reply may stay silent. */
  patienceMs: number;
  /** Its clients compact only when the stream itself, and not the status, reports an overflow. */
  streamsOverflow?: boolean;
  start(): string;
  reasoning(text: string): string;
  text(text: string): string;
  keepAlive(): string;
  /** The calls, the reason for ending and the usage. */
  finish(turn: Turn): string;
  fail(failure: Failure): string;
}
