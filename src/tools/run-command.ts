import { defineTool } from "../host/define-tool.ts";
import type { Tool } from "../protocol/tool.ts";
import { checkPaths } from "../sandbox/commands/check-paths.ts";
import { checkProgram, patternsOf } from "../sandbox/commands/programs.ts";
import type { JobState } from "../sandbox/commands/runner/messages.ts";
import type { Sandbox } from "../sandbox/commands/sandbox.ts";
import { commandsOf, parseLine } from "../shell/parse-line.ts";
import type { Command } from "../shell/syntax.ts";
import type { CommandCalls, Line } from "./command-calls.ts";

const PATIENCE_MS = 30_000;
/** The limit on repeats allows three waits in a row, and they must outlast a slow build. */
const WAITS_MS = [PATIENCE_MS, 120_000, 480_000];
/** Handles work as in a shell, so that waiting and stopping need no tool, and no tokens, of their own. */
const WAIT = /^\s*wait(?:\s+%?(\d+))?\s*$/;
/** Tests often listen on a port, and what is wanted of them is their verdict. */
const RUNS_TESTS = /(?:^|\s)(?:--test|test|unittest|\S*pytest|\S*vitest|\S*jest|\S*mocha)(?:\s|:|$)/;

export function runCommandTool(sandbox: Sandbox, calls: CommandCalls): Tool {
  const { programs } = sandbox.permissions;
  let waitsInARow = 0;
  const lineOf = (command: string): Line => ({ text: command.trim(), statements: parseLine(command) });
  return defineTool({
    name: "run_command",
    description: `Run a command line in the workspace.${programs.includes("*") ? "" : ` Allowed: ${programs.join(", ")}.`}`,
    parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
    // Beyond the wait for the command, applying a large change can take minutes.
    limits: { timeoutMs: 600_000 },
    authorize({ command }) {
      if (WAIT.test(command)) return true;
      const statements = parseLine(command);
      for (const next of commandsOf(statements)) checkProgram(next, programs);
      checkPaths(statements, sandbox.workspace);
      return true;
    },
    preview({ command }, call) {
      if (WAIT.test(command)) return { summary: "Wait for a command", command, patterns: ["wait …"] };
      const line = lineOf(command);
      return calls.preview(line, patternsOf(line.statements), call);
    },
    async execute({ command }, call) {
      const [isWait, handle] = WAIT.exec(command) ?? [];
      if (isWait) {
        const patienceMs = WAITS_MS[waitsInARow++] ?? Math.max(...WAITS_MS);
        const patience = { patienceMs, isEnough: whenListeningBegins() };
        return await calls.wait(handle ? Number(handle) : undefined, patience, call);
      }
      waitsInARow = 0;
      const isEnough = ({ status, serving }: JobState) =>
        status !== undefined || (serving && !RUNS_TESTS.test(command));
      const line = lineOf(command);
      const result = await calls.run(line, { patienceMs: PATIENCE_MS, isEnough }, call);
      return getShellStateNotice(line) ?? result;
    },
  }) as Tool;
}

/** Returns a notice if `line` only sets the directory or variables, which the next line does not inherit. */
function getShellStateNotice({ text, statements }: Line): string | undefined {
  const commands = commandsOf(statements);
  const isCd = ({ words }: Command) => words[0]?.map((piece) => ("text" in piece ? piece.text : "$")).join("") === "cd";
  const isAssignment = ({ words, assignments }: Command) => words.length === 0 && assignments.length > 0;
  if (commands.length === 0 || !commands.every((command) => isCd(command) || isAssignment(command))) return undefined;
  if (commands.every(isCd)) return `cd lasts for one command line only. Write: ${text} && COMMAND`;
  const isExported = commands.every((command) => isCd(command) || command.isExport);
  return `A variable lasts for one command line only. Write: ${isExported ? text : "export NAME=value"} && COMMAND`;
}

function whenListeningBegins(): (state: JobState) => boolean {
  let before: number | undefined;
  return ({ ports }) => {
    before ??= ports.length;
    return before === 0 && ports.length > 0;
  };
}
