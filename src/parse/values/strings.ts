import { quote as show } from "../../schema/validate-messages.ts";
import { decodeString } from "./escapes.ts";
import { type Cursor, cutOff, Unreadable } from "./value.ts";

/** What the reader of the surrounding value knows about a string's place. */
export interface Place {
  python: boolean;
  key: string | undefined;
  /** Whether the text from here on reads as what comes after the string. */
  continuesAt(at: number, damaged: boolean): boolean;
  /** Whether a key of this name, inside the string, could be the call's own. */
  couldOwn(key: string): boolean;
}

/** An operator after a quote: the value is an expression, not one string. */
const EXPRESSION = /\s*(?:\+|%\s|\*\s)|\.\w+\(|\s+(?:if|or|and) /y;
const BEFORE_OPENING = /(?:^|[\s([{=:,>]|\\[nt]|-\w|\b[rfb]|""|''|``)$/;
const KEY = /["']([\w$.-]{1,128})["']\s*:|,\s*([\w-]{1,128})\s*=/g;

function ambiguous({ key }: Place, fault: string): Unreadable {
  const name = key === undefined ? "A string" : `The value of ${show(key)}`;
  const fix =
    'Write it as one string in double quotes, with \\" for a quote, \\\\ for a backslash and \\n for a line break.';
  return new Unreadable("AMBIGUOUS", `${name} ${fault}, so it can be read in more than one way. ${fix}`);
}

function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text.charCodeAt(start - 1) === 92) start--;
  return (at - start) % 2 === 1;
}

/** An apostrophe, an inch mark or a quoted quote, none of which has a partner. */
function standsAlone(cursor: Cursor, at: number, paired: boolean): boolean {
  const around = cursor.source.text.charAt(at - 1) + cursor.source.char(at) + cursor.source.char(at + 1);
  return /^(?:\p{L}'\p{L}|'"'|"'")$/u.test(around) || (paired && /^\d" $/.test(around));
}

/** Whether a quote that must open a pair looks more like the end of the string. */
function looksClosing({ source }: Cursor, start: number, at: number, length: number): boolean {
  const before = source.text.slice(Math.max(start, at - 2), at);
  if (source.match(EXPRESSION, at + length)) return true;
  return length === 1 && !BEFORE_OPENING.test(before) && /[\s,;:]/.test(source.char(at + 1));
}

/**
 * Finds the closing quote. Quotes that the writer forgot to escape come in pairs, so it is the first one outside
 * such a pair after which the call goes on.
 */
function findEnd(cursor: Cursor, start: number, quote: string, place: Place): { end: number; innerQuotes: boolean } {
  const { source } = cursor;
  let paired = true;
  let innerQuotes = false;
  let doubtful = false;
  for (let at = source.indexOf(quote, start); at >= 0; at = source.indexOf(quote, at + 1)) {
    if (isEscaped(source.text, at)) {
      doubtful ||= !paired;
      continue;
    }
    if (paired && place.continuesAt(at + quote.length, innerQuotes)) {
      if (doubtful) break;
      return { end: at, innerQuotes };
    }
    // The first quote of four is content, and the other three may be the end.
    if (quote.length === 3 && source.char(at + 3) === quote[0]) continue;
    innerQuotes = true;
    if (standsAlone(cursor, at, paired)) continue;
    doubtful ||= paired && looksClosing(cursor, start, at, quote.length);
    paired = !paired;
    at += quote.length - 1;
  }
  if (source.isCut || (!innerQuotes && !source.find(cursor.syntax.nextCallMarker, start))) throw cutOff();
  throw ambiguous(place, "has an unescaped or a missing quote");
}

/** With its quotes in doubt, a string that holds the call's own structure may have swallowed what followed it. */
function holdsStructure({ syntax }: Cursor, text: string, place: Place): boolean {
  if (text.search(syntax.nextCallMarker) >= 0) return true;
  return text.matchAll(KEY).some(([, quoted, named]) => {
    const key = quoted ?? (place.python ? named : undefined);
    return key !== undefined && place.couldOwn(key);
  });
}

/** Outside Python, four quotes are more likely a string that begins with a docstring than a long one. */
function quoteAt({ source, at }: Cursor, python: boolean): string {
  const quote = source.char(at);
  const isLong = quote !== "`" && source.char(at + 1) === quote && source.char(at + 2) === quote;
  return isLong && (python || source.char(at + 3) !== quote) ? quote.repeat(3) : quote;
}

function parseJsonString(literal: string): string | undefined {
  try {
    return JSON.parse(literal);
  } catch {
    return undefined;
  }
}

/** Reads the string in quotes or backticks at the cursor. `raw` is Python's `r` prefix. */
export function readString(cursor: Cursor, place: Place, raw = false): string {
  const { text: all } = cursor.source;
  const quote = quoteAt(cursor, place.python);
  const open = cursor.at;
  const start = open + quote.length;
  const { end, innerQuotes } = findEnd(cursor, start, quote, place);
  cursor.at = end + quote.length;
  const text = all.slice(start, end);
  if (quote.length === 3 && text.startsWith(quote.charAt(0)) && text.endsWith(quote.charAt(0)))
    throw ambiguous(place, "has unescaped quotes");
  if (!innerQuotes) {
    // Python keeps the backslash of `\/`, and JSON drops it.
    const isJson = quote === '"' && !(place.python && text.includes("\\/"));
    const valid = raw ? text : isJson ? parseJsonString(all.slice(open, cursor.at)) : undefined;
    if (valid !== undefined) return valid;
  }

  const note = (kind: string) => cursor.repair(kind, [open, cursor.at]);
  if (quote === "`") note("backtick-string");
  else if (quote !== '"' && !place.python) note(quote === "'" ? "single-quotes" : "triple-quoted-string");
  if (innerQuotes) {
    note("unescaped-quotes");
    const couldBeLong = quote.length === 1 && text.startsWith(quote.repeat(2)) && text.endsWith(quote.repeat(2));
    if (raw || couldBeLong || holdsStructure(cursor, text, place)) throw ambiguous(place, "has unescaped quotes");
  }
  const content = decodeString({ text, quote, innerQuotes, python: place.python }, note);
  if (content === undefined) throw ambiguous(place, "has backslashes that may or may not be escapes");
  return content;
}
