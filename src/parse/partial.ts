const ATOM = /\\u[\da-f]{4}|\\x[\da-f]{2}|\\.|\[(?:\\.|[^\]\\])*\]|[^|^$*+?{}]/;
/** A lookahead's or a group's start; a group's or a branch's end; an atom with its quantifier; or a group's count. */
const PIECE = new RegExp(
  String.raw`(\(\?[=!])|(\((?:\?:)?)|([)|])|(${ATOM.source})(?:[*+?]\??|\{(\d+)(?:,\d*)?\}\??)?|\{[\d,]+\}`,
  "gi",
);

const partials = new WeakMap<RegExp, RegExp>();

/**
 * A pattern that matches wherever `pattern` would look at the end of the text, which is where more text could change
 * its answer. Lookbehind, named groups and back references are not supported.
 */
export function partial(pattern: RegExp): RegExp {
  let result = partials.get(pattern);
  if (result) return result;
  /** For each open group: what closes it, and what the branch around it had left open. */
  const groups: { closer: string; outer: string }[] = [];
  let unclosed = "";
  let isBranchStart = true;
  const source = pattern.source.replace(PIECE, (piece, lookahead, group, end, atom, least) => {
    const outer = unclosed;
    const isFirst = isBranchStart;
    isBranchStart = end === "|" && groups.length === 0;
    if (lookahead || group) {
      groups.push({ closer: lookahead ? ")$|)" : ")", outer });
      unclosed = "";
      return lookahead ? "(?:(?:" : "(?:";
    }
    if (end) {
      const closed = end === ")" ? groups.pop() : undefined;
      unclosed = closed?.outer ?? "";
      return outer + (closed?.closer ?? end);
    }
    // The outermost branches share one empty branch. V8 can then rule each out by its first character.
    if (!atom || (isFirst && !least)) return piece;
    // Nested, as in (?:a(?:b|$)|$), which V8 compiles twice as fast as (?:a|$)(?:b|$).
    // Outside groups only the last `$` follows, so the pattern can be shorter by one for each atom.
    unclosed = `|${least ? `${atom}{0,${least}}` : ""}${groups.length ? "$" : ""})${unclosed}`;
    return `(?:${piece}`;
  });
  result = new RegExp(`(?:${source}${unclosed}|)$`, pattern.flags);
  partials.set(pattern, result);
  return result;
}
