import { type ErrorCode, messageOf, ToolError } from "../protocol/errors.ts";
import type { Check } from "../protocol/events.ts";
import type { RunLog } from "../protocol/journal.ts";
import type { Awaitable } from "../protocol/json.ts";
import type { CallState } from "../protocol/run-state.ts";
import type { CallContext, Outcome, Tool, ToolLimits } from "../protocol/tool.ts";
import { cancellation, supervise } from "./deadline.ts";
import { excerpt } from "./long-results.ts";
import type { HostSettings } from "./options.ts";
import { redactHostDetails, redactSecrets } from "./redact.ts";

const DEFAULT_TOOL_LIMITS: ToolLimits = {
  timeoutMs: 60_000,
  resultBytes: 16_000,
  concurrency: 8,
  callsPerMinute: Number.POSITIVE_INFINITY,
};

/** One pending call while this process works on it: what its stages share, and its one way to settle. */
export class ActiveCall {
  readonly host: HostSettings;
  readonly run: RunLog;
  readonly state: CallState;
  readonly tool: Tool;
  /** Time spent executing, without the checks or a person's. */
  durationMs = 0;
  readonly #checks = new Map<Check["name"], boolean>();
  readonly #remembered = new Map<string, string>();

  constructor(host: HostSettings, run: RunLog, state: CallState, tool: Tool) {
    this.host = host;
    this.run = run;
    this.state = state;
    this.tool = tool;
  }

  get id(): string {
    return this.state.call.id;
  }

  get idempotencyKey(): string {
    return `${this.run.id}:${this.id}`;
  }

  limit(name: keyof ToolLimits): number {
    return this.tool.limits?.[name] ?? DEFAULT_TOOL_LIMITS[name];
  }

  /** Runs one of the tool's stages under its timeout. */
  stage<T>(work: (context: CallContext) => Awaitable<T>, graceMs?: number): Promise<T> {
    const deadline = { signal: this.run.signal, timeoutMs: this.limit("timeoutMs"), graceMs };
    return supervise((signal) => work(this.#context(signal)), deadline);
  }

  /** Runs one of the application's hooks, for as long as it takes. If it throws, the call fails with `code`. */
  async hook<T>(work: (signal: AbortSignal) => Awaitable<T>, code: ErrorCode, message: string): Promise<T> {
    this.throwIfCancelled();
    try {
      return await supervise(work, { signal: this.run.signal });
    } catch (error) {
      this.throwIfCancelled();
      throw new ToolError(code, message, { cause: (error as ToolError).cause ?? error });
    }
  }

  /** Notes, for the log, whether `work` got through. */
  async check<T>(name: Check["name"], work: () => Awaitable<T>): Promise<T> {
    this.throwIfCancelled();
    return await this.note(name, work);
  }

  /** Like `check`, for what must be found out even after a cancellation. */
  async note<T>(name: Check["name"], work: () => Awaitable<T>): Promise<T> {
    this.#checks.set(name, false);
    const result = await work();
    this.#checks.set(name, true);
    return result;
  }

  throwIfCancelled(): void {
    if (this.run.signal.aborted) throw cancellation();
  }

  settle(outcome: Outcome): Promise<void> {
    return this.run.record({
      type: "call.settled",
      callId: this.id,
      outcome,
      checks: Array.from(this.#checks, ([name, passed]) => ({ name, passed })),
      durationMs: this.durationMs,
      ...(outcome.ok && this.#remembered.size > 0 && { remembered: Object.fromEntries(this.#remembered) }),
    });
  }

  /** Anything but a ToolError is the host's own failure, such as a full journal, and is thrown on. */
  fail(error: unknown): Promise<void> {
    if (!(error instanceof ToolError)) throw error;
    const safe = redactHostDetails(redactSecrets(error.message), JSON.stringify(this.state.call.arguments));
    const message = excerpt(safe, this.limit("resultBytes"));
    const detail = error.cause === undefined ? undefined : redactSecrets(messageOf(error.cause));
    return this.settle({ ok: false, error: { code: error.code, message }, ...(detail && { detail }) });
  }

  #context(signal: AbortSignal): CallContext {
    return {
      context: this.host.context,
      runId: this.run.id,
      callId: this.id,
      idempotencyKey: this.idempotencyKey,
      signal,
      output: (text) => {
        if (!this.state.outcome) this.run.stream({ type: "output.delta", callId: this.id, text });
      },
      remember: (key, value) => void this.#remembered.set(key, value),
      recall: (key) => this.#remembered.get(key) ?? this.run.state.recall(key),
    };
  }
}
