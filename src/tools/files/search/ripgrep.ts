import { spawn } from "node:child_process";
import { once } from "node:events";
import { StringDecoder } from "node:string_decoder";

const COMMON_FLAGS = ["--no-config", "--no-messages", "--ignore-case", "--crlf", "--engine=auto"];

export interface RipgrepOptions {
  /** Alternative regular expressions. Lookaround and backreferences select the PCRE2 engine. */
  expressions: string[];
  args: string[];
  signal: AbortSignal;
  cwd?: string;
  input?: string;
  /** What ends each record of the output. */
  separator: string;
  /** Returns false to stop the search. */
  onRecord(record: string): boolean;
}

/** `incomplete` means that a file could not be opened, or that matching exceeded PCRE2's limits. */
export type RipgrepStatus = "complete" | "stopped" | "incomplete" | "invalid-pattern";

/** Undefined when the optional package with ripgrep's binary is not installed. */
export async function findRipgrep(): Promise<string | undefined> {
  return (await import("@vscode/ripgrep").catch(() => undefined))?.rgPath;
}

export async function runRipgrep(program: string, options: RipgrepOptions): Promise<RipgrepStatus> {
  const { expressions, args, signal, cwd, input, separator, onRecord } = options;
  const patternArgs = expressions.map((expression) => `--regexp=${expression}`);
  const child = spawn(program, [...COMMON_FLAGS, ...patternArgs, ...args], { cwd, signal });
  // ripgrep may exit before it has read all of its input.
  child.stdin.on("error", () => {}).end(input);
  let hasErrorOutput = false;
  child.stderr.on("data", () => {
    hasErrorOutput = true;
  });
  const decoder = new StringDecoder();
  let partialRecord = "";
  child.stdout.on("data", (chunk: Buffer) => {
    const records = (partialRecord + decoder.write(chunk)).split(separator);
    partialRecord = records.pop() ?? "";
    if (!child.killed && !records.every(onRecord)) child.kill();
  });
  const [exitCode] = await once(child, "close");
  if (child.killed) return "stopped";
  if (exitCode === 0 || exitCode === 1) return "complete";
  // `--no-messages` leaves only errors in the pattern on standard error.
  return hasErrorOutput ? "invalid-pattern" : "incomplete";
}
