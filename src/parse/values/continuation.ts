import { MAX_NESTING } from "../limits.ts";
import { FRAMING } from "../markers.ts";
import { endOf } from "../source.ts";
import type { Cursor, Fields } from "./value.ts";

/** An open container. */
export interface Frame {
  closer: string;
  /** What an object holds so far; absent for a list. */
  fields?: Fields;
  /** The key whose value is being read. */
  key?: string;
  bareKeys?: boolean;
  /** The outer of two braces that stand for one. */
  doubled?: boolean;
}

const FENCE_END = /```(?!\w)/y;
/** A comment with a quote in it is more likely content, as in `"// a"`. */
const FILLER = /\\[nrt]|(?:\/\/|#)[^\n"'`]*\n|\/\*[^*"]*\*\//y;
const QUOTED_KEY = /"(?:[^"\\\n]|\\.){0,1000}"\s*:|'[^'\n]{0,1000}'\s*:|<\|"\|>/y;
const PLAIN_QUOTED_KEY = /["'][\w$.-]{1,128}["']\s*[:=]/y;
const BARE_KEY = /([\w$.-]{1,128})\s*[:=]/y;
const VALUE_START = /[-\d"'`[{(<]|true|false|null|True|False|None/y;

/** Whether a marker that ends or begins a call stands here. */
export function isBoundary({ source, syntax }: Cursor, at: number): boolean {
  return [syntax.close, syntax.marked, FRAMING, FENCE_END].some((marker) => source.match(marker, at));
}

/** Passes a run of closers, and tells whether it surely ends a call: only another call or the end comes after it. */
export function closersAt({ source, syntax }: Cursor, from: number): { end: number; endCall: boolean } {
  let end = from;
  for (;;) {
    const closer = source.match(syntax.close, end) ?? source.match(FRAMING, end) ?? source.match(FENCE_END, end);
    if (!closer) break;
    end = source.skipSpace(endOf(closer));
  }
  const isFinal = source.endsAt(end) ? !source.isCut : source.match(syntax.marked, end) !== undefined;
  return { end, endCall: end > from && isFinal };
}

/**
 * Whether the text at `from` reads as what follows a value inside `frames`: closing brackets, then the next member or
 * the end of the call. `damaged` says that the value has unescaped quotes, so that more is asked.
 */
export function continuesAt(
  cursor: Cursor,
  frames: readonly Frame[],
  from: number,
  damaged: boolean,
  isDeclared: (key: string) => boolean,
): boolean {
  const { source } = cursor;
  let depth = frames.length;
  let comma = false;
  let at = from;
  let next = "";
  for (let steps = 0; steps < 4 * MAX_NESTING; steps++) {
    at = source.skipSpace(at);
    next = source.char(at);
    if (next === "}" || next === "]" || next === ")") {
      // A bracket that no open container expects is content.
      if (depth > 0 && frames[depth - 1]?.closer !== next && (damaged || next === ")")) return false;
      depth--;
      comma = false;
    } else if (next === "," && !comma && depth > 0) comma = true;
    else {
      const filler = next === '"' || depth <= 0 ? undefined : source.match(FILLER, at);
      if (!filler) break;
      at += filler[0].length - 1;
    }
    at++;
  }

  const closed = depth < frames.length;
  const frame = frames[depth - 1];
  if (!frame)
    return closed ? !/["'`]/.test(next) || source.text.charAt(at - 1) === "\n" || isBoundary(cursor, at) : next === "";
  if (next === "") return true;
  if (!frame.fields) {
    if (comma ? source.match(VALUE_START, at) : closed && next === "{") return true;
  } else {
    const isApart = comma || at > from;
    if (isApart && source.match(comma && !damaged ? QUOTED_KEY : PLAIN_QUOTED_KEY, at)) return true;
    if (closed && next === "{") return true;
    const key = isApart ? source.match(BARE_KEY, at)?.[1] : undefined;
    if (key !== undefined && ((comma && frame.bareKeys) || isDeclared(key))) return true;
  }
  if (closed) return isBoundary(cursor, at);
  return !damaged && next !== "`" && closersAt(cursor, at).endCall;
}
