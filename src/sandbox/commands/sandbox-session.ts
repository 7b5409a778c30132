import pLimit from "p-limit";
import type { Statement } from "../../shell/syntax.ts";
import { type Activity, Stage, type StageOptions } from "../staging/stage.ts";
import { describeFailure } from "../undo/recorder.ts";
import type { ChangeReports } from "./change-reports.ts";
import { Instance, type InstanceOptions } from "./instance.ts";
import type { JobRecord } from "./job-record.ts";
import { Scratch } from "./scratch.ts";

/** How often running jobs are shown the workspace's changes, and how often theirs are applied. */
const [REFRESH_INTERVAL_MS, COMMIT_INTERVAL_MS] = [50, 500];
/** Each of the two takes at most this share of the time. */
const MAX_DUTY_CYCLE = 0.1;

type SessionOptions = Omit<StageOptions, "onCommit"> & Pick<InstanceOptions, "backend" | "grants" | "onBlocked">;

/** A running sandbox with its stage and scratch directories. It keeps the stage in step for as long as jobs run. */
export class SandboxSession implements AsyncDisposable {
  readonly instance: Instance;
  readonly #stage: Stage;
  readonly #scratch: Scratch;
  readonly #reports: ChangeReports;
  readonly #resources: AsyncDisposableStack;
  readonly #stageQueue = pLimit(1);
  /** While a call waits for the job that it started, that job's changes are not applied piecemeal. */
  #isCallRunning = false;
  #timer: NodeJS.Timeout | undefined;
  #nextCommitAt = 0;
  #disposal: Promise<void> | undefined;

  static async start(options: SessionOptions, reports: ChangeReports): Promise<SandboxSession> {
    const { workspace, home, undo } = options;
    await using resources = new AsyncDisposableStack();
    const scratch = resources.use(new Scratch(home, undo.runId));
    const stage = resources.use(
      await Stage.open({ ...options, onCommit: (result) => reports.addCommit(result, scratch) }),
    );
    const view = { root: workspace.root, stage, scratch: scratch.directories, launcher: stage.launcher };
    // If prefetching fails, so will the first command, which reports the error.
    const [instance] = await Promise.all([Instance.start({ ...options, ...view }), stage.prefetch().catch(() => {})]);
    return new SandboxSession(instance, stage, scratch, reports, resources.move());
  }

  private constructor(
    instance: Instance,
    stage: Stage,
    scratch: Scratch,
    reports: ChangeReports,
    resources: AsyncDisposableStack,
  ) {
    this.instance = instance;
    this.#stage = stage;
    this.#scratch = scratch;
    this.#reports = reports;
    this.#resources = resources;
  }

  get isUsable(): boolean {
    return !this.#disposal && this.#stage.isUsable && this.instance.isUsable;
  }

  /** `endCall` must follow. */
  async startJob(job: JobRecord, statements: Statement[]): Promise<void> {
    this.#isCallRunning = true;
    await this.#stageQueue(() => this.#stage.beginCommand(job.command, this.#getActivity()));
    this.#scratch.beginCommand();
    await this.instance.run(job, statements);
    this.#nextCommitAt = 0;
    this.#timer ??= setTimeout(() => this.#synchronize(), REFRESH_INTERVAL_MS);
  }

  async endCall(): Promise<void> {
    this.#isCallRunning = false;
    await this.commitBackgroundChanges();
  }

  /** Does nothing while a call runs, since `endCall` then commits. A failure is reported as a rejection. */
  async commitBackgroundChanges(): Promise<void> {
    await this.#stageQueue(async () => {
      if (this.#isCallRunning || this.#resources.disposed) return;
      const startedAt = performance.now();
      try {
        await this.#stage.commit(this.#getActivity());
      } catch (error) {
        this.#reports.addRejections([`The changes of commands could not be applied: ${describeFailure(error)}.`]);
      }
      this.#nextCommitAt = performance.now() + getDelayMs(startedAt, COMMIT_INTERVAL_MS);
    });
  }

  /** Ends every job, and applies its last changes. */
  [Symbol.asyncDispose](): Promise<void> {
    this.#disposal ??= (async () => {
      await using _resources = this.#resources;
      await this.instance[Symbol.asyncDispose]();
      clearTimeout(this.#timer);
      await this.endCall();
    })();
    return this.#disposal;
  }

  /** Then no job depends on file system events. */
  #isOnlyJobInForeground(): boolean {
    return this.#isCallRunning && this.instance.jobs.size === 1;
  }

  #getActivity(): Activity {
    if (this.instance.jobs.size === 0) return "none";
    return this.instance.jobs.values().every(({ state }) => state.ports.length > 0) ? "servers" : "commands";
  }

  async #synchronize(): Promise<void> {
    if (this.#disposal) return;
    const isIdle = this.#getActivity() === "none";
    if (isIdle || performance.now() >= this.#nextCommitAt) await this.commitBackgroundChanges();
    const startedAt = performance.now();
    try {
      if (!isIdle)
        await this.#stageQueue(
          async () =>
            this.#disposal === undefined && this.#stage.refreshView(this.#getActivity(), this.#isOnlyJobInForeground()),
        );
    } catch {
      // Jobs must not go on with a view in which a new secret may be visible.
      await this[Symbol.asyncDispose]().catch(() => {});
    }
    const isDone = this.#disposal || (isIdle && this.#getActivity() === "none");
    this.#timer = isDone
      ? undefined
      : setTimeout(() => this.#synchronize(), getDelayMs(startedAt, REFRESH_INTERVAL_MS));
  }
}

function getDelayMs(startedAt: number, minimumMs: number): number {
  return Math.max(minimumMs, (performance.now() - startedAt) / MAX_DUTY_CYCLE);
}
