import type { Aid, Ask, Move } from "../protocol/aid.ts";
import { type Desk, deskOf } from "./desk.ts";
import { askForBlock, FENCE, fenced, languageOf, paragraphs, shownFiles } from "./fences.ts";
import { faultOf } from "./rewrite-faults.ts";
import { withLineChanged } from "./rewrite-line.ts";
import { lineMeant, targetOf } from "./rewrite-target.ts";
import { stemsOf } from "./words.ts";

/** Characters. Of a longer file, only the line that the task points to is rewritten, if it points to one. */
const SHORT_FILE = 400;
const LONGEST_FILE = 3000;
const FAILURE_SHOWN = 600;
const ROOM_TO_GROW = 300;
const ROOM_FOR_A_LINE = 30;
/** The name in a lone line that sets a value. Begun with it, the model invents no heading. */
const SETTING = /^"?[\w.-]+"? *[=:](?=[^\n]*$)/;

/** Begun with this, the model mends the program that is there rather than writing another. */
const FIRST_OF_SEVERAL = /^[^\n]+(?=\n+[^\n])/;

/** The ways of asking, in turn, until one gives a text with no fault. */
const TRIES: Manner[] = [{}, { byLine: true }, { thinks: true }, { quotes: true }];
/** A sampled text is a gamble, and worth it only where a failing command will judge it. */
const GAMBLES: Manner[] = [{ temperature: 0.7 }, { temperature: 0.9, thinks: true }, { temperature: 1 }];
const MUSING = "The mistake is that";

interface Manner {
  byLine?: boolean;
  quotes?: boolean;
  thinks?: boolean;
  temperature?: number;
}

interface Draft extends Manner {
  path: string;
  /** The whole file, or one line of it. */
  old: string;
  mayGrow: boolean;
}

/** The lines that name an error. A stack trace would only bury them. */
function gistOf(failure: string): string {
  const errors = failure.split("\n").filter((line) => /Error\b|^\s*assert\b/.test(line));
  return (errors.join("\n") || failure).slice(-FAILURE_SHOWN);
}

/** Left to itself, a small model goes on past the file's last line with lines of its own. */
function upToLastLine(reply: string, old: string): string | undefined {
  const lines = old.trimEnd().split("\n");
  const written = reply.split("\n").slice(0, -1);
  const last = lines.length === 1 ? 0 : written.indexOf(lines.at(-1) ?? "", lines.length - 1);
  return written[last] ? `${written.slice(0, last + 1).join("\n")}\n` : undefined;
}

async function draft(desk: Desk, { path, old, mayGrow, quotes, thinks, temperature }: Draft, ask: Ask) {
  const { task, intent, now, failure } = desk;
  const repairs = failure !== undefined || intent.repairs;
  const shown = shownFiles([...[...now].filter(([other]) => other !== path), [path, old]]);
  const failed = failure ? [`It fails:\n${fenced(gistOf(failure))}`] : [];
  if (quotes) return withLineChanged(desk, old, paragraphs(...shown, ...failed, task), ask);
  const text = paragraphs(...shown, ...failed, task, `Give the whole updated ${path}.`);
  const thought = thinks && (await ask({ text, opening: MUSING, closer: "\n", maxTokens: 80 }));
  const opening = `${thought ? `${MUSING}${thought}\n\n` : ""}Here is the ${repairs ? "corrected" : "updated"} ${path}:\n\n`;

  const maxTokens = Math.ceil(old.length / 2) + (mayGrow ? ROOM_TO_GROW : ROOM_FOR_A_LINE);
  const ended = (reply: string) => (mayGrow ? undefined : upToLastLine(reply, old));
  const begun = (repairs && !thinks ? FIRST_OF_SEVERAL : SETTING).exec(old)?.[0] ?? "";
  const question = { text, opening, maxTokens, temperature, isWhole: (reply: string) => Boolean(ended(begun + reply)) };
  const block = await askForBlock(ask, question, languageOf(path), begun);
  return block && (ended(block) ?? block);
}

function withoutLine(text: string, line: string): string {
  return text.replace(new RegExp(String.raw`^[ \t]*${RegExp.escape(line)}[ \t]*(?:\n|$)`, "m"), "");
}

async function rewrite(desk: Desk, path: string, ask: Ask): Promise<Move | undefined> {
  const whole = desk.now.get(path) ?? "";
  const task = desk.task.replaceAll(path, "");
  const { adds, repairs, creates, edits, dropsLines } = desk.intent;
  const mayGrow = adds || repairs || creates || !edits || desk.failure !== undefined;
  const line = mayGrow ? undefined : lineMeant(whole, task);
  const isLong = whole.length > SHORT_FILE;
  if (whole.includes(FENCE) || (whole.length > LONGEST_FILE && !line)) return undefined;

  const isOwnWork = !desk.before.has(path);
  const saved = (content: string) => ({ name: "write_file", arguments: { path, content } });
  for (const manner of desk.failure ? [...TRIES, ...GAMBLES] : TRIES) {
    if (manner.byLine && line && dropsLines === "one" && languageOf(path) !== "json")
      return saved(withoutLine(whole, line));
    if ((manner.byLine && (!line || isLong)) || (manner.thinks && !repairs && !desk.failure)) continue;
    const part = manner.byLine || isLong ? line : undefined;
    const text = await draft(desk, { path, old: part ?? whole, mayGrow, ...manner }, ask);
    if (!text || text === desk.before.get(path) || (part && stemsOf(text).isDisjointFrom(stemsOf(part)))) continue;
    const content = part ? whole.replace(part, () => text.trim()) : text;
    const fault = faultOf(whole, content, { ...desk.intent, task, mayGrow });
    if (fault === "only-new" && !isOwnWork) return { name: "write_file", arguments: { path, content, append: true } };
    if (!fault || (fault !== "unchanged" && isOwnWork)) return saved(content);
  }
  // A model that fails here does worse inside a call, where nothing checks what it drops.
  return { failure: `No new text for ${path} made the change and kept the rest, so none was saved.` };
}

/** A small model cannot quote the text to replace, but it can write a short file out again with the change made. */
export const rewrites: Aid = {
  name: "rewrites",
  async interview(state, ask, proposed) {
    const desk = deskOf(state);
    if (!desk?.offers("write_file") || (desk.missing.length && !desk.failure)) return undefined;
    const { edits, movesFiles, isQuestion } = desk.intent;
    if (movesFiles || isQuestion) return undefined;
    if (!proposed) {
      const path = (edits || (desk.failure && desk.written.length)) && (await targetOf(desk, ask));
      return path ? rewrite(desk, path, ask) : undefined;
    }
    // The request did not read as an edit, so only the model's own call shows that it is one.
    const path = String(proposed.arguments.path);
    const isEdit = ["write_file", "edit_file"].includes(proposed.name) && desk.before.has(path);
    const isSource = new RegExp(String.raw`\b(?:from|of|read)\s+${RegExp.escape(path)}`, "i").test(desk.task);
    return isEdit && !isSource && !edits && !desk.written.length ? rewrite(desk, path, ask) : undefined;
  },
};
