import type { Shape } from "../shape.ts";
import { endOf } from "../source.ts";
import { type Cursor, cutOff, Unreadable, Untyped } from "./value.ts";

export const DELIMITER = /<\|"\|>|<escape>/y;

const AFTER_VALUE = /\s*[,}\])]/y;
const LANDMARK = /<\|"\|>|<escape>|[,{}[\]()]/g;
const NEXT_KEY = /,(\s*)([\w$-]{1,128})[:=]/y;
const NEXT_CALL = /\}\s*call:/y;
const LAST_BRACE = /\}\s*(?:<tool_call\|>|<end_function_call>)/g;

export function undelimited(): Unreadable {
  return new Unreadable(
    "AMBIGUOUS",
    "It is not clear where a string begins or ends. Put each one between string delimiters.",
  );
}

/** Reads a raw string whose opening delimiter the cursor has just passed. */
export function readDelimited(cursor: Cursor, delimiter: string): string {
  const { source, at: start } = cursor;
  const end = source.indexOf(delimiter, start);
  const isClosed = end >= 0 && source.match(AFTER_VALUE, end + delimiter.length) !== undefined;
  if (isClosed || (end >= 0 && source.text.slice(start, end).search(LAST_BRACE) < 0)) {
    cursor.at = end + delimiter.length;
    return source.text.slice(start, end);
  }
  const brace = source.find(LAST_BRACE, start);
  if (!brace || source.isCut) throw cutOff();
  const text = source.text.slice(start, brace.index);
  // The writer may have closed the string with something else, or gone on to another argument.
  if (/^$|,\s*[\w$-]+[:=]|["'`|>\]}]$/.test(text)) throw undelimited();
  cursor.at = brace.index;
  cursor.repair("missing-delimiter");
  return text;
}

/** Reads a value that has no delimiters, up to the next key or the `closer` of its container. */
export function readBare(cursor: Cursor, closer: string, container: Shape): string | Untyped {
  const { source, at: start } = cursor;
  // A space after the colon may be layout or content.
  if (/^ \S/.test(source.char(start) + source.char(start + 1))) throw undelimited();
  let depth = 0;
  for (let found = source.find(LANDMARK, start); found; found = source.find(LANDMARK, endOf(found))) {
    const [mark] = found;
    if (mark.length > 1) {
      if (!source.match(AFTER_VALUE, endOf(found))) throw undelimited();
      cursor.at = endOf(found);
      cursor.repair("missing-delimiter");
      return source.text.slice(start, found.index);
    }
    if (depth === 0 && mark === "," && closer !== "]") {
      const [, space, key] = source.match(NEXT_KEY, found.index) ?? [];
      if (key === undefined) continue;
      if (space && !container.keys.has(key)) throw undelimited();
    } else if (depth > 0 || (mark !== "," && mark !== closer)) {
      if (mark !== ",") depth += "{[(".includes(mark) ? 1 : -1;
      const hidesKey = mark === "," && container.keys.has(source.match(NEXT_KEY, found.index)?.[2] ?? "");
      if (depth < 0 || hidesKey || source.match(NEXT_CALL, found.index)) throw undelimited();
      continue;
    } else if (closer === "]" && (found.index === start || (/\s/.test(source.char(found.index + 1)) && mark === ",")))
      throw undelimited();
    cursor.at = found.index;
    cursor.repair("undelimited-string", [start, found.index]);
    return new Untyped(source.text.slice(start, found.index));
  }
  throw source.isCut ? cutOff() : undelimited();
}
