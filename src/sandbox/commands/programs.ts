import { ToolError } from "../../protocol/errors.ts";
import { literalOf, spell } from "../../shell/parse-words.ts";
import type { Command, Statement } from "../../shell/syntax.ts";

/** No argument makes these run another program, so "always" can cover any arguments. */
const PLAIN = new Set(
  "cat cd cp cut date diff du echo false file grep head kill ls mkdir mv printf pwd sleep stat tail tee test touch tr tree true uniq wc which".split(
    " ",
  ),
);
/** Nor does it matter much what these are given. `go run`, `npm exec` and the like need their exact arguments. */
const SUBCOMMAND =
  /^(?:git (?:add|commit|diff|init|log|show|status)|go (?:build|fmt|mod|test|vet)|cargo (?:build|check|fmt|test)|p?npm test)$/;
/** Other options can name a program to launch, as `go build -toolexec` and `npm test --script-shell` do. */
const PLAIN_OPTION =
  /^--?(?:[a-z]|A|\d+|am|all|amend|cached|count|cover|message|name-only|oneline|porcelain|quiet|race|release|run|short|staged|stat|timeout|verbose)?(?:=|$)/;

/** Variables come first, and count like arguments: `PATH=. git status` is not `git status`. */
function tokensOf({ assignments, words }: Command): string[] {
  return [...assignments.map(({ name, value }) => `${name}=${spell(value)}`), ...words.map(spell)];
}

function isBuiltIn({ assignments, words }: Command): boolean {
  const [program, ...args] = words.map(literalOf);
  const stopsJobs = program === "kill" && args.length > 0 && args.every((arg) => arg?.startsWith("%"));
  return assignments.length === 0 && (program === "cd" || stopsJobs);
}

/** Throws unless the command begins with one of `programs`, word for word. */
export function checkProgram(command: Command, programs: string[]): void {
  if (programs.includes("*") || isBuiltIn(command)) return;
  const tokens = tokensOf(command);
  const begins = (allowed: string) =>
    allowed
      .trim()
      .split(/\s+/)
      .every((token, index) => token === tokens[index]);
  if (programs.some(begins)) return;
  const asked = tokens.slice(0, 2).join(" ") || "A redirect alone";
  throw new ToolError("NOT_AUTHORIZED", `${asked} is not allowed. You may run: ${programs.join(", ") || "nothing"}.`);
}

/** What "always" would have to approve for a line to run unasked. Empty when it cannot be approved ahead. */
export function patternsOf(statements: Statement[]): string[] {
  const stages = statements.flatMap(({ pipelines }) => pipelines).flatMap(({ commands }) => [...commands.entries()]);
  if (stages.some(([index, command]) => mayRunItsInput(command, index > 0))) return [];
  return stages.flatMap(([, command]) => [programPattern(command), ...filesWrittenBy(command)]);
}

/** An interpreter that is fed its program does something new each time, with the same arguments. */
function mayRunItsInput(command: Command, isPipedTo: boolean): boolean {
  const hasInput = isPipedTo || command.redirects.some(({ fd }) => fd === 0);
  return hasInput && !PLAIN.has(tokensOf(command)[0] ?? "");
}

function programPattern(command: Command): string {
  const tokens = tokensOf(command);
  const [program = "", subcommand = ""] = tokens;
  if (PLAIN.has(program)) return `${program} …`;
  const isPlain = (word?: string) => word !== undefined && (!word.startsWith("-") || PLAIN_OPTION.test(word));
  const isGeneral = SUBCOMMAND.test(`${program} ${subcommand}`) && command.words.map(literalOf).every(isPlain);
  return isGeneral ? `${program} ${subcommand} …` : tokens.join(" ");
}

function filesWrittenBy({ redirects }: Command): string[] {
  const paths = redirects.flatMap((redirect) =>
    "open" in redirect && redirect.open !== "r" ? spell(redirect.path) : [],
  );
  return paths.filter((path) => path !== "/dev/null").map((path) => `> ${path}`);
}
