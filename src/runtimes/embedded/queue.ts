import { addAbortListener } from "node:events";

/** Lets callers in one at a time, in the order in which they came. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();
  #size = 0;

  /** True if no caller is inside or waiting. */
  get isEmpty(): boolean {
    return this.#size === 0;
  }

  async enter(signal: AbortSignal): Promise<Disposable> {
    signal.throwIfAborted();
    const ahead = this.#last;
    const left = Promise.withResolvers<void>();
    this.#size++;
    left.promise.then(() => this.#size--);
    this.#last = ahead.then(() => left.promise);

    const aborted = Promise.withResolvers<void>();
    using _listener = addAbortListener(signal, () => aborted.resolve());
    await Promise.race([ahead, aborted.promise]);
    if (signal.aborted) left.resolve();
    signal.throwIfAborted();
    return { [Symbol.dispose]: left.resolve };
  }
}
