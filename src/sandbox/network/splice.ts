import type { Duplex } from "node:stream";

/** Joins two connections. Each may finish sending on its own; when one breaks, both end. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from.allowHalfOpen = true;
    from.on("error", () => to.destroy());
    from.on("close", () => (from.readableEnded ? to.end() : to.destroy()));
    if (from.destroyed) to.destroy();
    from.pipe(to);
  }
}
