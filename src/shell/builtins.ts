import { literalOf, spell, unsupported } from "./parse-words.ts";
import type { Word } from "./syntax.ts";

const ACTIVATE = "Run a virtual environment's programs by path, like .venv/bin/python.";
const OTHER_BUILTINS = `alias bg bind break builtin caller compgen complete compopt continue dirs disown enable eval exec
  exit fc fg getopts hash help history jobs let logout mapfile popd pushd read readarray return set shift shopt suspend
  times trap ulimit umask unalias unset`;
/** Words that only a shell understands, and what to write instead. */
const SHELL_WORDS = new Map([
  ["source", ACTIVATE],
  [".", ACTIVATE],
  ["sudo", "Run the command without it."],
  ["wait", "Run it alone, with a handle: wait %1"],
  ...["command", "type"].map((name) => [name, "Use which NAME."] as const),
  ...["declare", "export", "local", "readonly", "typeset"].map((name) => [name, "Write export NAME=value."] as const),
  ...OTHER_BUILTINS.split(/\s+/).map((name) => [name, "Leave it out."] as const),
]);
const TERMINATING_SIGNAL =
  /^-(?:s|[1239]|15|(?:SIG)?(?:HUP|INT|QUIT|KILL|TERM))$|^(?:SIG)?(?:HUP|INT|QUIT|KILL|TERM)$/i;

/** Throws if `program` is a bash builtin that, with `args`, would not do here what it does in bash. */
export function checkBuiltin(program: string, args: Word[]): void {
  const advice = SHELL_WORDS.get(program);
  if (advice) throw unsupported(`\`${program}\``, advice);
  const texts = args.map((arg) => literalOf(arg) ?? spell(arg));
  const argumentAdvice = findArgumentAdvice(program, texts);
  if (argumentAdvice) throw unsupported(`\`${[program, ...texts].join(" ")}\``, argumentAdvice);
}

/** Except for `cd` and `kill %N`, the external programs of these names run. They differ from bash's as listed here. */
function findArgumentAdvice(program: string, args: string[]): string | undefined {
  const [first = ""] = args;
  switch (program) {
    case "cd":
      return args.length !== 1 || first.startsWith("-")
        ? "Write cd DIRECTORY, with quotes if it has spaces."
        : undefined;
    case "kill": {
      const isSupported = args.every((arg) => arg.startsWith("%") || TERMINATING_SIGNAL.test(arg));
      return args.some((arg) => arg.startsWith("%")) && !isSupported ? "Write kill %1 on its own." : undefined;
    }
    case "echo": {
      const hasEscapes = /^-[neE]*e/.test(first) || (/^-[neE]+$/.test(first) && /^-[neE]*e/.test(args[1] ?? ""));
      const isDifferent = hasEscapes && args.some((arg) => /\\[1-7uUE]/.test(arg.replaceAll("\\\\", "")));
      return isDifferent || /^--(?:help|version)$/.test(args.join(" ")) ? "Use printf '%s\\n' TEXT." : undefined;
    }
    case "printf":
      return /^-(?!-$)|%[-\d.]*[qQ(]|\\[cE'?]/.test(first.replace(/%%|\\\\/g, ""))
        ? "Use printf '%s\\n' TEXT."
        : undefined;
    case "test":
    case "[":
      return /^(?:! )?-[voR] /.test(args.join(" ")) ? 'Use test -n "$NAME".' : undefined;
    default:
      return undefined;
  }
}
