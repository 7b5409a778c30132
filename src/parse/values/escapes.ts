import { hasUnambiguousEscapedQuote } from "./quote-context.ts";

/** A string as it was written, without its delimiters. */
export interface Written {
  text: string;
  quote: string;
  /** It holds its own delimiter, unescaped. */
  innerQuotes: boolean;
  python: boolean;
}

const ESCAPE = /\\(?:u[\da-fA-F]{4}|[\s\S])/g;
const PYTHON_ESCAPE = /\\(?:u[\da-fA-F]{4}|U000[\da-fA-F]{5}|x[\da-fA-F]{2}|[\s\S])/g;
/** In a damaged string, `\b` and `\f` are far more often part of a pattern or a path than control characters. */
const SIMPLE = new Map(Object.entries({ n: "\n", t: "\t", r: "\r", "\\": "\\", '"': '"', "'": "'" }));

const WINDOWS_PATH =
  /^(?:(?:[A-Za-z]:|\\\\[\w.-]{2,}|\.\.?|%\w+%)\\[^/:*?"<>|\n]*|[\w.-]+\\[\w.\\-]+\.\w+|[^\\\n]* [A-Za-z]:\\[^\s"]*(?: [^\\\n]*)?)$/;

/** An escape with its neighbours, as it stands in a regular expression or in a sentence about it. */
const IN_PATTERN = /^[ [/^|(?]|[\]?+*|/)]$/;

/** What reads as an escape and as content alike: a form feed, `C:\new`, and commands such as `\ref{a}`. */
const ESCAPE_OR_WORD = /\\f(?![a-z])|\b[A-Z]:\\[ntr]\w|\\[ntr][a-z]{2,}\{/;

/** Among raw line breaks, an escaped one before a closer is in a literal of some kind, as in `qq{a\n}`. */
const ENDS_LITERAL = /\\n[)\]}'`/]/;

/** Leaves only the backslashes that begin some other escape. */
const withoutPairs = (text: string) => text.replaceAll("\\\\", " ");

function meaning(sequence: string): string | undefined {
  return sequence.length > 2
    ? String.fromCodePoint(Number.parseInt(sequence.slice(2), 16))
    : SIMPLE.get(sequence.charAt(1));
}

