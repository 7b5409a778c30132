import type { CallState, RunState } from "../protocol/run-state.ts";
import { fileNamesIn, isCalled } from "./file-names.ts";
import { type Intent, intentOf } from "./intent.ts";
import { listedFiles, listingOf, printedNothing, wholeText } from "./results.ts";
import { sparedFiles } from "./spared.ts";

export interface Ran {
  command: string;
  ok: boolean;
  output: string;
}

/** What the log shows of the workspace, for an aid that asks the model plain questions about it. */
export interface Desk {
  task: string;
  intent: Intent;
  listing: string;
  listed: string[];
  /** Files that the task names, and that are neither listed nor made since. */
  missing: string[];
  /** Listed files that the task says to leave alone. */
  spared: string[];
  /** Whole texts as they were first read, and as they are now. */
  before: Map<string, string>;
  now: Map<string, string>;
  /** Once for each write. */
  written: string[];
  ran: Ran[];
  /** The latest call, if that was a command. */
  justRan?: Ran;
  justWrote: boolean;
  /** Why the job is known not to be done: the latest command failed, or the run's own check did. */
  failure?: string;
  offers(tool: string): boolean;
}

/** Characters of files. */
const MOST_SHOWN = 6000;
const KNOWN_TOOL = /^(?:(?:read|write|edit)_file|list_files|search|run_command|ask_user|read_result)$/;
const EXPECTED_ERRORS = new Map(Object.entries({ read_file: "NOT_FOUND", run_command: "TOOL_FAILED" }));
const CORRECTORS = ["cycles", "claims", "parser"];

function ranOf({ call, outcome }: CallState, task: string): Ran | undefined {
  if (call.name !== "run_command" || !outcome) return undefined;
  const command = String(call.arguments.command);
  if (!outcome.ok) return { command, ok: false, output: outcome.error.message };
  const isMute =
    printedNothing(outcome.content) && /\bprints?\b/i.test(task) && /^(?:python3|node) [^>|]+$/.test(command);
  return { command, ok: !isMute, output: isMute ? "It printed nothing." : outcome.content };
}

/** A file that is not there and a command that fails are news; any other error means that the job has gone astray. */
function isSound({ call, outcome }: CallState): boolean {
  return outcome?.ok || outcome?.error.code === EXPECTED_ERRORS.get(call.name);
}

/** A question stands alone, so it suits only a first request, with the workspace's tools and no others. */
function isPlain({ started, task }: RunState): boolean {
  if (!started?.workspace || task.index > 0 || task.calls[0]?.call.name !== "list_files") return false;
  const wasCorrected = CORRECTORS.some((aid) => task.aided.has(aid));
  return !wasCorrected && task.calls.every(isSound) && started.tools.every(({ name }) => KNOWN_TOOL.test(name));
}

export function deskOf(state: RunState): Desk | undefined {
  if (!isPlain(state)) return undefined;
  const { task, messages, started } = state;
  const [before, now, written] = [new Map<string, string>(), new Map<string, string>(), [] as string[]];
  for (const { call, effect, outcome } of task.calls) {
    const { path, content, append } = call.arguments;
    if (typeof path !== "string" || !outcome?.ok) continue;
    const text = call.name === "read_file" && !call.arguments.offset ? wholeText(outcome.content) : undefined;
    if (text !== undefined) {
      now.set(path, text);
      if (!written.includes(path)) before.set(path, text);
    } else if (effect === "write") {
      written.push(path);
      if (typeof content === "string") now.set(path, append ? (now.get(path) ?? "") + content : content);
      else now.delete(path);
    }
  }
  if (now.values().reduce((sum, text) => sum + text.length, 0) > MOST_SHOWN) return undefined;

  const listing = listingOf(task);
  const listed = listedFiles(listing);
  const ran = task.calls.flatMap((call) => ranOf(call, task.text) ?? []);
  const known = [
    ...listed,
    ...now.keys(),
    ...written,
    ...ran.flatMap(({ ok, command }) => (ok ? fileNamesIn(command) : [])),
  ];
  const missing = [...new Set(fileNamesIn(task.text))].filter((name) => !known.some((path) => isCalled(path, name)));
  const [latest, said] = [task.calls.at(-1), messages.at(-1)];
  const justRan = latest && ranOf(latest, task.text);
  const failure =
    said?.role === "user" && messages.length > 1 ? said.content : justRan?.ok === false ? justRan.output : undefined;
  const offers = (tool: string) => started?.tools.some(({ name }) => name === tool) ?? false;
  return {
    task: task.text,
    intent: intentOf(task),
    listing,
    listed,
    missing,
    spared: sparedFiles(task.text, listed),
    before,
    now,
    written,
    ran,
    justRan,
    justWrote: !justRan && latest?.effect === "write",
    failure,
    offers,
  };
}

/** The known files that the task names, in its order. */
export function namedFiles({ task, listed, written }: Desk): string[] {
  return [
    ...new Set(fileNamesIn(task).flatMap((name) => [...written, ...listed].filter((path) => isCalled(path, name)))),
  ];
}
