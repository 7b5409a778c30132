import type { FinishReason } from "../protocol/model.ts";
import { partial } from "./partial.ts";

const SPACE = /\s*/y;

function run(pattern: RegExp, text: string, at: number): RegExpExecArray | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text) ?? undefined;
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

/**
 * The text that has arrived. Readers treat it as the whole reply, and it notes when one of their answers depended
 * on where it ends. Such a reading is thrown away and made again later, so chunking cannot change a result.
 */
export class Source {
  readonly text: string;
  /** Absent while more text may come. */
  readonly #finish: FinishReason | undefined;
  starved = false;
  #horizons: Map<RegExp, number> | undefined;

  constructor(text: string, finish: FinishReason | undefined) {
    this.text = text;
    this.#finish = finish;
  }

  /** The reply stopped at a length limit. Only its end can tell, so ask last. */
  get isCut(): boolean {
    this.end();
    return this.#finish === "length";
  }

  end(): number {
    this.starved = !this.#finish;
    return this.text.length;
  }

  /** Empty at the end. */
  char(at: number): string {
    return this.endsAt(at) ? "" : this.text.charAt(at);
  }

  endsAt(at: number): boolean {
    return at >= this.text.length && at >= this.end();
  }

  skipSpace(at: number): number {
    const code = this.text.charCodeAt(at);
    if (code > 32 && code < 127) return at;
    SPACE.lastIndex = at;
    const end = SPACE.test(this.text) ? SPACE.lastIndex : at;
    this.endsAt(end);
    return end;
  }

  /** `pattern` must be sticky. */
  match(pattern: RegExp, at: number): RegExpExecArray | undefined {
    if (!this.#finish && !this.starved && run(partial(pattern), this.text, at)) this.starved = true;
    return run(pattern, this.text, at);
  }

  /** `pattern` must be global. */
  find(pattern: RegExp, from: number): RegExpExecArray | undefined {
    const found = run(pattern, this.text, from);
    if (!this.#finish && !this.starved) this.starved = !found || this.#horizon(pattern, from) <= found.index;
    return found;
  }

  indexOf(literal: string, from: number): number {
    const index = this.text.indexOf(literal, from);
    if (index < 0) this.end();
    return index;
  }

  /** The first place where the global `pattern` matches, or still could. */
  nextChance(pattern: RegExp, from: number): number {
    const index = run(pattern, this.text, from)?.index ?? this.text.length;
    return this.#finish ? index : Math.min(index, this.#horizon(pattern, from));
  }

  #horizon(pattern: RegExp, from: number): number {
    this.#horizons ??= new Map();
    let horizon = this.#horizons.get(pattern) ?? -1;
    if (horizon < from) {
      horizon = run(partial(pattern), this.text, from)?.index ?? this.text.length;
      this.#horizons.set(pattern, horizon);
    }
    return horizon;
  }
}
