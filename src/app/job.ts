import { CallwrightError, messageOf } from "../protocol/errors.ts";

export interface JobState<Progress, Result> {
  status: "running" | "done" | "failed" | "stopped";
  progress: Progress;
  result?: Result;
  error?: string;
}

type Work<Progress, Result> = (report: (progress: Progress) => void, signal: AbortSignal) => Promise<Result>;

/** Long work of one kind, one piece at a time. It goes on without the page, which asks how it stands. */
export class Job<Progress, Result> implements AsyncDisposable {
  state: JobState<Progress, Result> | null = null;
  #stop = new AbortController();
  #ended: Promise<unknown> = Promise.resolve();

  start(progress: Progress, work: Work<Progress, Result>): void {
    if (this.state?.status === "running")
      throw new CallwrightError("BUSY", "One is running already. Let it finish, or stop it first.");
    const state: JobState<Progress, Result> = { status: "running", progress };
    const update = (change: Partial<typeof state>) => Object.assign(state, change);
    this.state = state;
    this.#stop = new AbortController();
    const { signal } = this.#stop;
    this.#ended = work((progress) => update({ progress }), signal).then(
      (result) => update({ status: "done", result }),
      (error: unknown) =>
        update(signal.aborted ? { status: "stopped" } : { status: "failed", error: messageOf(error) }),
    );
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#ended;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
