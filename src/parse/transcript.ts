import { canonicalJson } from "../protocol/json.ts";
import type { ParsedCall, Problem, Reading } from "../protocol/reading.ts";
import type { Settled } from "./settle.ts";

export type ParseEvent =
  | { type: "text" | "reasoning"; text: string }
  | { type: "call"; call: ParsedCall }
  | { type: "problem"; problem: Problem };

/** The answer or the reasoning. White space waits for the next word, so that none is left around a marker. */
class Prose {
  text = "";
  #waiting = "";
  #afterMarker = false;

  /** Gives the part that can be shown now. */
  add(piece: string): string {
    const words = piece.trimEnd();
    if (!words) {
      this.#waiting += piece;
      return "";
    }
    let ready = this.#waiting + words;
    if (this.#afterMarker && !this.text)
      ready = ready.slice(ready.lastIndexOf("\n", ready.length - ready.trimStart().length) + 1);
    this.#waiting = piece.slice(words.length);
    this.#afterMarker = false;
    this.text += ready;
    return ready;
  }

  marker(): void {
    this.#afterMarker = true;
  }

  close(): string {
    const rest = this.#afterMarker ? "" : this.#waiting;
    this.text += rest;
    return rest;
  }
}

/** What has been read so far. Calls wait for the end of the reply, because later text can withdraw them. */
export class Transcript {
  settled: Settled[] = [];
  #events: ParseEvent[] = [];
  readonly #prose = { text: new Prose(), reasoning: new Prose() };

  get hasAnswer(): boolean {
    return this.#prose.text.text !== "" || this.settled.length > 0;
  }

  write(type: "text" | "reasoning", piece: string): void {
    this.#emit(type, this.#prose[type].add(piece));
  }

  marker(): void {
    this.#prose.text.marker();
    this.#prose.reasoning.marker();
  }

  /** Everything so far turns out to have been reasoning. Its events have gone out already, as text. */
  recast(raw: string): void {
    this.#prose.text = new Prose();
    this.#prose.reasoning.marker();
    this.#prose.reasoning.add(raw);
  }

  add(next: Settled): void {
    const last = this.settled.at(-1);
    const isRepeat = last && "call" in last && "call" in next && last.call.name === next.call.name;
    if (!isRepeat || canonicalJson(last.call.arguments) !== canonicalJson(next.call.arguments)) this.settled.push(next);
    else if (last.call.repairs.at(-1)?.kind !== "repeated-call")
      last.call.repairs.push({ kind: "repeated-call", span: next.call.span });
  }

  takeEvents(): ParseEvent[] {
    const events = this.#events;
    this.#events = [];
    return events;
  }

  close(): Reading {
    const { text, reasoning } = this.#prose;
    this.#emit("reasoning", reasoning.close());
    this.#emit("text", text.close());
    const reading: Reading = { content: text.text, reasoning: reasoning.text, calls: [], problems: [] };
    for (const item of this.settled) {
      if ("call" in item) reading.calls.push(item.call);
      else reading.problems.push(item.problem);
      this.#events.push(
        "call" in item ? { type: "call", call: item.call } : { type: "problem", problem: item.problem },
      );
    }
    return reading;
  }

  #emit(type: "text" | "reasoning", text: string): void {
    const last = this.#events.at(-1);
    if (last?.type === type) last.text += text;
    else if (text) this.#events.push({ type, text });
  }
}
