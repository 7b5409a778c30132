import type { Ask } from "../protocol/aid.ts";
import { type Desk, namedFiles } from "./desk.ts";
import { paragraphs, shownFiles } from "./fences.ts";
import { isCalled, isTestFile } from "./file-names.ts";
import { stemsOf, wordsOf } from "./words.ts";

const MOST_REPAIRS = 3;

/** The files that may be changed: not those that the task spares, nor the test that it wants passed. */
function candidates({ intent, now, spared }: Desk): string[] {
  const open = [...now.keys()].filter((path) => !spared.includes(path));
  const sources = open.filter((path) => !isTestFile(path));
  return intent.repairs && sources.length ? sources : open;
}

/** The file to rewrite next. The model is asked only when several would do. */
export async function targetOf(desk: Desk, ask: Ask): Promise<string | undefined> {
  const { task, now, written, failure } = desk;
  if (failure && written.length) return written.length <= MOST_REPAIRS ? written.at(-1) : undefined;
  const open = candidates(desk).filter((path) => !written.includes(path));
  const named = namedFiles(desk).filter((path) => open.includes(path));
  if (written.length) return /\b(?:both|each|all)\b/i.test(task) ? named[0] : undefined;

  const asked = stemsOf(task);
  const related = open.filter(
    (path) => desk.intent.repairs || !stemsOf(`${path} ${now.get(path)}`).isDisjointFrom(asked),
  );
  const choices = named.length ? named : related;
  if (choices.length < 2) return choices[0];
  const text = paragraphs(...shownFiles(now), task, "Which file must be changed?");
  const reply = await ask({ text, opening: "The file to change is `", closer: "`", maxTokens: 40 });
  return choices.find((path) => isCalled(path, reply ?? ""));
}

/** The only line of a text that a word of the task singles out, without the indent that the model would drop. */
export function lineMeant(text: string, task: string): string | undefined {
  const lines = text.split("\n").map((line) => ({ line: line.trim(), words: new Set(wordsOf(line)) }));
  const holders = wordsOf(task)
    .filter((word) => word.length > 3 && stemsOf(word).size)
    .map((word) => lines.filter(({ words }) => words.has(word)));
  const [only, other] = new Set(holders.filter(({ length }) => length === 1).flat());
  return only && !other && text.split(only.line).length === 2 ? only.line : undefined;
}
