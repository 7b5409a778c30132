import type { Attempt } from "../protocol/events.ts";
import type { Json } from "../protocol/json.ts";
import { applyPatch, diff } from "./patch.ts";

export type Sent = Pick<Attempt, "request" | "prompt">;

/** What a run sent to the model. Each attempt mostly repeats the one before, so it is kept as a patch to that one. */
export class SentHistory {
  readonly #patches: string[];
  #index = -1;
  #value: Json | undefined;

  constructor(patches: string[]) {
    this.#patches = patches;
  }

  get length(): number {
    return this.#patches.length;
  }

  /** Quickest in rising order. */
  at(index: number): Sent {
    if (index < this.#index) this.#index = -1;
    for (const patch of this.#patches.slice(this.#index + 1, index + 1))
      this.#value = applyPatch(this.#value, JSON.parse(patch));
    this.#index = index;
    return this.#value as Sent;
  }

  /** The patch that would add this to the history. */
  patchFor(sent: Json): string {
    return JSON.stringify(diff(this.length ? this.at(this.length - 1) : undefined, sent));
  }

  push(patch: string): void {
    this.#patches.push(patch);
  }
}
