import picomatch from "picomatch";
import { listOriginalPaths } from "./copy-names.ts";
import { fold, isWithin } from "./paths.ts";

type PathMatcher = (path: string) => boolean;

/** The paths that a permission's globs allow. Paths are relative to the workspace. */
export interface Grant {
  covers(path: string, isDirectory?: boolean): boolean;
  /** Whether a covered path can lie below `directory`. */
  leadsInto(directory: string): boolean;
}

/**
 * A glob grants what it matches and all below that. One that begins with `!` denies, whatever its position. With
 * `deniesCopies`, it also denies the backup, editor and numbered copies of what it matches.
 */
export function createGrant(globs: string[], { deniesCopies = false } = {}): Grant {
  const allowed = globs.filter((glob) => !glob.startsWith("!")).map(trimGlob);
  const isAllowed = createMatcher(allowed.flatMap(includeDescendants), composeAccents);
  const isDenied = createDenialMatcher(globs.flatMap(parseDenials), deniesCopies);
  const bases = allowed.map(
    (glob) => picomatch.scan(escapeGroups(composeAccents(glob)), { unescape: true }).base || ".",
  );
  return {
    covers: (path, isDirectory = false) => isAllowed(path) && !isDenied(path, isDirectory),
    leadsInto(directory) {
      const composed = composeAccents(directory);
      return !isDenied(directory, true) && bases.some((base) => isWithin(base, composed) || isWithin(composed, base));
    },
  };
}

/** Matches the paths that `globs` name, without their descendants. */
export function createExactMatcher(globs: string[]): PathMatcher {
  return createMatcher(globs.map(trimGlob), composeAccents);
}

/** Splits an entry such as `!a, !b` or `a; b` into its patterns. Separators inside brackets do not count. */
export function splitPatternList(entry: string): string[] {
  return entry.split(/[,;]\s*(?![^{[(]*[}\])])|\s+(?=!)/).flatMap((pattern) => pattern.trim() || []);
}

/** The patterns that an entry denies, without their `!`. A list denies each of its items and also its literal text. */
function parseDenials(entry: string): string[] {
  const items = splitPatternList(entry);
  const firstDenialIndex = items.findIndex((item) => item.startsWith("!"));
  if (firstDenialIndex < 0) return [];
  const denials = items.length > 1 ? items.slice(firstDenialIndex) : [];
  const patterns = denials.map((item) => item.replace(/^!\s*/, "")).filter(Boolean);
  return entry.startsWith("!") ? [entry.slice(1), ...patterns] : patterns;
}

/**
 * As in .gitignore, a pattern with a slash at its start or in its middle is anchored to the workspace, and any other
 * matches at every depth. A trailing slash restricts the matches below the top level to directories.
 */
function createDenialMatcher(
  patterns: string[],
  deniesCopies: boolean,
): (path: string, isDirectory: boolean) => boolean {
  if (patterns.length === 0) return () => false;
  const anyEntryGlobs: string[] = [];
  const directoryGlobs: string[] = [];
  // picomatch reads `[!a]` as "! or a", and .gitignore as "not a". Both are denied.
  for (const pattern of new Set(patterns.flatMap((pattern) => [pattern, pattern.replaceAll("[!", "[^")]))) {
    const glob = trimGlob(pattern);
    anyEntryGlobs.push(...includeDescendants(glob));
    if (pattern.slice(0, -1).includes("/")) continue;
    (pattern.endsWith("/") ? directoryGlobs : anyEntryGlobs).push(`**/${glob}`);
    anyEntryGlobs.push(`**/${glob}/**/*`);
  }
  const matchesAnyEntry = createMatcher(anyEntryGlobs, fold);
  const matchesDirectory = createMatcher(directoryGlobs, fold);
  const matches = (path: string, isDirectory: boolean) =>
    matchesAnyEntry(path) || (isDirectory && matchesDirectory(path));
  const mayMatch = createPrefilter(patterns, /[^\w.-]/);
  // A copy's marker can precede any extension.
  const mayMatchOriginal = deniesCopies ? createPrefilter(patterns, /[^\w.-]|(?=\.)/) : undefined;
  return (path, isDirectory) => {
    if (mayMatchOriginal && !mayMatchOriginal.test(path)) return false;
    if (mayMatch.test(path) && matches(path, isDirectory)) return true;
    return deniesCopies && listOriginalPaths(fold(path)).some((original) => matches(original, isDirectory));
  };
}

/** Matches non-ASCII text, or the longest literal text between `separator`s in one of `patterns`. It may be empty. */
function createPrefilter(patterns: string[], separator: RegExp): RegExp {
  const requiredTexts = patterns.map((pattern) => {
    const beforeSyntax = fold(trimGlob(pattern)).replace(/[[{(!\\].*/s, "");
    return beforeSyntax.split(separator).reduce((longest, text) => (text.length > longest.length ? text : longest), "");
  });
  return new RegExp(`${requiredTexts.map(RegExp.escape).join("|")}|[^ -~]`, "i");
}

/** Removes a leading `./` or `/` and a trailing slash. The workspace itself becomes `**`. */
function trimGlob(glob: string): string {
  return glob.replace(/^\.?\/|\/$/g, "").replace(/^\.?$/, "**");
}

function includeDescendants(glob: string): string[] {
  return [glob, `${glob}/**`];
}

/** People type é as one character, and macOS may store it as two. */
function composeAccents(text: string): string {
  return text.normalize();
}

function createMatcher(globs: string[], normalize: (text: string) => string): PathMatcher {
  if (globs.length === 0) return () => false;
  if (globs.includes("**")) return () => true;
  // The `s` flag lets a wildcard match a line break in a name.
  const isMatch = picomatch(
    globs.map((glob) => escapeGroups(normalize(glob))),
    { dot: true, windows: false, flags: "s" },
  );
  return (path) => isMatch(normalize(path));
}

/** picomatch would read the directory `Tax (2024)` as a regular expression. Only extglobs such as `@(a|b)` stay. */
function escapeGroups(glob: string): string {
  return glob.replace(/[@+*?!]\([^()]*\)|\\.|([()|])/g, (match, literal?: string) =>
    literal ? `\\${literal}` : match,
  );
}
