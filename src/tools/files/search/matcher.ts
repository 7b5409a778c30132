import { ToolError } from "../../../protocol/errors.ts";
import { findRipgrep, runRipgrep } from "./ripgrep.ts";

const REGEX_SYNTAX = /[\\^$.*+?()[\]{}|]/g;

export interface LineMatch {
  lineIndex: number;
  /** Where the match begins in the line, in UTF-16 code units. */
  offset: number;
}

/** A search pattern, which matches in any letter case, both as literal text and as a regular expression. */
export interface Matcher {
  /** ripgrep's path, if it is installed. */
  program: string | undefined;
  expressions: string[];
  /** Whether the pattern is applied as a regular expression too. */
  isRegex: boolean;
  /** Why the pattern has regular expression syntax and is not applied as one. */
  literalReason?: "no-ripgrep" | "invalid-regex";
  /** Returns the first `maxCount` matching lines. */
  matchLines(lines: string[], maxCount: number): Promise<LineMatch[]>;
}

export async function createMatcher(pattern: string, signal: AbortSignal): Promise<Matcher> {
  if (/[\0\n]/.test(pattern)) throw new ToolError("VALIDATION_ERROR", "Search for one line at a time.");
  // A file may hold é as one character or as two.
  const spellings = [...new Set([pattern, pattern.normalize("NFC"), pattern.normalize("NFD")])];
  const literals = spellings.map((spelling) => spelling.replace(REGEX_SYNTAX, "\\$&"));
  const program = await findRipgrep();
  const literalMatcher: Matcher = {
    program,
    expressions: literals,
    isRegex: false,
    matchLines: async (lines, maxCount) => matchLiterals(literals, lines, maxCount),
  };
  if (literals[0] === pattern) return literalMatcher;
  if (!program) return { ...literalMatcher, literalReason: "no-ripgrep" };

  // The pattern comes first, so that its backreferences keep their numbers.
  const expressions = [pattern, ...literals];
  const matchRegex = async (lines: string[], maxCount: number) => {
    const matches: LineMatch[] = [];
    const status = await runRipgrep(program, {
      expressions,
      args: ["--text", "--encoding=none", "--column", "--max-columns=1", `--max-count=${maxCount}`, "-"],
      input: lines.map((line) => `${line}\n`).join(""),
      signal,
      separator: "\n",
      onRecord(record) {
        const [lineNumber = 1, byteColumn = 1] = record.split(":", 2).map(Number);
        const offset = Buffer.from(lines[lineNumber - 1] ?? "").toString("utf8", 0, byteColumn - 1).length;
        return matches.push({ lineIndex: lineNumber - 1, offset }) > 0;
      },
    });
    return { status, matches };
  };
  if ((await matchRegex([], 1)).status === "invalid-pattern")
    return { ...literalMatcher, literalReason: "invalid-regex" };
  return {
    program,
    expressions,
    isRegex: true,
    async matchLines(lines, maxCount) {
      const { status, matches } = await matchRegex(lines, maxCount);
      if (status === "complete") return matches;
      throw new ToolError("LIMIT_EXCEEDED", "That regex needs too much backtracking. Use a simpler pattern.");
    },
  };
}

function matchLiterals(literals: string[], lines: string[], maxCount: number): LineMatch[] {
  const expression = new RegExp(literals.join("|"), "iu");
  return lines
    .values()
    .map((line, lineIndex) => ({ lineIndex, offset: line.search(expression) }))
    .filter(({ offset }) => offset >= 0)
    .take(maxCount)
    .toArray();
}
