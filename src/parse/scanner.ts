import type { Problem, Span } from "../protocol/reading.ts";
import { anyOf } from "./format.ts";
import { type Group, GroupReader, REST_OF_LINE } from "./group.ts";
import { intentOf } from "./intent.ts";
import { MAX_CALLS, MAX_FALSE_STARTS } from "./limits.ts";
import { Markdown } from "./markdown.ts";
import {
  FRAMING,
  LONE_REASONING_END,
  REASONING_OPEN,
  RESULT_CLOSE,
  RESULT_OPEN,
  type ReasoningStyle,
  STRIPPED_HARMONY,
  styleOpenedBy,
} from "./markers.ts";
import { PROBLEMS } from "./problems.ts";
import { isBroken, settle } from "./settle.ts";
import { endOf, type Source } from "./source.ts";
import { FENCE, GLUED_CALL, type Syntax } from "./syntax.ts";
import type { Toolbox } from "./toolbox.ts";
import { Transcript } from "./transcript.ts";
import { cutOff } from "./values/value.ts";

/** What to do about the text at one place. It is carried out only if deciding did not depend on text yet to come. */
interface Step {
  end: number;
  /** A marker, by default. A `sample` is a call that is only shown: it is prose, but its fences are not Markdown's. */
  kind?: "prose" | "sample";
  act?: () => void;
}

