import { quote } from "../../schema/validate-messages.ts";
import type { Shape } from "../shape.ts";
import { endOf } from "../source.ts";
import type { TagSyntax } from "../syntax.ts";
import { closersAt, isBoundary } from "./continuation.ts";
import { parseLiteral } from "./literal.ts";
import { type Cursor, cutOff, type Fields, Unreadable, Untyped, type Value } from "./value.ts";

const CDATA_OPEN = /<!\[CDATA\[/y;
const CDATA_END = "]]>";
const BARE_NAME = /[\w.-]{1,128}\s*/y;

export function unclear(key: string): Unreadable {
  return new Unreadable(
    "AMBIGUOUS",
    `It is not clear where the value of ${quote(key)} ends. Close each value with its own tag, once.`,
  );
}

/** Removes the line break that a format puts at each end of a value. */
export function unframe(text: string): string {
  const lineBreak = text.startsWith("\r\n") ? "\r\n" : "\n";
  const body = text.startsWith(lineBreak) ? text.slice(lineBreak.length) : text;
  return body.endsWith(lineBreak) ? body.slice(0, -lineBreak.length) : body;
}

/** Whether the text ends in a closing tag that it never opened, which may be a misspelling of the missing one. */
function endsInStrayTag(text: string): boolean {
  const name = /<\/([^\s<>]*)>?$/.exec(text.trimEnd().slice(-100))?.[1];
  return name !== undefined && (name === "" || !text.includes(`<${name}`));
}

/** Reads arguments whose values are raw text between tags. Nothing in such a value is escaped. */
export class TagReader {
  readonly #cursor: Cursor;
  readonly #tags: TagSyntax;
  readonly #shape: Shape;

  constructor(cursor: Cursor, tags: TagSyntax, shape: Shape) {
    this.#cursor = cursor;
    this.#tags = tags;
    this.#shape = shape;
  }

  /** Nothing, when what follows the head is not the body of a call at all. */
  arguments(): Fields | undefined {
    const cursor = this.#cursor;
    const { source } = cursor;
    const fields: Fields = new Map();
    for (;;) {
      if (!cursor.peek()) {
        if (source.isCut || !fields.size) throw cutOff();
        cursor.repair("missing-closer");
        return fields;
      }
      const startsLine = source.text.charAt(cursor.at - 1) === "\n";
      let opener = cursor.take(this.#tags.parameter);
      if (!opener) {
        if (isBoundary(cursor, cursor.at)) return fields;
        opener = cursor.take(this.#tags.damagedParameter);
        if (!opener && !fields.size && source.char(cursor.at) !== "<") return undefined;
        if (!opener) throw cursor.expected("a parameter or the end of the call");
        cursor.repair("damaged-tag");
      }
      const [, key = "", type] = opener;
      cursor.set(fields, key, this.#value(key, type, startsLine));
    }
  }

  #value(key: string, type: string | undefined, startsLine: boolean): Value {
    const cdata = this.#tags.cdata ? this.#cdata() : undefined;
    if (cdata !== undefined) return cdata;
    const text = this.#text(key, startsLine);
    if (type === undefined) return new Untyped(text);
    if (type === "true" || type === "string") return text;
    const literal = parseLiteral(text, this.#shape.property(key));
    for (const kind of literal?.repairs ?? []) this.#cursor.repair(kind);
    return literal ? literal.value : text;
  }

  #cdata(): string | undefined {
    const cursor = this.#cursor;
    const { source } = cursor;
    if (!cursor.take(CDATA_OPEN)) return undefined;
    const start = cursor.at;
    for (let end = source.indexOf(CDATA_END, start); end >= 0; end = source.indexOf(CDATA_END, end + 1)) {
      const closer = source.match(this.#tags.valueEnd, end + CDATA_END.length);
      if (!closer && this.#goesOnAt(end + CDATA_END.length))
        throw cursor.expected("a closing tag after the CDATA that begins");
      if (!closer || !this.#goesOnAt(endOf(closer))) continue;
      cursor.at = endOf(closer);
      return source.text.slice(start, end);
    }
    throw cutOff();
  }

  #goesOnAt(from: number): boolean {
    const { source } = this.#cursor;
    const at = source.skipSpace(from);
    const { parameter, damagedParameter } = this.#tags;
    if (source.endsAt(at) || source.match(parameter, at) || source.match(damagedParameter, at)) return true;
    const { close, marked } = this.#cursor.syntax;
    return [close, marked].some((marker) => source.match(marker, at));
  }

  /** A closing tag is the real one when the call goes on after it, and it closes no sample call inside the value. */
  #text(key: string, startsLine: boolean): string {
    const cursor = this.#cursor;
    const { source, syntax, at: start } = cursor;
    const { parameter, fragment, valueEnd, framed } = this.#tags;
    const landmark = this.#tags.landmark();
    let holdsMarkup = false;
    let sampleResumesAt = -1;
    let depth = 0;
    let from = start;
    for (let found = source.find(landmark, from); found; found = source.find(landmark, from)) {
      const at = found.index;
      from = endOf(found);
      if (source.match(valueEnd, at)) {
        holdsMarkup = true;
        if (depth > 0) {
          depth--;
          sampleResumesAt = source.skipSpace(from);
        } else if (this.#goesOnAt(from)) {
          cursor.at = from;
          const text = source.text.slice(start, at);
          return framed ? unframe(text) : text;
        } else if (source.match(valueEnd, source.skipSpace(from))) throw unclear(key);
      } else if (source.match(parameter, at)) {
        if (at === sampleResumesAt) depth++;
        else if (depth === 0 && !this.#isMention(key, at, startsLine))
          return this.#unclosed(key, at, holdsMarkup, startsLine);
      } else if (source.match(syntax.marked, at)) {
        holdsMarkup = true;
        sampleResumesAt = source.skipSpace(from + (source.match(BARE_NAME, from)?.[0].length ?? 0));
      } else if (source.match(fragment, at)) {
        if (!holdsMarkup && !/["'` ]/.test(source.char(at - 1))) throw unclear(key);
      } else if (!holdsMarkup) {
        const { end, endCall } = closersAt(cursor, at);
        if (endCall) return this.#unclosed(key, at, false, startsLine);
        from = end;
      }
    }
    throw holdsMarkup && !source.isCut ? unclear(key) : cutOff();
  }

  /** Whether an opening tag inside the value of `key` is content, rather than the start of the next value. */
  #isMention(key: string, at: number, startsLine: boolean): boolean {
    const { source } = this.#cursor;
    const [tag = "", named = ""] = source.match(this.#tags.parameter, at) ?? [];
    const before = source.text.slice(Math.max(0, at - 40), at);
    if (/\n[ \t]*$/.test(before) || (!startsLine && !/["'` ]$/.test(before))) return false;
    const isInQuotes = /["'`]$/.test(before) && before.endsWith(source.char(at + tag.length) || "\n");
    if (isInQuotes || (startsLine && /\W$/.test(before) && !this.#shape.keys.has(named))) return true;
    throw unclear(key);
  }

  #unclosed(key: string, end: number, holdsMarkup: boolean, startsLine: boolean): string {
    const cursor = this.#cursor;
    const written = cursor.source.text.slice(cursor.at, end);
    if (holdsMarkup || endsInStrayTag(written)) throw unclear(key);
    cursor.at = end;
    cursor.repair("missing-closer");
    const { framed } = this.#tags;
    const text = framed ? unframe(written) : startsLine ? written.replace(/\n$/, "") : written;
    // Without the tag, a last line break may be the value's or the layout's.
    if (/[\r\n]/.test(text.slice(-1)) || (!framed && text !== written && text.includes("\n"))) throw unclear(key);
    return text;
  }
}
