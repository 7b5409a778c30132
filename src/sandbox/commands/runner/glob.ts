import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync } from "node:fs";
import { tryRead } from "../../try-read.ts";

/** Literal text, or text in which `*`, `?` and bracket expressions are operators. */
export type GlobToken = { text: string } | { glob: string };

const OPERATOR = /\*+|\?|\[([!^]?)(\]?(?:\[:[a-z]+:\]|[^\]])*)\](?<!\[[!^]?\])|\\?./gsu;
const BRACKET_ITEM = /\[:([a-z]+):\]|(.)(?:-(.))?/gsu;
const CHARACTER_CLASSES = new Map(
  Object.entries({
    alnum: "\\p{L}\\d",
    alpha: "\\p{L}",
    blank: " \\t",
    cntrl: "\\p{Cc}",
    digit: "\\d",
    graph: "!-~\\u00a1-\\u{10ffff}",
    lower: "\\p{Ll}",
    print: "\\P{Cc}",
    punct: "\\p{P}\\p{S}",
    space: "\\s",
    upper: "\\p{Lu}",
    word: "\\p{L}\\d_",
    xdigit: "\\da-fA-F",
  }),
);

/**
 * Returns the paths that match `tokens`, as bash spells and sorts them. `fs.globSync` cannot be used: it normalises
 * paths, and expands braces and extended globs in quoted text. Throws if a matching name is not UTF-8.
 */
export function findGlobMatches(tokens: GlobToken[], cwd: string, locale = "C"): string[] {
  const pattern = tokens.map((token) => ("glob" in token ? token.glob : token.text.replace(/[^/]/gu, "\\$&"))).join("");
  const toAbsolute = (path: string) => (path.startsWith("/") ? path : `${cwd}/${path}`);
  const segments = pattern.split("/");
  let paths = [""];
  let hasMatched = false;
  for (const [index, segment] of segments.entries()) {
    // After the first wildcard, bash collapses repeated slashes.
    if (hasMatched && segment === "" && index < segments.length - 1) continue;
    const prefixes = index === 0 ? paths : paths.map((path) => `${path}/`);
    const parts = [...segment.matchAll(OPERATOR)];
    if (parts.every(([text, , items]) => items === undefined && !/^[*?]/.test(text))) {
      paths = prefixes.map((prefix) => prefix + segment.replace(/\\(.)/gsu, "$1"));
      continue;
    }
    hasMatched = true;
    const matcher = new RegExp(
      `^${/^\\?\./.test(segment) ? "" : "(?!\\.)"}${parts.map(toRegExpSource).join("")}$`,
      "su",
    );
    paths = prefixes.flatMap((prefix) => {
      const directory = toAbsolute(prefix);
      const names = (tryRead(() => readdirSync(directory)) ?? []).filter((name) => matcher.test(name));
      const invalidName = names.some((name) => name.includes("\ufffd"))
        ? findNonUtf8Name(directory, matcher, index < segments.length - 1)
        : undefined;
      if (invalidName === undefined) return names.map((name) => prefix + name);
      throw new Error(
        `The command was not run: a glob matches ${JSON.stringify(prefix + invalidName)}, whose name is not valid UTF-8 and cannot be passed as an argument. Use a glob that excludes it, or ask the user to rename it.`,
      );
    });
  }
  return paths.filter((path) => tryRead(() => lstatSync(toAbsolute(path)))).sort(getComparator(locale));
}

/** Returns a name in `directory` that matches and is not UTF-8, decoded with replacement characters. */
function findNonUtf8Name(directory: string, matcher: RegExp, skipsFiles: boolean): string | undefined {
  return readdirSync(directory, { encoding: "buffer", withFileTypes: true })
    .find((entry) => !isUtf8(entry.name) && matcher.test(entry.name.toString()) && !(skipsFiles && entry.isFile()))
    ?.name.toString();
}

function toRegExpSource([text, negation, items]: RegExpExecArray): string {
  if (text.startsWith("*")) return ".*";
  if (text === "?") return ".";
  if (items === undefined) return escapeCharacter(text.replace(/^\\(?=.)/s, ""));
  const sources = items.matchAll(BRACKET_ITEM).map(([, className, low = "", high = low]) => {
    if (className) return CHARACTER_CLASSES.get(className) ?? "";
    return low <= high ? `${escapeCharacter(low)}-${escapeCharacter(high)}` : "";
  });
  return `[${negation ? "^" : ""}${sources.toArray().join("")}]`;
}

function escapeCharacter(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

function getComparator(locale: string): (a: string, b: string) => number {
  const language = /^[a-z]{2,3}(?=_)/.exec(locale)?.[0];
  return language ? new Intl.Collator(language).compare : (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
}