/** Counts the `\n`, `\t`, `\r` and `\u` escapes inside and outside the strings and patterns of the code that `text` holds. */
function placesOfEscapes(text: string, quotes: string): { inside: number; outside: number } {
  const places = { inside: 0, outside: 0 };
  let open = "";
  const hasLines = text.includes("\n");
  for (const { 0: token, index } of text.matchAll(/"""|\\r\n|\\[\s\S]|["'`\n]/g)) {
    if (token === '\\"' && open === '"') places.inside++;
    else if (/^\\[ntrux]$/.test(token)) {
      const isCode = open || (hasLines && IN_PATTERN.test(text.slice(Math.max(0, index - 1), index + 3)));
      places[isCode ? "inside" : "outside"]++;
    } else if (token.endsWith("\n") || token === open) open = "";
    else if (!open && (token === '\\"' || (token.length === 1 && quotes.includes(token)))) open = token;
  }
  return places;
}

/**
 * Whether each `mark` after a backslash is one of a pair on its line, or an apostrophe, as it is when a writer escapes
 * them all. Content that has such a sequence of its own has it singly, or beside a bare `mark`.
 */
function isEscapedThroughout(text: string, mark: string): boolean {
  const escaped = `\\${mark}`;
  const rest = withoutPairs(text).replace(/(?<=\p{L})\\'(?=\p{L})/gu, "");
  if (!rest.includes(escaped)) return true;
  const lines = rest.replaceAll(escaped.repeat(3), "").split("\n");
  return lines.map((line) => line.split(escaped)).every((parts) => parts.length % 2 && !parts.join().includes(mark));
}

function hasEscapedBacktickInQuotes(line: string): boolean {
  return line.split('"').some((part, index) => index % 2 === 1 && part.includes("\\`"));
}

/** Nothing was escaped, so backslashes belong to the content, unless they look like escapes after all. */
function verbatim({ text, quote }: Written): string | undefined {
  if (/\\[\\"']/.test(text)) return undefined;
  let content = text;
  if (quote === "`" && /\\(?:`|\$\{)/.test(text)) {
    if (!text.includes("\\`") || !isEscapedThroughout(text, "`")) return undefined;
    // Inside double quotes, a shell script escapes its own backticks.
    if (text.split("\n").some(hasEscapedBacktickInQuotes)) return undefined;
    content = text.replace(/\\(`|\$\{)/g, "$1");
  }
  const { inside, outside } = placesOfEscapes(content, "\"'`");
  const isPlain = content.includes("\n") ? outside === 0 : inside + outside === 0 || WINDOWS_PATH.test(content);
  return isPlain ? content : undefined;
}

/** Whether a writer who forgot to escape quotes or line breaks can be trusted to have escaped the rest. */
function escapesTheRest({ text, quote, innerQuotes }: Written, used: Set<string>): boolean {
  // In `printf("a\n")`, the writer may have forgotten this escape too.
  if (placesOfEscapes(text, innerQuotes ? quote : "\"'`").inside) return false;
  if (innerQuotes) return !used.has(`\\${quote}`) && (used.has("\\n") || !used.values().some(meaning));
  if (quote.length === 3) return true;
  if (used.has("\\\\") && !used.has(`\\${quote}`)) return false;
  const hasEscapedQuotes = used.has('\\"') || (used.has("\\'") && quote !== "'");
  if (hasEscapedQuotes && !hasUnambiguousEscapedQuote(text)) return false;
  return !ENDS_LITERAL.test(withoutPairs(text)) && isEscapedThroughout(text, '"') && isEscapedThroughout(text, "'");
}

/** Whether a writer who left some backslashes unescaped still meant `\n` as a line break. */
function isEscapedSource(text: string): boolean {
  const lines = text.split("\\n").length;
  return (lines > 2 || text.endsWith("\\n")) && text.includes(" ") && !/\\[nt]\\?["']|\b[A-Za-z]:\\[^nt]/.test(text);
}

/**
 * The content of a string that is not valid JSON, or nothing when its backslashes can be read in two ways.
 * `note` gets the name of each repair.
 */
export function decodeString(written: Written, note: (repair: string) => void): string | undefined {
  const { text, quote, innerQuotes, python } = written;
  const isLong = quote.length === 3;
  const rawLines = text.includes("\n");
  if (quote !== "`" && !isLong && /[^ -\uffff]/.test(text)) note("control-characters");
  if (!text.includes("\\")) return text;
  if (quote === "`" || (isLong && !python) || (rawLines && innerQuotes)) return verbatim(written);

  const escapes = python || quote === "'" ? PYTHON_ESCAPE : ESCAPE;
  const used = new Set(text.match(escapes));
  if ((innerQuotes || rawLines) && !escapesTheRest(written, used)) return undefined;
  if (used.has("\\'") && quote !== "'" && (!python || (rawLines && !isLong))) {
    if (/(?:^|[^\\])'/.test(text)) return undefined;
    note("invalid-escape");
  }
  const isInDoubt = ESCAPE_OR_WORD.test(withoutPairs(text));
  const decoded = () => (isInDoubt ? undefined : text.replace(escapes, (sequence) => meaning(sequence) ?? sequence));
  if (used.values().every((sequence) => meaning(sequence) !== undefined)) return decoded();

  note("invalid-escape");
  if (WINDOWS_PATH.test(text) && !text.includes("\\\\", 1)) return text;
  // `\/` is an escape in JSON alone, and Python has others that models seldom intend.
  if (used.has("\\\\") || used.has("\\/") || (python && /\\[0-7av\n]/.test(text))) return undefined;
  if (isLong && /\\["']/.test(text)) return undefined;
  if (/\\[ntr]/.test(text) && (rawLines || !isEscapedSource(text))) return undefined;
  return decoded();
}
