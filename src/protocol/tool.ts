import type { ErrorCode } from "./errors.ts";
import type { Awaitable, JsonObject, JsonSchema } from "./json.ts";
import type { ToolSpec } from "./messages.ts";

/** Everything but `read` needs approval and runs in sequence. */
export type Effect = "read" | "write" | "spend" | "external";

/** What a person sees before approving a call. */
export interface Preview {
  summary: string;
  /** A unified diff of the whole change. */
  diff?: string;
  /** The exact command line. */
  command?: string;
  /** A fingerprint of what the call would change. An approval is void once this differs. */
  basis?: string;
  /** What "always" would approve from now on; all must be granted. Without any, "always" is not offered. */
  patterns?: string[];
  /** Why only a person may approve this call: neither a policy nor a standing grant can. */
  needsPerson?: string;
}

export type Decision = { verdict: "once" } | { verdict: "always" } | { verdict: "deny"; reason?: string };

export interface ApprovalRequest {
  callId: string;
  tool: string;
  arguments: JsonObject;
  /** Covers the tool, the exact arguments and the preview's basis. */
  digest: string;
  preview: Preview;
}

export interface CallContext<Context = unknown> {
  /** The application's own data about the caller, such as the user and tenant. */
  context: Context;
  runId: string;
  callId: string;
  /** The same on every attempt at this call, in any process. */
  idempotencyKey: string;
  signal: AbortSignal;
  /** Shows live output to people. The model sees only the result. */
  output(text: string): void;
  /** Keeps a fact in the run's log if this call succeeds, so that it survives a resume. */
  remember(key: string, value: string): void;
  recall(key: string): string | undefined;
}

export interface ToolLimits {
  timeoutMs: number;
  /** A longer result reaches the model as an excerpt and a reference. */
  resultBytes: number;
  concurrency: number;
  callsPerMinute: number;
}

/** A check passes with `true`, and fails with `false` or a reason that the model will read. */
export type Verdict = boolean | string;

/** The stages are listed in the order in which they run. Any of them may throw a ToolError. */
export interface Tool<Context = unknown, Args = unknown, Result = unknown> extends ToolSpec {
  effect: Effect;
  /** Counted against the run's `cost` limit, for each call. */
  cost?: number;
  limits?: Partial<ToolLimits>;
  resultSchema?: JsonSchema;
  /** Turns arguments that fit `parameters` into what the other stages take. */
  decode?(args: JsonObject): Awaitable<Args>;
  authorize?(args: Args, call: CallContext<Context>): Awaitable<Verdict>;
  precondition?(args: Args, call: CallContext<Context>): Awaitable<Verdict>;
  preview?(args: Args, call: CallContext<Context>): Awaitable<Preview>;
  /** A string reaches the model as it is, and anything else as JSON. */
  execute(args: Args, call: CallContext<Context>): Awaitable<Result>;
  /** `result` is undefined after `recover`, since the crash lost it. */
  postcondition?(args: Args, result: Result | undefined, call: CallContext<Context>): Awaitable<Verdict>;
  /** After a crash in mid-call: whether it took effect. Without an answer, a person is asked. */
  recover?(args: Args, call: CallContext<Context>): Awaitable<"done" | "not-done" | "unknown">;
}

export type Outcome =
  | { ok: true; content: string /** Holds the whole result, when `content` is an excerpt. */; artifact?: string }
  | {
      ok: false;
      error: { code: ErrorCode; message: string } /** For people; never sent to the model. */;
      detail?: string;
    };

/** What the model reads as a call's result. */
export function outcomeText(outcome: Outcome): string {
  return outcome.ok ? outcome.content : JSON.stringify({ ok: false, error: outcome.error });
}
