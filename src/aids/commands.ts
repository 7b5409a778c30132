import type { Aid, Ask, Move } from "../protocol/aid.ts";
import type { RunState } from "../protocol/run-state.ts";
import { type Desk, deskOf, namedFiles } from "./desk.ts";
import { askForBlock, FENCE, fenced, languageOf, paragraphs } from "./fences.ts";
import { folderOf, isTestFile } from "./file-names.ts";
import { harmOf } from "./safeguards.ts";
import { shellWord } from "./words.ts";

const RUNNERS = new Map(
  Object.entries({ python: "python3", javascript: "node", bash: "bash", go: "go run", ruby: "ruby" }),
);
const QUOTED_COMMAND =
  /`((?:python3?|node|npm|go|cargo|make|pytest|bash|sh) [^`\n]+)`|\b((?:python3?|node|bash|sh) [\w./-]+\.\w+)/;
const COUNTS_FILES = /\b(?:how many|count(?: the)?) (?:\S+ )?files\b/i;
const CRASHES = /\b(?:crash|(?:gives|throws|raises) an? \w*error)/i;
const PLAIN_PATH = /^\w[\w./-]*$/;

const running = (command?: string) => (command ? { name: "run_command", arguments: { command } } : undefined);

function invocationOf(path: string | undefined): string | undefined {
  const runner = path && PLAIN_PATH.test(path) && RUNNERS.get(languageOf(path));
  return runner ? `${runner} ${path}` : undefined;
}

/** The command whose failure the task is about: the one that it quotes, the only test in sight, or what crashes. */
function checkOf(desk: Desk): string | undefined {
  const { task, now } = desk;
  const [, quoted, bare] = QUOTED_COMMAND.exec(task) ?? [];
  const [test, other] = [...now.keys()].filter(isTestFile);
  const isMeant = test && !other && (/test/i.test(task) || namedFiles(desk).includes(test));
  return quoted ?? bare ?? invocationOf(isMeant ? test : CRASHES.test(task) ? namedFiles(desk)[0] : undefined);
}

async function askForCommand({ task, listed, written }: Desk, ask: Ask, begun = ""): Promise<string | undefined> {
  const files = `The current folder has these files:\n${fenced([...new Set([...listed, ...written])].join("\n"))}`;
  const text = paragraphs(files, task, "Give one shell command that does this.");
  if (!begun) return (await askForBlock(ask, { text, opening: "", maxTokens: 80 }, "bash"))?.trim();
  const rest = await ask({ text, opening: `${FENCE}bash\n${begun}`, closer: "\n", maxTokens: 60 });
  return rest === undefined ? undefined : begun + rest;
}

/** The folder that a move or a copy is aimed at, if it is not there. */
function lackingFolder(command: string, { task, listing }: Desk): string | undefined {
  const target = /^(?:mv|cp) [^&;|\n]+ (\w[\w./-]*)$/.exec(command)?.[1] ?? "";
  const isFolder = target.endsWith("/") || (/\b(?:folder|directory)\b/i.test(task) && !target.includes("."));
  const folder = (isFolder ? target : folderOf(target)).replace(/\/$/, "");
  return folder && !`\n${listing}`.includes(`\n${folder}/`) ? folder : undefined;
}

/** A small model takes "copy" for "move", tidies up by deleting, and counts on folders that are not there. */
async function askForMove(desk: Desk, state: RunState, ask: Ask): Promise<Move | undefined> {
  const { copies, removesFiles } = desk.intent;
  const program = copies ? "cp" : "mv";
  // It never quotes a name that has a space.
  const spaced = desk.listed.find((path) => path.includes(" ") && desk.task.includes(path));
  let command = await askForCommand(desk, ask, spaced && !removesFiles ? `${program} ${shellWord(spaced)}` : "");
  const call = running(command);
  if (call && !removesFiles && harmOf(call, state)) command = await askForCommand(desk, ask, program);
  const folder = command && lackingFolder(command, desk);
  return running(folder ? `mkdir -p ${folder} && ${command}` : command);
}

async function moveFor(desk: Desk, state: RunState, ask: Ask): Promise<Move | undefined> {
  const { written, ran, justRan, missing, failure } = desk;
  if (justRan || failure) return undefined;
  const last = ran.at(-1);
  // What failed is tried again once a file has been written.
  if (last) return !last.ok && desk.justWrote ? running(last.command) : undefined;

  const { repairs, movesFiles, runs, runsFirst, edits, computes } = desk.intent;
  const check = repairs ? checkOf(desk) : undefined;
  if (check) return running(check);
  if (movesFiles) return written.length ? undefined : askForMove(desk, state, ask);
  if (computes && COUNTS_FILES.test(desk.task)) return running(await askForCommand(desk, ask, "find"));
  const invocation = [...namedFiles(desk), ...written].map(invocationOf).find(Boolean);
  const isReady = runsFirst || (!missing.length && (!edits || written.length > 0));
  return runs && invocation && isReady ? running(await askForCommand(desk, ask, invocation)) : undefined;
}

/** Has the model write, in a code block, the command that moves files or runs a program, and runs a test that must pass. */
export const commands: Aid = {
  name: "commands",
  async interview(state, ask, proposed) {
    const desk = deskOf(state);
    return desk?.offers("run_command") && !proposed ? moveFor(desk, state, ask) : undefined;
  },
};
