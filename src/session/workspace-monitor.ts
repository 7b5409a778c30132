import type { RequestMonitor } from "../agent/request-summary.ts";
import { messageOf } from "../protocol/errors.ts";
import type { LoggedEvent, WorkspaceEvent } from "../protocol/events.ts";
import type { RunLog } from "../protocol/journal.ts";
import { type FileChanges, summarizeFileChanges } from "../protocol/summary.ts";
import type { JobRecord } from "../sandbox/commands/job-record.ts";
import { listRequestChanges } from "../sandbox/undo/runs.ts";
import type { Store } from "../store/store.ts";
import { JobTracker } from "../tools/job-tracker.ts";
import type { Toolbox } from "./toolbox.ts";
import { readUndoEvent } from "./undo.ts";

const MAX_WARNINGS = 50;

export interface MonitorOptions {
  home: string;
  store: Store;
  runId: string;
  trackedTools: ReadonlySet<string>;
  /** Stops the commands that are still running when a request stops. By default they run until the session closes. */
  stopsJobs?: boolean;
  /** Receives the events that are logged between requests, such as a server's crash. */
  onIdleEvent?(event: LoggedEvent): void;
}

/** Logs a session's file changes, command states, sandbox warnings and undos. */
export class WorkspaceMonitor implements RequestMonitor {
  readonly trackedTools: ReadonlySet<string>;
  readonly jobTracker = new JobTracker((event) => this.#logEvents([event]));
  /** Its `sandbox` and `undo` may be replaced, so they are read at each use. */
  readonly #toolbox: Toolbox;
  readonly #options: MonitorOptions;
  /** Events that wait until the run's log can be written. */
  readonly #queue: WorkspaceEvent[] = [];
  #activeRun: RunLog | undefined;

  constructor(toolbox: Toolbox, options: MonitorOptions) {
    this.#toolbox = toolbox;
    this.#options = options;
    this.trackedTools = options.trackedTools;
  }

  listRunningJobs(): JobRecord[] {
    return this.#toolbox.sandbox.listJobs().filter(({ state }) => !state.ended);
  }

  async stopJobs(): Promise<void> {
    await Promise.all(this.listRunningJobs().map(({ handle }) => this.#toolbox.sandbox.stop(handle)));
    await this.flushEvents();
  }

  /** Logs the jobs that have ended and the sandbox's warnings. */
  async flushEvents(): Promise<void> {
    await this.jobTracker.reportEndedJobs();
    await this.#logEvents([]);
  }

  releaseLog(): void {
    this.#activeRun = undefined;
    this.#flushWhileIdle();
  }

  async beginRequest(run: RunLog, isResuming: boolean): Promise<void> {
    const { home, runId } = this.#options;
    const { state } = run;
    this.#activeRun = run;
    await this.flushEvents();
    const undoEvent = readUndoEvent(home, this.#toolbox.workspace.root, runId, state.undoCursor);
    if (undoEvent) await run.record(undoEvent);
    for (const command of [...state.commands.values()]) {
      if (command.status === "running" && !this.jobTracker.isRunning(command.id))
        await run.record({ type: "command.updated", command: { ...command, status: "unknown" } });
    }
    this.#toolbox.undo.beginRequest(state.task.number + (isResuming ? 0 : 1));
  }

  async endRequest(run: RunLog): Promise<FileChanges | undefined> {
    const { home, runId, stopsJobs } = this.#options;
    try {
      if (stopsJobs) await this.stopJobs();
      this.#toolbox.undo.endRequest();
      await this.flushEvents();
      return summarizeFileChanges(listRequestChanges(home, this.#toolbox.workspace.root, runId, run.state.task.number));
    } catch (error) {
      await run.record({ type: "sandbox.warned", text: `The changed files cannot be listed: ${messageOf(error)}` });
      return undefined;
    } finally {
      // No event may follow the request's `run.stopped` in its own stream.
      this.#activeRun = undefined;
    }
  }

  async #logEvents(events: WorkspaceEvent[]): Promise<void> {
    const warnings = this.#toolbox.sandbox.takeWarnings();
    const omittedCount = warnings.splice(MAX_WARNINGS).length;
    if (omittedCount) warnings.push(`${omittedCount} more warnings were omitted.`);
    this.#queue.push(...events, ...warnings.map((text) => ({ type: "sandbox.warned" as const, text })));
    const run = this.#activeRun;
    if (!run) return this.#flushWhileIdle();
    // A journal that fails also fails the run's own next event, which reports it.
    await Promise.allSettled(this.#queue.splice(0).map((event) => run.record(event)));
  }

  #flushWhileIdle(): void {
    const { store, runId, onIdleEvent } = this.#options;
    if (!this.#queue.length) return;
    let logged: LoggedEvent[];
    try {
      using _lock = store.runs.acquireLock(runId);
      logged = store.runs.appendEvents(runId, this.#queue);
    } catch {
      // The run is locked or was deleted. The events stay queued for the next attempt.
      return;
    }
    this.#queue.length = 0;
    for (const event of logged) onIdleEvent?.(event);
  }
}
