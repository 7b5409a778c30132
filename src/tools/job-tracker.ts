import { redactSecrets } from "../host/redact.ts";
import type { Fact } from "../protocol/events.ts";
import { truncateText } from "../protocol/message-history.ts";
import { newCallId } from "../protocol/messages.ts";
import type { CommandStatus } from "../protocol/summary.ts";
import type { JobRecord } from "../sandbox/commands/job-record.ts";

type CommandEvent = Extract<Fact, { type: "command.updated" }>;

const MAX_COMMAND_LENGTH = 200;
const STOP_CAUSES: Record<string, string> = {
  output: "output limit",
  processes: "process limit",
  time: "time limit",
  restart: "the sandbox was restarted",
};

/** Turns the states of a session's jobs into `command.updated` events. Command tools get it as their `context`. */
export class JobTracker {
  readonly #onEvent: (event: CommandEvent) => Promise<void>;
  readonly #statuses = new WeakMap<JobRecord, CommandStatus>();
  /** The jobs whose latest event says that they are running. */
  readonly #runningJobs = new Set<JobRecord>();

  constructor(onEvent: (event: CommandEvent) => Promise<void>) {
    this.#onEvent = onEvent;
  }

  isRunning(commandId: string): boolean {
    return this.#runningJobs.values().some((job) => this.#statuses.get(job)?.id === commandId);
  }

  /** Reports the state of `job`, and later its end. Without `callId`, the job is the user's check command. */
  async trackJob(job: JobRecord, callId?: string): Promise<void> {
    if (!this.#statuses.has(job)) {
      this.#statuses.set(job, {
        id: newCallId(),
        // Redacted before it is truncated, since half a secret is no longer recognised.
        command: truncateText(redactSecrets(job.command), MAX_COMMAND_LENGTH),
        status: "running",
        ...(!callId && { isCheck: true }),
        ...(!job.state.ended && { isBackground: true }),
      });
      if (!job.state.ended) void job.follow(new AbortController().signal).then(() => this.reportEndedJobs());
    }
    const reports = [this.reportEndedJobs(job), this.#reportJob(job, callId)];
    await Promise.all(reports);
  }

  async reportEndedJobs(excluded?: JobRecord): Promise<void> {
    const ended = [...this.#runningJobs].filter((job) => job.state.ended && job !== excluded);
    await Promise.all(ended.map((job) => this.#reportJob(job)));
  }

  async #reportJob(job: JobRecord, callId?: string): Promise<void> {
    const initial = this.#statuses.get(job);
    if (!initial) return;
    if (job.state.ended) this.#runningJobs.delete(job);
    else this.#runningJobs.add(job);
    await this.#onEvent({
      type: "command.updated",
      ...(callId && { callId }),
      command: { ...initial, ...getOutcome(job) },
    });
  }
}

function getOutcome({ state: { ended, status, cause } }: JobRecord): Partial<CommandStatus> {
  if (!ended) return { status: "running" };
  if (cause) return { status: "stopped", ...(cause !== "stopped" && { cause: STOP_CAUSES[cause] ?? cause }) };
  return { status: "exited", exitCode: status ?? 0 };
}
