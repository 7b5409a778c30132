/** The names that HTTP allows for a header. */
export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** `Name: value` or `Name=value`, also as copied from JSON or from curl's `-H`. */
const HEADER_LINE = /^(?:(?:-H|--header|-)\s+)?(["']?)([\w.-]+)(\1?)\s*[:=](?!=)\s*(.+)$/;
/** `NAME=value`, with an optional `export`, or `NAME: value`. .NET's names may contain a colon. */
const VARIABLE_LINE = /^(?:(?:export|-)\s+)?(["']?)([^\s="']+?)(\1?)\s*(?:=|:\s|(?<=["']):)\s*(.*)$/;

export type KeyValueKind = "header" | "variable";

/** Parses one line that sets a header or an environment variable. Undefined if it has no name, or a header no value. */
export function parseKeyValue(line: string, kind: KeyValueKind): [name: string, value: string] | undefined {
  const match = (kind === "header" ? HEADER_LINE : VARIABLE_LINE).exec(line.trim());
  if (!match) return undefined;
  const [, openingQuote, name = "", closingQuote, rest = ""] = match;
  // A quote that does not close after the name encloses the whole line.
  const value = closingQuote ? rest : openingQuote + rest;
  return [name, value.replace(/^(["'])(.*)\1,?$/, "$2")];
}
