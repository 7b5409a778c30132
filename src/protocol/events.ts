import type { FailureCode } from "./errors.ts";
import type { Json, JsonObject } from "./json.ts";
import type { ToolCall, ToolSpec } from "./messages.ts";
import type { FinishReason, ModelInfo, Usage } from "./model.ts";
import type { Problem, Repair } from "./reading.ts";
import type { CommandStatus, FileChanges, RequestSummary, UndoOperation } from "./summary.ts";
import type { ApprovalRequest, Decision, Effect, Outcome } from "./tool.ts";

/** One request to the model and what came of it. A turn makes more than one when it must retry. */
export interface Attempt {
  /** The aid whose plain question this answers. Such a prompt has no tools and no history. */
  aid?: string;
  request: Json;
  prompt?: string;
  raw: string;
  problems: Problem[];
  finish: FinishReason;
  usage: Usage;
  firstTokenMs: number;
  durationMs: number;
}

export interface ProposedCall extends ToolCall {
  format: string;
  repairs: Repair[];
}

export interface Check {
  name: "allowed" | "schema" | "authorize" | "precondition" | "limits" | "approval" | "result" | "postcondition";
  passed: boolean;
}

export type StopReason = "answered" | "waiting" | "limit" | "cancelled" | "failed";

export interface Stop {
  why: StopReason;
  /**
   * `verified` when the run's check ran after the answer and passed, `unverified` when the answer contradicts the
   * log, and `unchecked` otherwise.
   */
  claims: "verified" | "unverified" | "unchecked";
  /** Absent in logs of format 1 and in the gateway's. */
  summary?: RequestSummary;
  answer?: string;
  /** One line on why there is no answer. */
  reason?: string;
  code?: FailureCode;
}

/** What happens in a workspace independently of the model's turns. These may also be logged after a `run.stopped`. */
export type WorkspaceEvent =
  /** `callId` is set when that call's result reports this state. */
  | { type: "command.updated"; command: CommandStatus; callId?: string }
  /** `files` is the net effect of the undo history's records up to `cursor`, since the previous such event. */
  | { type: "undo.applied"; cursor: number; files: FileChanges; operation?: UndoOperation }
  | { type: "sandbox.warned"; text: string };

export function isWorkspaceEvent<Event extends { type: string }>(event: Event): event is Event & WorkspaceEvent {
  return event.type === "command.updated" || event.type === "undo.applied" || event.type === "sandbox.warned";
}

/**
 * What happened, and is kept. A follow-up or a resume adds to the same run after its `run.stopped`, and
 * repeats `run.started` if the model, the instructions or the tools have changed.
 */
export type Fact =
  | {
      type: "run.started";
      model: ModelInfo;
      instructions: string;
      tools: ToolSpec[];
      toolsHash: string;
      agent?: string;
      workspace?: string;
      /** What whoever began the run needs in order to take it up again. */
      settings?: JsonObject;
    }
  | { type: "user.said"; text: string }
  | { type: "turn.attempted"; attempt: Attempt }
  | { type: "turn.finished"; content: string; reasoning?: string; calls: ProposedCall[] }
  /** Calls that the host makes on the model's behalf, under the same checks. */
  | { type: "aid.called"; aid: string; calls: ProposedCall[] }
  | { type: "aid.said"; aid: string; text: string /** Routine: not worth a line on a screen. */; quiet?: boolean }
  | { type: "approval.requested"; request: ApprovalRequest }
  | { type: "approval.decided"; callId: string; digest: string; decision: Decision; by: "person" | "policy" | "grant" }
  | { type: "question.asked"; question: string; callId?: string }
  | { type: "question.answered"; answer: string; callId?: string }
  | { type: "call.started"; callId: string; effect: Effect; idempotencyKey: string; cost?: number }
  | {
      type: "call.settled";
      callId: string;
      outcome: Outcome;
      checks: Check[];
      durationMs: number;
      remembered?: Record<string, string>;
    }
  /** The model no longer sees the `shrunk` results in full, and reads `summary` in place of the `dropped` messages. */
  | {
      type: "context.compacted";
      shrunk: string[];
      dropped: number[];
      summary?: { earlierRequests?: string; currentRequest?: string };
    }
  | WorkspaceEvent
  /** On a resume, tells the model of the workspace events that would otherwise precede the user's next message. */
  | { type: "notes.delivered" }
  | ({ type: "run.stopped" } & Stop);

/** What is happening: streamed to listeners and never stored, since a fact follows that holds it all. */
export type Delta =
  | { type: "text.delta"; text: string }
  | { type: "reasoning.delta"; text: string }
  | { type: "output.delta"; callId: string; text: string };

/** `seq` counts a run's facts from 0; `at` is in milliseconds since the epoch. */
export type LoggedEvent = Fact & { runId: string; seq: number; at: number };

export type RunEvent = LoggedEvent | (Delta & { runId: string });
