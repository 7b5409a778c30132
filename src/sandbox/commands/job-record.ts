import { EventEmitter, on } from "node:events";
import { Excerpt } from "./excerpt.ts";
import type { JobReport, JobState } from "./runner/messages.ts";

/** How much of one call's output people are shown as it comes. */
const LIVE_CHARACTERS = 200_000;

/** The host's record of one command line. */
export class JobRecord {
  readonly handle: number;
  readonly command: string;
  state: JobState = { ports: [], serving: false, ended: false };
  /** Where the user can reach each of its ports. */
  readonly urls = new Map<number, string>();
  readonly #events = new EventEmitter();
  #unread = new Excerpt();
  #show: ((text: string) => void) | undefined;

  constructor(handle: number, command: string) {
    this.handle = handle;
    this.command = command;
  }

  apply(report: JobReport): void {
    if (report.type === "output") {
      this.#unread.add(report.text);
      this.#show?.(report.text);
    } else {
      this.state = report.state;
      this.#events.emit("state");
    }
  }

  /** The output since this was last called. */
  takeOutput(): string {
    const output = String(this.#unread);
    this.#unread = new Excerpt();
    return output;
  }

  /** Waits until the job ends, `isEnough` holds or `signal` aborts, and shows its output meanwhile. */
  async follow(signal: AbortSignal, isEnough?: (state: JobState) => boolean, show?: (text: string) => void) {
    const isOver = () => this.state.ended || isEnough?.(this.state);
    if (isOver()) return;
    let room = LIVE_CHARACTERS;
    this.#show = (text) => {
      if (room > 0) show?.(text.slice(0, room));
      room -= text.length;
    };
    try {
      for await (const _ of on(this.#events, "state", { signal })) if (isOver()) return;
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#show = undefined;
    }
  }
}
