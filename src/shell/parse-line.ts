import * as bash from "unbash";
import { ToolError } from "../protocol/errors.ts";
import { checkBuiltin } from "./builtins.ts";
import { checkVariableName, contentOf, literalOf, unsupported, wordOf, wordsOf } from "./parse-words.ts";
import type { Command, Pipeline, Redirect, Statement } from "./syntax.ts";

const MAX_LINE = 100_000;
const MAX_COMMANDS = 100;
const USE_A_SCRIPT = "Join plain commands with && or |, or write a script file and run it.";
const OWN_STREAMS = new Map([
  ["/dev/stdout", 1],
  ["/dev/stderr", 2],
]);
/** Bash handles these itself, or they would refer to the interpreter's own descriptors. */
const SPECIAL_FILE = /^\/(?:dev\/(?:fd\/|tcp\/|udp\/|std(?:in|out|err)$)|proc\/self\/)/;

/** Turns a command line into programs and argument arrays. Syntax that is not listed here is refused. */
export function parseLine(line: string): Statement[] {
  if (line.length > MAX_LINE) throw unsupported("A command this long", "Put the text in a file with write_file.");
  if (line.includes("\0")) throw unsupported("A NUL character", "Leave it out.");
  const script = bash.parse(line.replaceAll("\r\n", "\n"));
  const [error] = script.errors ?? [];
  if (error) throw new ToolError("VALIDATION_ERROR", `Syntax error at character ${error.pos + 1}: ${error.message}.`);
  const statements = script.commands.map(({ command, background = false }) => ({
    pipelines: pipelinesOf(command),
    background,
  }));
  const count = commandsOf(statements).length;
  if (count === 0) throw new ToolError("VALIDATION_ERROR", "The command is empty. Write one, like: ls -la");
  if (count > MAX_COMMANDS) throw unsupported(`A line of more than ${MAX_COMMANDS} commands`, "Split it.");
  return statements;
}

export function commandsOf(statements: Statement[]): Command[] {
  return statements.flatMap(({ pipelines }) => pipelines).flatMap(({ commands }) => commands);
}

function pipelinesOf(node: bash.Statement["command"]): Pipeline[] {
  if (node.type !== "AndOr") return [{ when: "always", commands: stagesOf(node) }];
  const conditions = node.operators.map((operator) => (operator === "&&" ? "success" : "failure"));
  return node.commands.map((next, index) => ({ when: conditions[index - 1] ?? "always", commands: stagesOf(next) }));
}

function stagesOf(node: bash.PipelineNode): Command[] {
  if (node.type !== "Pipeline") return [commandOf(node)];
  if (node.prefixes.length > 0) throw unsupported("`!` or `time` before a command", "Leave it out.");
  return node.commands.map((stage, index) => {
    const command = commandOf(stage);
    if (node.operators[index] === "|&") command.redirects.push({ fd: 2, copy: 1 });
    return command;
  });
}

function commandOf(node: bash.CommandNode): Command {
  if (node.type !== "Command") throw unsupported("A loop, condition, function or group", USE_A_SCRIPT);
  const redirects = node.redirects.flatMap(redirectsOf);
  const assignments = [...node.prefix, ...node.args].filter((item) => item.type === "Assignment").map(assignmentOf);
  const isExport = node.name?.value === "export";
  if (isExport) checkExport(node, assignments);
  if (!node.name || isExport) return { assignments, isExport, words: [], redirects };
  const words = [node.name, ...node.args.filter((arg) => arg.type === "Word")].flatMap(wordsOf);
  const program = literalOf(words[0] ?? []);
  if (!program) throw unsupported(`${node.name.text} as a program`, "Write the program's name or path.");
  checkBuiltin(program, words.slice(1));
  if (program === ":") words[0] = [{ text: "true" }];
  return { assignments, words, redirects };
}

function checkExport({ prefix, args }: bash.Command, assignments: Command["assignments"]): void {
  const word = args.find((arg) => arg.type === "Word");
  if (word || args.length === 0 || prefix.some((item) => item.type === "Assignment")) {
    throw unsupported(`\`export ${word?.text ?? "…"}\``, "Write out each variable: export NAME=value");
  }
  // Bash expands all the arguments of export before it assigns any.
  const names = new Set<string>();
  for (const { name, value } of assignments) {
    if (value.some((piece) => "variable" in piece && names.has(piece.variable))) {
      throw unsupported(`A value of ${name} that uses a variable of the same export`, "Write one export for each.");
    }
    names.add(name);
  }
}

function assignmentOf({ name, value, append, index, text }: bash.Assignment): Command["assignments"][number] {
  if (append || index || value.type !== "Word") throw unsupported(text, "Write NAME=value.");
  checkVariableName(name);
  if (name === "PWD") throw unsupported("Assigning PWD", "Use cd.");
  return { name, value: wordOf(value, true) };
}

function redirectsOf(node: bash.Redirection): Redirect[] {
  const { descriptor, operator } = node;
  const refusal = () => unsupported("That redirect", "Use < file, > file, >> file, 2> file or 2>&1.");
  if (descriptor && (descriptor.type !== "FileDescriptor" || descriptor.value > 2)) throw refusal();
  const fd = descriptor?.value ?? (operator.startsWith("<") ? 0 : 1);
  if (node.type === "HereDoc") return [{ fd, content: contentOf(node) }];
  if (!node.target || operator === "<>" || operator === "<&") throw refusal();
  const target = wordOf(node.target, node.type === "HereString");
  if (node.type === "HereString") return [{ fd, content: [...target, { text: "\n" }] }];
  const text = literalOf(target) ?? "";
  if (operator === ">&" && !/^[12]$/.test(text)) throw refusal();
  const copy = operator === ">&" ? Number(text) : OWN_STREAMS.get(text);
  if (SPECIAL_FILE.test(text) && (!copy || operator === "<")) throw refusal();
  const open = operator === "<" ? "r" : operator.endsWith(">>") ? "a" : "w";
  const redirect: Redirect = copy ? { fd, copy } : { fd, open, path: target };
  return operator.startsWith("&") ? [redirect, { fd: 2, copy: 1 }] : [redirect];
}
