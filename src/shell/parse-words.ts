import type { HereDoc, Word as ShellWord, WordPart } from "unbash";
import { ToolError } from "../protocol/errors.ts";
import type { Piece, Word } from "./syntax.ts";

const MAX_BRACE_WORDS = 1000;
const VARIABLE = /^\$(?:([A-Za-z_]\w*|[?!])|\{([A-Za-z_]\w*)\})$/;
const PLAIN_BRACES = /^\{[\w./-]*(?:,[\w./-]*)+\}$/;
/** Variables that bash sets itself, or that change how it runs a line. */
const SHELL_VARIABLE =
  /^(?:_|BASH\w*|CDPATH|DIRSTACK|EPOCH\w+|E?UID|FUNCNAME|GLOBIGNORE|GROUPS|HISTCMD|HOSTNAME|(?:HOST|MACH|OS)TYPE|IFS|LINENO|OLDPWD|OPT(?:ERR|IND)|PIPESTATUS|POSIXLY_CORRECT|PPID|PS4|S?RANDOM|SECONDS|SHELLOPTS|SHLVL)$/;
/** In `$'…'`, an escape for NUL or for a byte that is not ASCII. An argument here is a string, not bytes. */
const BYTE_ESCAPE = /\0|\\(?:x[89a-f][\da-f]|[2-7][0-7]{2})/i;
const USE_SINGLE_QUOTES = "To keep it as text, use single quotes.";

export function unsupported(what: string, instead: string): ToolError {
  return new ToolError(
    "VALIDATION_ERROR",
    `${what.length > 60 ? `${what.slice(0, 60)}…` : what} is not supported. ${instead}`,
  );
}

export function checkVariableName(name: string): void {
  if (SHELL_VARIABLE.test(name)) throw unsupported(`The shell variable ${name}`, "Use another name, or a program.");
}

function piecesOf(part: WordPart, isUnquoted = true): Piece[] {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return [{ text: part.value }];
    case "AnsiCQuoted":
      if (BYTE_ESCAPE.test(part.text) || BYTE_ESCAPE.test(part.value)) throw unsupported(part.text, "Use printf.");
      return [{ text: part.value }];
    case "DoubleQuoted":
      // Even `""` is an argument.
      return part.parts.length > 0 ? part.parts.flatMap((child) => piecesOf(child, false)) : [{ text: "" }];
    case "Glob":
      if (/["'$`\\{~]/.test(part.text)) throw unsupported(`The pattern ${part.text}`, USE_SINGLE_QUOTES);
      return [{ glob: part.text }];
    case "CommandExpansion":
      throw unsupported(part.text, `Run that command first and use its output. ${USE_SINGLE_QUOTES}`);
    default: {
      const [, bare, braced] = VARIABLE.exec(part.text) ?? [];
      const variable = bare ?? braced;
      if (!variable) throw unsupported(part.text, `Write the value out. ${USE_SINGLE_QUOTES}`);
      checkVariableName(variable);
      return [{ variable, isUnquoted }];
    }
  }
}

/** A word that stands for one string, as in a redirect or an assignment. */
export function wordOf(word: ShellWord, isAssignedValue = false): Word {
  return withHome(word, word.parts?.flatMap((part) => piecesOf(part)) ?? [{ text: word.value }], isAssignedValue);
}

/** A word among a command's arguments, where `src/{a,b}` stands for two. */
export function wordsOf(word: ShellWord): Word[] {
  const unquotedText = getUnquotedText(word);
  if (unquotedText.includes("**")) throw unsupported("`**` in a pattern", "Use find, like: find . -name '*.txt'");
  if (/\$\w*\{[^}]*,|\{[^}]*,[^}]*\}~/.test(unquotedText)) throw unsupported(word.text, "Write each word out.");
  // In bash, `$[` begins arithmetic, and a lone `$` disables the splitting of the variables before it.
  if (/\$\[|\$.*\$(?![\w{?!])/s.test(unquotedText)) throw unsupported(word.text, USE_SINGLE_QUOTES);
  let words: Word[] = word.parts ? [[]] : [[{ text: word.value }]];
  for (const part of word.parts ?? []) {
    const isList = part.type === "BraceExpansion" && PLAIN_BRACES.test(part.text);
    const choices = isList
      ? part.text
          .slice(1, -1)
          .split(",")
          .map((text) => (text ? [{ text }] : []))
      : [piecesOf(part)];
    if (words.length * choices.length > MAX_BRACE_WORDS) throw unsupported(word.text, "It makes too many words.");
    words = words.flatMap((start) => choices.map((choice) => [...start, ...choice]));
  }
  return words.filter((pieces) => pieces.length > 0).map((pieces) => withHome(word, pieces));
}

/** Returns the source of `word`, with `"` in place of each quoted or escaped part. */
function getUnquotedText({ parts, text }: ShellWord): string {
  const texts = parts?.map((part) => (part.type.endsWith("Quoted") ? '"' : part.text)) ?? [text];
  return texts.join("").replaceAll("\\\n", "").replace(/\\./gs, '"');
}

function withHome(word: ShellWord, pieces: Word, isAssignedValue = false): Word {
  const [first, ...rest] = pieces;
  const unquotedText = getUnquotedText(word);
  // Bash also expands ~name, ~+ and ~-, and a tilde after the = or a : of a word that looks like an assignment.
  if (/^~[^/"]+(?:\/|$)|^\w+\+?=(?:.*:)?~/s.test(unquotedText) || (isAssignedValue && unquotedText.includes(":~"))) {
    throw unsupported(`The ~ in ${word.text}`, `Write $HOME. ${USE_SINGLE_QUOTES}`);
  }
  if (!/^~(?:\/|$)/.test(unquotedText) || !first || !("text" in first)) return pieces;
  return [{ variable: "HOME" }, { text: first.text.slice(1) }, ...rest];
}

export function contentOf({ delimiter, body, closing, operator }: HereDoc): Word {
  if (!delimiter || !closing) {
    throw new ToolError("VALIDATION_ERROR", `The heredoc has no closing line ${delimiter?.value ?? ""}. Add it.`);
  }
  const dedent = (text: string) => (operator === "<<-" ? text.replace(/^\t+/gm, "") : text);
  if (delimiter.quoted) return [{ text: dedent(body.text) }];
  if (operator === "<<-" && body.text.includes("\\\n"))
    throw unsupported("A continued line in a <<- heredoc", "Use <<.");
  if (!body.parts) return [{ text: dedent(body.text).replace(/\\([\\$`])|\\\n/g, "$1") }];
  // Text of a file that happens to hold `$name` would lose it, unnoticed.
  const expansion = body.parts.find((part) => part.type !== "Literal");
  if (expansion)
    throw unsupported(`${expansion.text} in a heredoc`, `Write <<'${delimiter.value}' to keep it as text.`);
  return [{ text: dedent(body.parts.map((part) => literalOf(piecesOf(part))).join("")) }];
}

/** The text of a word, when it does not depend on a variable or on what files there are. */
export function literalOf(word: Word): string | undefined {
  return word.every((piece) => "text" in piece) ? word.map(({ text }) => text).join("") : undefined;
}

/** A word as it could be typed, with quotes only where they are needed. */
export function spell(word: Word): string {
  const quote = (text: string) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const literal = literalOf(word);
  if (literal !== undefined) return quote(literal);
  return word
    .map((piece) => ("text" in piece ? quote(piece.text) : "glob" in piece ? piece.glob : `\${${piece.variable}}`))
    .join("");
}
