import { addAbortListener } from "node:events";
import type { RunOptions } from "../agent/agent.ts";
import type { Run } from "../agent/run.ts";
import { CallwrightError, messageOf } from "../protocol/errors.ts";
import { isWorkspaceEvent, type RunEvent } from "../protocol/events.ts";
import type { Session } from "../session/session.ts";

/** The end of a command's output is what a person watches; the whole of it reaches the log. */
const LIVE_OUTPUT_LENGTH = 8000;

/** What is happening now, and is not yet in the log. */
export interface Streaming {
  text: string;
  reasoning: string;
  output: Record<string, string>;
}

export type Begin = (session: Session, options: RunOptions<undefined>) => Run;

/**
 * A run that this app holds. Its session stays open while the run works, waits for a person or has commands
 * running, and is closed otherwise, which frees the folder for undo and for other runs.
 */
export class Conversation implements AsyncDisposable {
  streaming: Streaming = { text: "", reasoning: "", output: {} };
  warnings: string[] = [];
  /** Why the latest sitting ended without a word in the log. */
  failure: string | undefined;
  session: Session | undefined;
  readonly #changed: () => void;
  #sitting: { stop: AbortController; ended: Promise<void> } | undefined;
  #answer: ((answer: string) => void) | undefined;
  #isWaiting = false;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get isWorking(): boolean {
    return this.#sitting !== undefined;
  }

  get isAsking(): boolean {
    return this.#answer !== undefined;
  }

  servers() {
    return this.session?.sandbox.servers() ?? [];
  }

  /** The running commands that listen on no port. */
  listBackgroundJobs(): { handle: number; command: string }[] {
    const jobs = this.session?.listRunningJobs() ?? [];
    return jobs.filter(({ urls }) => !urls.size).map(({ handle, command }) => ({ handle, command }));
  }

  /** Settles once the run has logged something, or has failed to. The work goes on after that. */
  sit(open: (signal: AbortSignal) => Promise<Session>, begin: Begin): Promise<void> {
    if (this.#sitting) throw new CallwrightError("BUSY", "This run is still going. Let it finish, or stop it first.");
    const stop = new AbortController();
    const begun = Promise.withResolvers<void>();
    let hasBegun = false;
    const onEvent = (event: RunEvent) => {
      hasBegun = true;
      begun.resolve();
      this.#hear(event);
    };
    const work = async () => {
      this.session ??= await open(stop.signal);
      this.#isWaiting = (await begin(this.session, { onEvent, signal: stop.signal })).why === "waiting";
    };
    const fail = (error: unknown) => {
      if (hasBegun) this.failure = messageOf(error);
      begun.reject(error);
    };
    const ended = work()
      .catch(fail)
      .then(() => this.#closeIfDone())
      .catch(fail)
      .finally(() => {
        this.#sitting = undefined;
        this.#changed();
      });
    this.failure = undefined;
    this.#sitting = { stop, ended };
    this.#changed();
    return begun.promise;
  }

  async stop(): Promise<void> {
    this.#sitting?.stop.abort();
    await this.#sitting?.ended;
  }

  async ask(signal: AbortSignal): Promise<string> {
    const answer = Promise.withResolvers<string>();
    using _listener = addAbortListener(signal, () => answer.reject(signal.reason));
    this.#answer = answer.resolve;
    this.#changed();
    return await answer.promise.finally(() => {
      this.#answer = undefined;
    });
  }

  answer(text: string): void {
    this.#answer?.(text);
  }

  async stopServer(handle: number): Promise<void> {
    await this.session?.sandbox.stop(handle);
    await this.tidy();
  }

  /** Closes the session if nothing needs it any more, as when a server has ended by itself. */
  async tidy(): Promise<void> {
    if (!this.#sitting) await this.#closeIfDone();
  }

  /** Ends the work and the servers. A run that was waiting still waits, in the log. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
    await this.#close();
    this.#changed();
  }

  #hear(event: RunEvent): void {
    const { streaming } = this;
    if (event.type === "text.delta") streaming.text += event.text;
    else if (event.type === "reasoning.delta") streaming.reasoning += event.text;
    else if (event.type === "output.delta")
      streaming.output[event.callId] = `${streaming.output[event.callId] ?? ""}${event.text}`.slice(
        -LIVE_OUTPUT_LENGTH,
      );
    else if (event.type === "call.settled") delete streaming.output[event.callId];
    else if (!isWorkspaceEvent(event)) Object.assign(streaming, { text: "", reasoning: "" });
    this.#changed();
  }

  async #closeIfDone(): Promise<void> {
    if (!this.#isWaiting && !this.session?.listRunningJobs().length) await this.#close();
  }

  async #close(): Promise<void> {
    await using _session = this.session;
    this.session = undefined;
  }
}