const NEXT_REASONING_END = anyOf([LONE_REASONING_END], "g");
const SENTENCE_END = /[^"'][.:!。]$/;
const SENTENCE_GOES_ON = /[.,;:)"'”]| +[a-z]/y;

/** Walks through a reply, and sorts it into answer, reasoning and calls. */
export class Scanner {
  readonly transcript = new Transcript();
  reasoning: ReasoningStyle | undefined;
  readonly #syntax: Syntax;
  readonly #toolbox: Toolbox;
  #markdown = new Markdown();
  /** Where the source starts in the reply. */
  #offset = 0;
  /** The text that has passed, for as long as it may yet prove to be reasoning that the prompt opened. */
  #unsorted: string | undefined;
  /** What passes is dropped: the rest of a broken call, or a result that the model made up. */
  #muted = false;
  #inQuotedResult = false;
  #hasShownCall = false;
  #hasDraft = false;
  #attempts = 0;
  #falseStarts = 0;

  constructor(syntax: Syntax, toolbox: Toolbox, start: ReasoningStyle | "answer" | "unknown") {
    this.#syntax = syntax;
    this.#toolbox = toolbox;
    if (start === "unknown") this.#unsorted = "";
    else if (start !== "answer") {
      this.reasoning = start;
      this.transcript.marker();
    }
  }

  /** Gives the length that was dealt with. The rest must come again, with more after it. */
  scan(source: Source): number {
    const { text } = source;
    let at = 0;
    while (at < text.length) {
      const step = this.#stepAt(source, at);
      if (source.starved) break;
      const end = step?.end ?? this.#proseEnd(source, at);
      if (!step || step.kind) this.#prose(text.slice(at, end), step?.kind === "sample");
      else this.transcript.marker();
      step?.act?.();
      if (this.#unsorted !== undefined) this.#unsorted += text.slice(at, end);
      at = end;
    }
    this.#offset += at;
    return at;
  }

  finish(): void {
    if (this.#attempts > MAX_CALLS) this.transcript.settled = [{ problem: { ...PROBLEMS.tooMany } }];
    else if (this.#hasDraft && !this.transcript.hasAnswer) this.#report(PROBLEMS.drafted);
  }

  #proseEnd(source: Source, at: number): number {
    const char = source.text.charAt(at);
    if (char === "\n" || (this.#markdown.lineIsBlank && !char.trim())) return at + 1;
    return source.nextChance(this.#syntax.nextMarker, at + 1);
  }

  #prose(text: string, isSample: boolean): void {
    if (this.#muted) return;
    this.#markdown.pass(isSample ? "…" : text);
    this.transcript.write(this.reasoning ? "reasoning" : "text", text);
  }

  #report(problem: Problem, span?: Span): void {
    this.transcript.add({ problem: { ...problem, ...(span && { span }) } });
  }

  #enter(reasoning: ReasoningStyle | undefined): void {
    this.reasoning = reasoning;
    this.#unsorted = undefined;
    this.#markdown = new Markdown();
  }

  #stepAt(source: Source, at: number): Step | undefined {
    if (source.text.charAt(at) === "\n") return undefined;
    if (this.#muted)
      return this.#unsorted === undefined ? { end: source.text.length } : this.#loneReasoningEnd(source, at);
    const step = this.reasoning ? this.#inReasoning(source, at, this.reasoning) : this.#inAnswer(source, at);
    if (step || this.#markdown.isQuoted || this.#toolbox.isEmpty) return step;
    return this.reasoning ? this.#draft(source, at, this.reasoning) : this.#calls(source, at);
  }

  /** A marker that is talked about, in code or within a sentence, is prose. */
  #marker(source: Source, pattern: RegExp, at: number, isQuoted = this.#markdown.isQuoted): number | undefined {
    const match = source.match(pattern, at);
    if (!match || isQuoted) return undefined;
    return this.#markdown.isMidSentence && source.match(SENTENCE_GOES_ON, endOf(match)) ? undefined : endOf(match);
  }

  #inReasoning(source: Source, at: number, { open, close }: ReasoningStyle): Step | undefined {
    const closer = source.match(close, at);
    if (closer && !(this.#markdown.inCodeSpan && source.char(endOf(closer)) === "`"))
      return { end: endOf(closer), act: () => this.#enter(undefined) };
    const repeated = this.#markdown.isEmpty && source.match(open, at);
    return repeated ? { end: endOf(repeated) } : undefined;
  }

  #inAnswer(source: Source, at: number): Step | undefined {
    const stripped = this.#offset + at === 0 && source.match(STRIPPED_HARMONY.open, at);
    if (stripped) return { end: endOf(stripped), act: () => this.#enter(STRIPPED_HARMONY) };
    let end = this.#marker(source, REASONING_OPEN, at);
    if (end) return { end, act: () => this.#enter(styleOpenedBy(source.text.slice(at, end))) };
    end = this.#marker(source, FRAMING, at);
    if (end) return { end };
    return this.#loneReasoningEnd(source, at) ?? this.#result(source, at) ?? this.#strayCloser(source, at);
  }

  /** Calls before a closer of reasoning were drafts, even when no opener was seen. */
  #loneReasoningEnd(source: Source, at: number): Step | undefined {
    const hasCalls = this.transcript.settled.length > 0;
    const end = this.#marker(source, LONE_REASONING_END, at, !hasCalls && this.#markdown.isQuoted);
    if (!end) return undefined;
    // Within a broken call, a closer that more content follows is content too.
    if (this.#muted && source.match(REST_OF_LINE, end) && !source.match(this.#syntax.marked, end)) return undefined;
    const act = () => {
      if (this.#unsorted !== undefined) this.transcript.recast(this.#unsorted);
      this.transcript.marker();
      this.transcript.settled = [];
      this.#hasDraft ||= hasCalls;
      this.#muted = this.#hasShownCall = this.#inQuotedResult = false;
      this.#enter(undefined);
    };
    return { end, act };
  }

  #result(source: Source, at: number): Step | undefined {
    const closer = this.#inQuotedResult && source.match(RESULT_CLOSE, at);
    if (closer) return { end: endOf(closer), kind: "prose", act: () => (this.#inQuotedResult = false) };
    const end = this.#marker(source, RESULT_OPEN, at);
    if (!end) return undefined;
    if (this.transcript.settled.length) return { end, act: () => (this.#muted = true) };
    return { end, kind: "prose", act: () => (this.#inQuotedResult = source.text.charAt(at) !== "`") };
  }

  /** A closer after a call and some prose shows that the call may have run on through that prose. */
  #strayCloser(source: Source, at: number): Step | undefined {
    const { close, distinctClose, valueEnd } = this.#syntax;
    const { settled } = this.transcript;
    if (this.#toolbox.isEmpty || this.#inQuotedResult) return undefined;
    if (!settled.length) {
      const isMention = this.#hasShownCall || this.#markdown.isMidSentence;
      const end = isMention ? undefined : this.#marker(source, distinctClose, at);
      return end
        ? { end, act: () => this.#report(PROBLEMS.unopened, [this.#offset + at, this.#offset + end]) }
        : undefined;
    }
    const closers = this.#markdown.isQuoted ? [valueEnd] : [valueEnd, close];
    const end = closers.map((closer) => this.#marker(source, closer, at, this.#markdown.inCodeSpan)).find(Boolean);
    if (!end) return undefined;
    const act = () => {
      this.transcript.settled = settled.filter((item) => "problem" in item);
      this.#report(PROBLEMS.endedEarly, [this.#offset + at, this.#offset + end]);
      this.#muted = true;
    };
    return { end, act };
  }

  #readGroup(source: Source, at: number): Group {
    return new GroupReader(source, this.#syntax, this.#toolbox, at).read();
  }

  #calls(source: Source, at: number): Step | undefined {
    if (this.#inQuotedResult) return undefined;
    const marker = source.match(this.#syntax.marked, at);
    if (this.#falseStarts >= MAX_FALSE_STARTS) return marker && { end: endOf(marker), act: () => this.#giveUp() };
    if (!marker && !source.match(FENCE, at) && !this.#mayBeginUnmarked(source, at)) return undefined;

    const group = this.#readGroup(source, at);
    if (source.starved) return undefined;
    if (!group.attempts.length) return this.#passOver(group, Math.max(group.end, at + 1));
    const intent = intentOf(group, this.#markdown, source, this.#hasShownCall);
    if (intent === "made") return { end: this.#endOfMade(group, source), act: () => this.#accept(group) };
    return this.#passOver(group, group.end, () => {
      this.#hasShownCall = true;
      if (intent === "unclear") this.#report(PROBLEMS.unclear, [this.#offset + at, this.#offset + group.end]);
    });
  }

  #mayBeginUnmarked(source: Source, at: number): boolean {
    const { lineIsBlank, tail } = this.#markdown;
    if (!lineIsBlank) return SENTENCE_END.test(tail.slice(-2)) && source.match(GLUED_CALL, at) !== undefined;
    const { unmarked, unnamed } = this.#syntax;
    return source.match(this.#toolbox.couldBeNamedAt(source.text, at) ? unmarked() : unnamed(), at) !== undefined;
  }

  #passOver(group: Group, end: number, also?: () => void): Step {
    const act = () => {
      if (group.isCostly) this.#falseStarts++;
      also?.();
    };
    return { end, kind: group.attempts.length && !group.lost ? "sample" : "prose", act };
  }

  #giveUp(): void {
    this.#report(PROBLEMS.tooBroken);
    this.#muted = true;
  }

  /** A draft that was given up half-way must not swallow the end of reasoning that the prompt opened. */
  #endOfMade({ start, end, lost }: Group, source: Source): number {
    return lost && this.#unsorted !== undefined ? Math.min(end, source.nextChance(NEXT_REASONING_END, start + 1)) : end;
  }

  /** A call in reasoning is made only if the model stops right after it, having forgotten to close the reasoning. */
  #draft(source: Source, at: number, { close }: ReasoningStyle): Step | undefined {
    if (this.#falseStarts >= MAX_FALSE_STARTS || !source.match(this.#syntax.marked, at)) return undefined;
    const group = this.#readGroup(source, at);
    if (source.starved) return undefined;
    if (!group.attempts.length) return this.#passOver(group, Math.max(group.end, at + 1));

    const closerAt = group.attempts.some(isBroken) ? source.text.slice(at, group.end).search(anyOf([close])) : -1;
    const end = closerAt > 0 ? at + closerAt : group.end;
    if (!source.endsAt(source.skipSpace(end)) || this.#markdown.isMidSentence)
      return this.#passOver(group, end, () => (this.#hasDraft = true));
    for (const attempt of group.attempts) {
      if (source.isCut) attempt.arguments = cutOff();
      attempt.repairs = [...attempt.repairs, { kind: "unclosed-reasoning" }];
    }
    return { end, act: () => this.#accept(group) };
  }

  #accept({ attempts, lost }: Group): void {
    const shift = ([start, end]: Span): Span => [start + this.#offset, end + this.#offset];
    this.#attempts += attempts.length;
    this.#muted = lost || this.#attempts > MAX_CALLS;
    this.#markdown = new Markdown();
    if (this.#attempts > MAX_CALLS) return;
    for (const attempt of attempts) {
      const repairs = attempt.repairs.map(({ kind, span }) => (span ? { kind, span: shift(span) } : { kind }));
      this.transcript.add(settle({ ...attempt, repairs, span: shift(attempt.span) }, this.#toolbox));
    }
  }
}
