import type { Awaitable, JsonObject } from "./json.ts";
import type { Message, ToolCall, ToolSpec } from "./messages.ts";
import type { RunState } from "./run-state.ts";
import type { FileChanges } from "./summary.ts";
import type { Tool } from "./tool.ts";

export type ToolEffect = Pick<Tool, "name" | "description" | "effect">;

/** Something that an aid holds against the run. */
export interface Objection {
  /** Said to the model, while the aid has patience left. */
  tell: string;
  /** What follows when it has none: the answer is marked, or the run stops for this reason. */
  otherwise: "accept" | "unverified" | { stop: string };
}

/** A nudge for one turn. It changes neither the prompt nor what is allowed, and a runtime that is not raw ignores it. */
export interface Steer {
  reply?: "call" | "answer";
  /** The tools to choose among. */
  tools?: readonly string[];
  /** For a call to one tool: the arguments with which it begins. */
  opening?: JsonObject;
}

/** A plain request, with no tools in sight, whose reply is begun for the model. */
export interface Question {
  /** Stands in for the instructions. It may be cached on disk, so it must hold nothing of the user's. */
  primer?: string;
  text: string;
  opening: string;
  /** The reply ends before this. */
  closer?: string;
  /** Ends the reply as soon as this holds of it. */
  isWhole?(reply: string): boolean;
  maxTokens: number;
  /** Shows the reply to the user as it is written. */
  isSpoken?: boolean;
  temperature?: number;
}

/** The reply without its opening; nothing if it was cut off or got stuck. */
export type Ask = (question: Question) => Promise<string | undefined>;

/** A whole turn: a call, the answer, or why the job cannot be done without harm. */
export type Move = Omit<ToolCall, "id"> | string | { failure: string };

/**
 * Helps a small model finish. An aid steers or asks again; it never edits a call, and the calls that it makes
 * pass the same checks as the model's.
 */
export interface Aid {
  name: string;
  /** How many times it may step in during one request of the user's. Once, by default. */
  patience?: number;
  /** Messages that follow the system message in every prompt. */
  prime?(tools: readonly ToolSpec[]): Message[];
  /** Calls to make before the model's first turn. Asked again after their results, while its patience lasts. */
  orient?(state: RunState): Omit<ToolCall, "id">[];
  /** Added to the latest results. */
  remind?(state: RunState): string | undefined;
  /**
   * Takes the turn by asking the model plain questions, on a runtime that is raw. If no aid does, each is offered
   * the turn again with the call that the model then `proposed`.
   */
  interview?(state: RunState, ask: Ask, proposed?: ToolCall): Promise<Move | undefined>;
  steer?(state: RunState): Steer | undefined;
  /** Has the turn taken once more, under this steer, before any of these calls runs. */
  reconsider?(calls: readonly ToolCall[], state: RunState): Steer | undefined;
  /** Why the calls that a turn ends with must not run. The user is then asked what to do, or the run fails. */
  veto?(calls: readonly ToolCall[], state: RunState): string | undefined;
  afterResults?(state: RunState): Objection | undefined;
  afterAnswer?(
    answer: string,
    state: RunState,
    signal: AbortSignal,
    tools: readonly ToolEffect[],
  ): Awaitable<Objection | undefined>;
  /** Called once the request has ended and its file changes are known. `true` makes the answer `unverified`. */
  contradictsFiles?(answer: string, state: RunState, files: FileChanges): boolean;
}
