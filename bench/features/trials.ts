import assert from "node:assert/strict";
import type { RunEvent } from "../../src/index.ts";
import { median } from "../measure.ts";
import type { Client, Feature, Operations, Scene } from "./feature.ts";

export type Clock = "wall" | "cpu";

/** Quick work is repeated for this long. */
const SHORTEST_MS = 200;
/** Slow work gets fewer than four trials once it has taken this long. */
const LONGEST_MS = 800;

/** The first trial loads code and fills caches. Of the others, this gives the median. */
export async function timeTrials(feature: Feature, client: Client, scene: Scene, now: () => number): Promise<number> {
  const times: number[] = [];
  const began = performance.now();
  while (times.length < 2 || performance.now() - began < (times.length < 4 ? LONGEST_MS : SHORTEST_MS)) {
    let started = now();
    const restartClock = () => {
      started = now();
    };
    await feature.use(client as Client & Operations, { ...scene, restartClock });
    times.push(now() - started);
  }
  return median(times.slice(1));
}

/** A job that failed early would look quick. */
export function assertAnswered(events: readonly RunEvent[]): void {
  for (const event of events)
    if (event.type === "call.settled" && !event.outcome.ok) assert.fail(event.outcome.error.message);
  assert.partialDeepStrictEqual(events.at(-1), { why: "answered", claims: "unchecked" });
}
