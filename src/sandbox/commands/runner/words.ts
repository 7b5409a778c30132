import type { Command, Word } from "../../../shell/syntax.ts";
import { findGlobMatches, type GlobToken } from "./glob.ts";

/** What one command of a line passes on to the next. */
export interface Shell {
  cwd: string;
  env: Map<string, string>;
  /** Assigned and not exported, so programs do not inherit them. */
  localVariables?: Map<string, string>;
  /** `$?` */
  status: number;
  /** `$!` */
  backgroundPid?: number;
}

export function forked(shell: Shell): Shell {
  return { ...shell, env: new Map(shell.env), localVariables: new Map(shell.localVariables) };
}

/** Returns the shell for the program of `command`. A command that has no program changes `shell` itself. */
export function applyAssignments({ assignments, words, isExport }: Command, shell: Shell): Shell {
  const target = words.length > 0 ? forked(shell) : shell;
  target.localVariables ??= new Map();
  for (const { name, value } of assignments) {
    const isExported = isExport || words.length > 0 || target.env.has(name);
    (isExported ? target.env : target.localVariables).set(name, textOf(value, target));
  }
  return target;
}

function variable(name: string, shell: Shell): string {
  if (name === "?") return String(shell.status);
  if (name === "!") return String(shell.backgroundPid ?? "");
  return name === "PWD" ? shell.cwd : (shell.env.get(name) ?? shell.localVariables?.get(name) ?? "");
}

/** Returns `word` as one string, with no field splitting or glob matching. */
export function textOf(word: Word, shell: Shell): string {
  return word.map((piece) => ("variable" in piece ? variable(piece.variable, shell) : joinTokens([piece]))).join("");
}

function joinTokens(tokens: GlobToken[]): string {
  return tokens.map((token) => ("text" in token ? token.text : token.glob)).join("");
}

/** Returns the arguments that `word` stands for in bash. A glob that matches nothing stands for itself. */
export function expand(word: Word, shell: Shell): string[] {
  return splitFields(word, shell).flatMap((tokens) => {
    const hasGlob = tokens.some((token) => "glob" in token);
    const locale = shell.env.get("LC_ALL") || shell.env.get("LC_COLLATE") || shell.env.get("LANG");
    const matches = hasGlob ? findGlobMatches(tokens, shell.cwd, locale) : [];
    return matches.length > 0 ? matches : [joinTokens(tokens)];
  });
}

export function expandRedirectPath(word: Word, shell: Shell): string {
  const [path, ...otherPaths] = expand(word, shell);
  if (path && otherPaths.length === 0) return path;
  throw new Error(`${textOf(word, shell)}: ambiguous redirect. It must name exactly one file.`);
}

function splitFields(word: Word, shell: Shell): GlobToken[][] {
  const fields: GlobToken[][] = [[]];
  for (const piece of word) {
    if (!("variable" in piece)) fields.at(-1)?.push(piece);
    else if (!piece.isUnquoted) fields.at(-1)?.push({ text: variable(piece.variable, shell) });
    else {
      for (const [text] of variable(piece.variable, shell).matchAll(/[ \t\n]+|[^ \t\n]+/g)) {
        if (/^[ \t\n]/.test(text)) fields.push([]);
        else fields.at(-1)?.push(/[*?[]/.test(text) ? { glob: text } : { text });
      }
    }
  }
  return fields.filter((tokens) => tokens.length > 0);
}
