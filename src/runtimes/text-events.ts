import { defined } from "../protocol/json.ts";
import type { ModelEvent } from "../protocol/model.ts";

/** Builds text events for a filter that buffers text, so that a token's probability stays with its text. */
export class TextEventBuilder {
  #bufferedProbability: number | undefined;

  /**
   * Returns an event for the `text` that the filter released after a token, or none if `text` is empty. Its
   * probability is the minimum over that token and the buffered ones. `isBuffered`: part of the token is still held.
   */
  createEvents(text: string, probability?: number, isBuffered = false): ModelEvent[] {
    const probabilities = [this.#bufferedProbability, probability].filter((value) => value !== undefined);
    const minimum = probabilities.length > 0 ? Math.min(...probabilities) : undefined;
    this.#bufferedProbability = text ? (isBuffered ? probability : undefined) : minimum;
    return text ? [{ type: "text", text, ...defined({ probability: minimum }) }] : [];
  }
}
