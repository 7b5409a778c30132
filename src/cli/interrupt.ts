import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface Interrupt extends Disposable {
  readonly signal: AbortSignal;
}

/** While this is held, the first Ctrl-C aborts its signal and a second one exits at once. */
export function catchInterrupt(): Interrupt {
  const controller = new AbortController();
  const interrupt = (name: (typeof SIGNALS)[number] = "SIGINT") => {
    if (controller.signal.aborted) process.exit(128 + constants.signals[name]);
    controller.abort();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  return {
    signal: controller.signal,
    [Symbol.dispose]() {
      for (const name of SIGNALS) process.off(name, interrupt);
    },
  };
}
