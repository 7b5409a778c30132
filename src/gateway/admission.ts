import { addAbortListener } from "node:events";
import { CallwrightError } from "../protocol/errors.ts";

/** A request's place, held from before its body is read until its reply is complete. */
export interface Ticket extends Disposable {
  /** Resolves once the request may use the model. */
  turn(signal: AbortSignal): Promise<void>;
}

/** Lets `concurrency` requests use the model and `queue` more wait, in order. One that leaves frees its place at once. */
export class Admission {
  readonly #concurrency: number;
  readonly #capacity: number;
  readonly #waiting = new Set<() => void>();
  #tickets = 0;
  #active = 0;

  constructor(concurrency: number, queue: number) {
    this.#concurrency = concurrency;
    this.#capacity = concurrency + queue;
  }

  get active(): number {
    return this.#active;
  }

  get waiting(): number {
    return this.#waiting.size;
  }

  enter(): Ticket {
    if (this.#tickets >= this.#capacity)
      throw new CallwrightError("BUSY", `The gateway has ${this.#tickets} requests open, its limit. Try again soon.`);
    this.#tickets++;
    const { promise: admitted, resolve: wake } = Promise.withResolvers<void>();
    let isActive = false;
    const admit = () => {
      this.#waiting.delete(admit);
      this.#active++;
      isActive = true;
      wake();
    };
    return {
      turn: async (signal) => {
        if (this.#active < this.#concurrency) return admit();
        this.#waiting.add(admit);
        using _listener = addAbortListener(signal, () => wake());
        await admitted;
        signal.throwIfAborted();
      },
      [Symbol.dispose]: () => {
        this.#tickets--;
        this.#waiting.delete(admit);
        if (!isActive) return;
        this.#active--;
        this.#waiting.values().next().value?.();
      },
    };
  }
}
