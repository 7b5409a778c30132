import { ANSWER_OPENER } from "../prompt/prompted.ts";
import type { Aid } from "../protocol/aid.ts";
import type { Task } from "../protocol/run-state.ts";
import { type Desk, deskOf, namedFiles } from "./desk.ts";
import { fenced, paragraphs, shownFiles } from "./fences.ts";
import { singlesOut } from "./lookups.ts";
import { changedNothing, foundNothing, hasWarning, isStillRunning, isWholeListing } from "./results.ts";
import { filledLines, stemsOf } from "./words.ts";

const MOST_TOKENS = 1000;
/** A small model miscopies even an output this short, so it is passed on as it is. */
const SHORT_OUTPUT = 300;
const COMPARES = /\b(?:than|\w+est|most|least|same|other|else|except|besides|not|before|after|all|many)\b/i;

function isFinished(desk: Desk): boolean {
  const { missing, written, ran, failure } = desk;
  const { changes, edits, repairs, runs, movesFiles, computes } = desk.intent;
  const hasRun = ran.length > 0 && !ran.some(({ output }) => isStillRunning(output));
  if (failure || ran.at(-1)?.ok === false || ((runs || movesFiles) && !hasRun)) return false;
  if (!changes && !written.length) return true;
  // Whether a second named file was only a source is for the model to say.
  const isEdit = edits && !repairs && !movesFiles && written.some((path) => desk.before.has(path));
  if (isEdit && namedFiles(desk).some((path) => !written.includes(path) && !ran.length)) return false;
  return !missing.length && (written.length > 0 || (hasRun && (runs || movesFiles || computes)));
}

/** Of files that the question does not name, those with the most of its words. Others only distract. */
function relevantFiles(desk: Desk): [string, string][] {
  const asked = stemsOf(desk.task);
  const shared = (file: [string, string]) => stemsOf(file.join(" ")).intersection(asked).size;
  const files = [...desk.now];
  const most = Math.max(...files.map(shared));
  return namedFiles(desk).length ? files : files.filter((file) => shared(file) === most);
}

/** Of a table, the heading and the one row that the question points to. A small model reads the wrong row. */
function focused([path, text]: [string, string], task: string): [string, string] {
  if (!/\.[ct]sv$/i.test(path)) return [path, text];
  const [heading = "", ...rows] = filledLines(text);
  const asked = stemsOf(task).difference(stemsOf(`${path} ${heading}`));
  const [row, other] = rows.filter((line) => !stemsOf(line).isDisjointFrom(asked));
  return [path, row && !other && !COMPARES.test(task) ? `${heading}\n${row}` : text];
}

function findings(desk: Desk, { calls }: Task): string[] {
  const last = desk.ran.at(-1);
  if (last) return [`The command printed:\n${fenced(last.output)}`];
  const found = calls.flatMap(({ call, outcome }) =>
    call.name === "search" && outcome?.ok && !foundNothing(outcome.content) ? outcome.content : [],
  );
  const telling = found.some(singlesOut) ? found.filter(singlesOut) : found.slice(0, 1);
  const searches = telling.map((lines) => `Lines found, as file:line: text:\n${fenced(lines)}`);
  return [...shownFiles(relevantFiles(desk).map((file) => focused(file, desk.task))), ...searches];
}

function absences({ missing }: Desk, { calls }: Task): string[] {
  const wasSought = (path: string) => calls.some(({ call, outcome }) => call.arguments.path === path && !outcome?.ok);
  return missing.filter(wasSought).map((path) => `The file ${path} does not exist.`);
}

/** What was done, in the tools' own words, which cannot claim more than happened. */
function report({ calls }: Task): string | undefined {
  const lines = calls.flatMap(({ call, effect, outcome }) => {
    if (effect === "read" || !outcome?.ok) return [];
    const command = String(call.arguments.command);
    if (call.name !== "run_command") return outcome.content;
    return `${call.format === "sums" ? "Worked out by a program" : `Ran \`${command}\``}:\n${outcome.content}`;
  });
  return lines.some((line) => changedNothing(line) || hasWarning(line)) ? undefined : lines.join("\n");
}

/** With the tools out of sight, a small model answers from what was found, rather than making one more call. */
export const plainAnswers: Aid = {
  name: "plain-answers",
  async interview(state, ask, proposed) {
    const desk = deskOf(state);
    if (!desk || proposed) return undefined;
    const [lacking] = desk.missing;
    if (lacking && desk.intent.needsFile && !desk.written.length && isWholeListing(desk.listing))
      return absences(desk, state.task).join("\n") || { name: "read_file", arguments: { path: lacking } };
    if (!isFinished(desk)) return undefined;
    const output = desk.ran.at(-1)?.output;
    if (!desk.intent.asks || (output && output.length <= SHORT_OUTPUT)) return report(state.task);
    const [found, absent] = [findings(desk, state.task), absences(desk, state.task)];
    // In an empty folder there is nothing to find, and the model would look for ever.
    if (!found.length && (absent.length || desk.listed.length)) return absent.join("\n");
    const text = paragraphs(...found, ...absent, desk.task, "Answer briefly.");
    const answer = await ask({ text, opening: ANSWER_OPENER, maxTokens: MOST_TOKENS, isSpoken: true });
    return answer && ANSWER_OPENER + answer;
  },
};
