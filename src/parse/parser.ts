import type { FinishReason } from "../protocol/model.ts";
import type { Reading } from "../protocol/reading.ts";
import type { Format } from "./format.ts";
import { MAX_REPLY_LENGTH } from "./limits.ts";
import { type ReasoningStyle, reasoningOpenedBy, UNKNOWN_STYLE } from "./markers.ts";
import { PROBLEMS } from "./problems.ts";
import { Scanner } from "./scanner.ts";
import { Source } from "./source.ts";
import { syntaxFor } from "./syntax.ts";
import { Toolbox, type Tools } from "./toolbox.ts";
import type { ParseEvent } from "./transcript.ts";

export interface ParserOptions {
  /** With none, the parser only separates reasoning from the answer. */
  tools: Tools;
  /** The rendered prompt, whose end shows whether the reply starts inside reasoning. */
  prompt?: string;
  /** Says the same without the prompt, and overrides it. */
  startsInReasoning?: boolean;
  /** Tried before the built-in formats. Reuse the array: its compiled form is kept. */
  formats?: readonly Format[];
}

export interface Parser {
  /** Gives the text and reasoning that are now certain. */
  push(chunk: string): ParseEvent[];
  /** Gives the last events, with every call and problem among them, and the reading of the whole reply. */
  end(finish?: FinishReason): { events: ParseEvent[]; reading: Reading };
  /** Inside reasoning, and not in a call there: the text that would close it and lead on to the answer. */
  readonly reasoningCloser: string | undefined;
}

/** Undecided text is read again only once it has grown by this much, which keeps the total time linear. */
const REREAD_GROWTH = 1.5;
/** Up to this length it may be no more than the start of a marker, and is read again with every chunk. */
const SHORT_WAIT = 48;

function startOf({ prompt, startsInReasoning }: ParserOptions): ReasoningStyle | "answer" | "unknown" {
  if (startsInReasoning === false) return "answer";
  const opened = prompt === undefined ? undefined : reasoningOpenedBy(prompt);
  if (startsInReasoning) return opened ?? UNKNOWN_STYLE;
  return opened ?? (prompt === undefined ? "unknown" : "answer");
}

class StreamParser implements Parser {
  readonly #scanner: Scanner;
  #pending = "";
  #rereadAt = 0;
  #length = 0;

  constructor(options: ParserOptions) {
    this.#scanner = new Scanner(syntaxFor(options.formats), new Toolbox(options.tools), startOf(options));
  }

  get reasoningCloser(): string | undefined {
    return this.#pending.length > SHORT_WAIT ? undefined : this.#scanner.reasoning?.closer;
  }

  /** Takes text without reading it yet. */
  receive(chunk: string): void {
    this.#length += chunk.length;
    this.#pending = this.#length > MAX_REPLY_LENGTH ? "" : this.#pending + chunk;
  }

  push(chunk: string): ParseEvent[] {
    this.receive(chunk);
    if (this.#pending.length < this.#rereadAt) return [];
    // Half a surrogate pair waits for the other half.
    const text = /[\ud800-\udbff]/.test(chunk.slice(-1)) ? this.#pending.slice(0, -1) : this.#pending;
    this.#pending = this.#pending.slice(this.#scanner.scan(new Source(text, undefined)));
    this.#rereadAt = this.#pending.length > SHORT_WAIT ? this.#pending.length * REREAD_GROWTH : 0;
    return this.#scanner.transcript.takeEvents();
  }

  end(finish: FinishReason = "stop"): { events: ParseEvent[]; reading: Reading } {
    const { transcript } = this.#scanner;
    this.#scanner.scan(new Source(this.#pending, finish));
    this.#pending = "";
    this.#scanner.finish();
    const isTooLong = this.#length > MAX_REPLY_LENGTH;
    if (isTooLong) transcript.settled = [{ problem: { ...PROBLEMS.tooLong } }];
    const reading = transcript.close();
    return {
      events: transcript.takeEvents(),
      reading: isTooLong ? { ...reading, content: "", reasoning: "" } : reading,
    };
  }
}

/** A parser for one reply. However the reply is cut into chunks, the reading is the same. */
export function createParser(options: ParserOptions): Parser {
  return new StreamParser(options);
}

/** Reads a whole reply. */
export function parse(text: string, options: ParserOptions & { finish?: FinishReason }): Reading {
  const parser = new StreamParser(options);
  parser.receive(text);
  return parser.end(options.finish).reading;
}
