const TICK_MS = 250;
/** A longer gap between ticks means that the machine slept or the process was stopped. */
const LONGEST_TICK_MS = 5000;

export interface Clock extends Disposable {
  /** Aborts when the time is spent. */
  readonly signal: AbortSignal;
  paused: boolean;
}

/** Counts working time only. */
export function startClock(seconds: number): Clock {
  const controller = new AbortController();
  let leftMs = seconds * 1000;
  let lastTick = performance.now();
  const timer = setInterval(() => {
    const now = performance.now();
    if (!clock.paused) leftMs -= Math.min(now - lastTick, LONGEST_TICK_MS);
    lastTick = now;
    if (leftMs <= 0) controller.abort();
  }, TICK_MS);
  const clock: Clock = { signal: controller.signal, paused: false, [Symbol.dispose]: () => clearInterval(timer) };
  return clock;
}
