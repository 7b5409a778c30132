import { nameIn, readArguments, readEnvelope } from "./call.ts";
import { MAX_CALLS, MAX_OPENERS } from "./limits.ts";
import { FRAMING, LONE_REASONING_END, REASONING_OPEN } from "./markers.ts";
import { type Attempt, isBroken } from "./settle.ts";
import { endOf, type Source } from "./source.ts";
import { CALL_LIKE_JSON, type Entry, FENCE, type Syntax } from "./syntax.ts";
import type { Toolbox } from "./toolbox.ts";
import { Cursor, Unreadable } from "./values/value.ts";

/** Calls that follow each other with only markers and punctuation between them. */
export interface Group {
  /** Empty when the text up to `end` is no call. */
  attempts: Attempt[];
  start: number;
  end: number;
  /** How plainly the first call shows itself: by a marker, by its form alone, or by a form that code and data have too. */
  evidence: "marked" | "unmarked" | "slight";
  fenced: boolean;
  /** A call failed in a way that hides where it ends, so what comes after `end` may still be part of it. */
  lost: boolean;
  /** Reading it may have looked far beyond `end`. */
  isCostly: boolean;
}

const FENCE_END = /`{3,}/y;
const NEXT_FENCE_END = /```[ \t]*(?:\r?\n|$)/g;
const LIST_OPEN = /\[(?=\s*(?:[{\]]|[\w.-]{1,128}\(|$))/y;
const PRINT_END = /\s*\)/y;
const NAME_AHEAD = /[\s\S]{0,200}?(?:name|tool|function)["']?\s*:\s*["']([^"'\n]{1,128})["']/y;
const ARGUMENTS_AHEAD = /[\s\S]{0,300}?(?:arguments|parameters|args)["']?\s*:/y;
/** Python code, as opposed to a call: a variable as the first argument, or a comprehension. */
const CODE_AHEAD = /\(\s*[A-Za-z_][\w.]{0,128}\s*[,)]|[^\n"']{0,200} for \w{1,40} in /y;
/** What is left of a call that was ended too early. */
const REMAINS = /[^\n]{0,200}?["`}]|\s*,?\s*["'][\w.-]{1,128}["']\s*:/y;
export const REST_OF_LINE = /[ \t]*\S/y;
const LAST_LINE = /[^\n]{1,200}$/y;
const NEXT_REMAINS = /["'`]\s*[}\])]|\}/g;

/** Reads one group. Wrappers, closers, fences and list punctuation are all optional, since models drop any of them. */
export class GroupReader {
  readonly #source: Source;
  readonly #syntax: Syntax;
  readonly #toolbox: Toolbox;
  readonly #group: Group;
  #at: number;
  /** The formats whose wrapper is open. */
  #wrappers: Entry[] = [];
  /** A marker promises a call here. */
  #promised = false;
  #inFence = false;
  #inList = false;
  /** No marker has confirmed that the last call ended where it seems to. */
  #unconfirmed = false;

  constructor(source: Source, syntax: Syntax, toolbox: Toolbox, start: number) {
    this.#source = source;
    this.#syntax = syntax;
    this.#toolbox = toolbox;
    this.#at = start;
    this.#group = {
      attempts: [],
      start,
      end: start,
      evidence: "unmarked",
      fenced: false,
      lost: false,
      isCostly: false,
    };
  }

  read(): Group {
    const group = this.#group;
    const source = this.#source;
    let isEnclosed = false;
    let openers = 0;
    while (!group.lost && !source.starved && group.attempts.length <= MAX_CALLS && openers <= MAX_OPENERS) {
      this.#at = source.skipSpace(this.#at);
      if (source.endsAt(this.#at)) break;
      if (group.attempts.length && this.#closer()) group.end = this.#at;
      else if (this.#opener()) {
        openers++;
        continue;
      } else if (!this.#call()) break;
      openers = 0;
      isEnclosed = this.#inFence || this.#inList;
    }
    if (source.starved) return group;
    if (group.attempts.length > MAX_CALLS) group.end = source.end();
    else if (!group.attempts.length) this.#explainEmpty();
    else if (!group.lost && !source.endsAt(this.#at)) this.#checkRemains(isEnclosed);
    return group;
  }

  #take(pattern: RegExp): string | undefined {
    const text = this.#source.match(pattern, this.#at)?.[0];
    if (text !== undefined) this.#at += text.length;
    return text;
  }

  #closer(): boolean {
    if (this.#promised && !this.#inList) return false;
    const next = this.#source.char(this.#at);
    if (next === "`") {
      // With no fence open, a fence belongs to the last call only when it follows on a line of the call's own.
      const isStray =
        this.#unconfirmed && this.#wrappers.length > 0 && !this.#source.match(this.#syntax.open, this.#at);
      const isLast = this.#source.endsAt(this.#source.skipSpace(this.#at + 3));
      if (!(this.#inFence || isStray || isLast) || !this.#take(FENCE_END)) return false;
      this.#inFence = this.#inList = this.#unconfirmed = false;
    } else if (this.#group.evidence === "unmarked" && this.#take(this.#syntax.distinctClose)) {
      this.#group.evidence = "marked";
      this.#inList = this.#unconfirmed = false;
    } else if (this.#take(this.#syntax.close) ?? this.#take(FRAMING)) {
      this.#inList = this.#unconfirmed = false;
    } else if (this.#unconfirmed && ",;]})".includes(next) && !this.#source.match(this.#syntax.marked, this.#at)) {
      if (next === "]" && this.#inList) this.#inList = false;
      else if (next !== "," && next !== ";") this.#noteOnLast("extra-bracket");
      this.#at++;
    } else return false;
    this.#promised = this.#inList && this.#group.evidence === "marked";
    return true;
  }

  #noteOnLast(kind: string): void {
    const repairs = this.#group.attempts.at(-1)?.repairs;
    if (!repairs?.some((repair) => repair.kind === kind)) repairs?.push({ kind, span: [this.#at, this.#at + 1] });
  }

  #opener(): boolean {
    const group = this.#group;
    if (this.#source.char(this.#at) === "{") return false;
    const start = this.#at;
    const open = this.#take(this.#syntax.open);
    if (open !== undefined) {
      this.#wrappers = this.#syntax.entries.filter((entry) => entry.open && this.#source.match(entry.open, start));
      this.#promised = !this.#wrappers.some((entry) => entry.commonOpen);
      this.#inFence ||= open.startsWith("```");
      if (this.#promised && !group.attempts.length) group.evidence = "marked";
    } else if (!this.#inFence && this.#take(FENCE)) {
      this.#inFence = true;
      group.fenced ||= !group.attempts.length && !this.#promised;
    } else if (!this.#inList && this.#take(LIST_OPEN)) this.#inList = true;
    else return false;
    return true;
  }

  /** The format of the call at the cursor: one of the open wrapper's if that fits, since some differ only by it. */
  #recognise(): { entry: Entry; head?: RegExpExecArray } | undefined {
    const source = this.#source;
    const { entries } = this.#syntax;
    if (source.char(this.#at) === "{") {
      if (!this.#promised && !source.match(CALL_LIKE_JSON, this.#at)) return undefined;
      const entry =
        this.#wrappers.find(({ head }) => !head) ??
        this.#wrappers[0] ??
        entries.find(({ head, open }) => !head && !open);
      return entry && { entry };
    }
    if (source.match(REASONING_OPEN, this.#at) || source.match(LONE_REASONING_END, this.#at)) return undefined;
    for (const entry of [...this.#wrappers, ...entries]) {
      const head = entry.head && source.match(entry.head, this.#at);
      if (head) return { entry, head };
    }
    return undefined;
  }

  #call(): boolean {
    const found = this.#recognise();
    if (!found) return false;
    const { entry, head } = found;
    const group = this.#group;
    const start = this.#at;
    const isFirst = !group.attempts.length;
    const isWrapped = this.#wrappers.length > 0;
    const certain = this.#promised || Boolean(head && entry.distinctHead);
    const cursor = new Cursor(this.#source, this.#syntax, head ? endOf(head) : start);
    const name = head && nameIn(head, cursor, this.#toolbox);
    if (head && !certain && !this.#couldBeCall(entry, head, name)) return false;
    if (head && this.#promised && !this.#wrappers.includes(entry)) cursor.repair("mixed-formats");

    let calls: Pick<Attempt, "name" | "arguments">[];
    try {
      const written = head && readArguments(cursor, entry, this.#toolbox.shapeOf(name), isWrapped);
      if (head?.[0].startsWith("print(")) cursor.take(PRINT_END);
      if (head) calls = written === undefined ? [] : [{ name, arguments: written }];
      else calls = readEnvelope(cursor, this.#toolbox, certain);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      // The call is still arriving, and will be read again.
      if (this.#source.starved) return false;
      group.isCostly = true;
      const meant = name ?? this.#source.match(NAME_AHEAD, start)?.[1];
      const isData = !head && !certain && !(this.#toolbox.shapeOf(meant) && this.#source.match(ARGUMENTS_AHEAD, start));
      if (isData) return false;
      this.#skipBrokenCall(cursor, error);
      calls = [{ name: meant, arguments: error }];
    }

    group.isCostly ||= cursor.repairs.length > 0;
    this.#promised = certain && !calls.length;
    if (isFirst) group.evidence = certain ? "marked" : this.#evidenceOf(entry, calls[0]?.name);
    if (isFirst || calls.length) group.end = this.#at = cursor.at;
    const format = entry.values === "gemma" && !isWrapped ? "gemma4-stripped" : entry.name;
    const span = [isFirst ? group.start : start, cursor.at] as const;
    for (const call of calls)
      group.attempts.push({ name: call.name, arguments: call.arguments, format, repairs: cursor.repairs, span });
    this.#unconfirmed ||= calls.length > 0;
    return calls.length > 0;
  }

  /** Without a marker, a head must name a tool or have more of a call's form than a name, and must not begin code. */
  #couldBeCall({ values }: Entry, head: RegExpExecArray, name: string | undefined): boolean {
    if (values === "python" && this.#source.match(CODE_AHEAD, endOf(head))) return false;
    return this.#toolbox.shapeOf(name) !== undefined || this.#inList || head[0].startsWith("call:");
  }

  #evidenceOf({ values }: Entry, name: string | undefined): Group["evidence"] {
    const isStatement = values === "python" && !this.#inList;
    return isStatement || !this.#toolbox.shapeOf(name) ? "slight" : "unmarked";
  }

  /** Reading goes on after a broken call only if its closer is the next marker, and no string's end is in doubt. */
  #skipBrokenCall(cursor: Cursor, { code }: Unreadable): void {
    const source = this.#source;
    const marker = source.find(this.#inFence ? NEXT_FENCE_END : this.#syntax.nextCallMarker, cursor.at);
    const isClosed =
      marker !== undefined && (this.#inFence || source.match(this.#syntax.close, marker.index) !== undefined);
    const skipped = source.text.slice(cursor.at, marker?.index);
    const isInString = skipped.split('"').length % 2 === 0 || cursor.repairs.length > 0;
    this.#group.lost = code !== "MALFORMED" || !isClosed || isInString;
    cursor.at = isClosed && code !== "TRUNCATED" ? (this.#group.lost ? endOf(marker) : marker.index) : source.end();
  }

  /** A marker with no call after it is a failed call, unless a sentence goes on after it. */
  #explainEmpty(): void {
    const group = this.#group;
    const source = this.#source;
    if (!this.#promised) return;
    group.end = this.#at;
    const next = source.char(this.#at);
    if (next && (/[.,;:)*"'`]/.test(next) || /^\S $/.test(source.text.slice(this.#at - 2, this.#at)))) return;
    const cursor = new Cursor(source, this.#syntax, this.#at);
    const failure = cursor.expected("a tool's name and its arguments");
    this.#skipBrokenCall(cursor, failure);
    if (!group.lost) cursor.take(this.#inFence ? FENCE_END : this.#syntax.close);
    group.end = cursor.at;
    group.isCostly = true;
    group.attempts.push({ arguments: failure, format: "", repairs: [], span: [group.start, group.end] });
  }

  /** Withdraws the last call when the text after it looks like more of it, or leaves its list or fence unfinished. */
  #checkRemains(isEnclosed: boolean): void {
    const group = this.#group;
    const last = group.attempts.at(-1);
    if (!last || isBroken(last)) return;
    if (isEnclosed && (group.evidence !== "marked" || group.fenced)) {
      group.attempts = [];
      return;
    }
    const isFollowed = this.#promised && this.#at > this.#source.skipSpace(group.end);
    if (isFollowed || !(isEnclosed || (this.#unconfirmed && this.#hasRemains(last)))) return;
    last.arguments = new Cursor(this.#source, this.#syntax, this.#at).expected("the end of the call");
    group.lost = true;
  }

  #hasRemains({ repairs }: Attempt): boolean {
    const source = this.#source;
    const { end } = this.#group;
    if (source.match(REMAINS, end)) return true;
    // A repair or a cut leaves more doubt about the end, so less is tolerated after it.
    if (source.match(LAST_LINE, end) && source.isCut) return true;
    if (repairs.length > 0 && source.match(REST_OF_LINE, end)) return true;
    return repairs.length > 0 && source.find(NEXT_REMAINS, end) !== undefined;
  }
}
