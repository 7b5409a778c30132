import type { Artifacts, Grants } from "../protocol/journal.ts";
import type { Awaitable } from "../protocol/json.ts";
import type { Limits } from "../protocol/limits.ts";
import type { RunState } from "../protocol/run-state.ts";
import type { ApprovalRequest, Decision, Tool } from "../protocol/tool.ts";

export interface HostOptions<Context = unknown> {
  tools: readonly Tool<Context>[];
  /** The application's own data about the caller, given to every stage of every tool. */
  context?: Context;
  limits?: Partial<Limits>;
  /** Whether a tool may be offered and called now. Every tool may when this is absent. */
  allow?(tool: string, situation: { context: Context; state: RunState }): boolean;
  /** Decides without a person; `undefined` leaves the decision to a grant or a person. */
  policy?(request: ApprovalRequest): Awaitable<Decision | undefined>;
  /** A person decides. Without this, a run that needs approval waits. */
  approve?(request: ApprovalRequest, signal: AbortSignal): Awaitable<Decision>;
  /** A person answers. Without this, a run that has a question waits. */
  ask?(question: string, signal: AbortSignal): Awaitable<string>;
  /** In memory, for the life of the host, when absent. */
  grants?: Grants;
  /** In memory when absent. */
  artifacts?: Artifacts;
}

/** The options with their defaults filled in. */
export interface HostSettings extends HostOptions {
  limits: Limits;
  grants: Grants;
  artifacts: Artifacts;
}
