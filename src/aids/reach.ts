import picomatch from "picomatch";
import type { ToolCall } from "../protocol/messages.ts";
import { commandsOf, parseLine } from "../shell/parse-line.ts";
import type { Command, Word } from "../shell/syntax.ts";

/** Patterns for the paths that a call may take away or change. What a script does is not seen. */
export interface Reach {
  deleted: string[];
  moved: string[];
  written: string[];
}

const ANYTHING = "*";
const DELETER = /^(?:rm|unlink|shred)$/;
const PASSES_ON = /^(?:find|xargs|git)$/;

const escaped = (text: string) => text.replace(/[\\*?[\]{}()!+@|]/g, "\\$&");
const patternOf = (word: Word) =>
  word.map((piece) => ("text" in piece ? escaped(piece.text) : "glob" in piece ? piece.glob : ANYTHING)).join("");

function reachOfCommand({ words, redirects }: Command): Partial<Reach>[] {
  const [path = "", ...rest] = words.map(patternOf);
  const program = path.slice(path.lastIndexOf("/") + 1);
  const operands = rest.filter((word) => !word.startsWith("-"));
  const [sources, target] = [operands.slice(0, -1), operands.slice(-1)];
  const handed = PASSES_ON.test(program) ? rest : [];
  const editsInPlace = /^(?:sed|perl)$/.test(program) && rest.some((word) => /^-\w*i|^--in-place/.test(word));
  return [
    { written: redirects.flatMap((to) => ("open" in to && to.open !== "r" ? patternOf(to.path) : [])) },
    DELETER.test(program) ? { deleted: operands } : {},
    handed.some((word) => DELETER.test(word) || /^(?:-delete|clean)$/.test(word)) ? { deleted: [ANYTHING] } : {},
    handed.includes("mv") ? { moved: program === "git" ? sources.slice(1) : [ANYTHING] } : {},
    program === "mv" ? { moved: sources, written: target } : {},
    program === "cp" ? { written: target } : {},
    editsInPlace || /^(?:tee|truncate)$/.test(program) ? { written: operands } : {},
  ];
}

function reachOfLine(line: string): Partial<Reach>[] {
  try {
    return commandsOf(parseLine(line)).flatMap(reachOfCommand);
  } catch {
    // The tool refuses this line too, and says why.
    return [];
  }
}

export function reachOf({ name, arguments: { command, path } }: Omit<ToolCall, "id">): Reach {
  const isWrite = name === "write_file" || name === "edit_file";
  const parts = name === "run_command" ? reachOfLine(String(command)) : [];
  const all = (kind: keyof Reach) => parts.flatMap((part) => part[kind] ?? []);
  return { deleted: all("deleted"), moved: all("moved"), written: isWrite ? [escaped(String(path))] : all("written") };
}

/**
 * Whether a pattern takes in this file or, if `withFolders`, a folder above it. A command may have changed folder or
 * given a full path, so the two are compared from their ends.
 */
export function reaches(pattern: string, file: string, withFolders = false): boolean {
  const steps = pattern.split("/").filter((step) => step && step !== "." && step !== "..");
  const names = file.split("/");
  const fits = (name: string, step = ANYTHING) => picomatch.isMatch(name, step, { dot: true, nocase: true });
  const endsAt = (length: number) =>
    names.slice(0, length).every((name, at) => fits(name, steps[steps.length - length + at]));
  return withFolders ? names.some((_, at) => endsAt(at + 1)) : steps.length > 0 && endsAt(names.length);
}
