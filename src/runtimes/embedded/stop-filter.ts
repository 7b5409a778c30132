import { undecidedFrom } from "../raw.ts";

/** Passes streamed text through, up to the first stop sequence. */
export class StopFilter {
  stopped = false;
  /** Text that may yet turn out to begin a stop sequence. */
  held = "";
  readonly #stops: readonly string[];

  constructor(stops: readonly string[]) {
    this.#stops = stops.filter(Boolean);
  }

  push(piece: string): string {
    const text = this.held + piece;
    const found = this.#stops.map((stop) => text.indexOf(stop)).filter((index) => index >= 0);
    this.stopped = found.length > 0;
    const end = this.stopped ? Math.min(...found) : undecidedFrom(text, this.#stops);
    this.held = this.stopped ? "" : text.slice(end);
    return text.slice(0, end);
  }
}
