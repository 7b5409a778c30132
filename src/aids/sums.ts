import type { Aid } from "../protocol/aid.ts";
import { deskOf, namedFiles } from "./desk.ts";
import { askForBlock, fenced, paragraphs } from "./fences.ts";
import { shellWord, stemsOf } from "./words.ts";

const HEAD_LINES = 5;
const MOST_TRIES = 2;
const DATA = /\.(?:csv|txt|log)$/i;

/** The start of a program that has read the file. A small model forgets that a table's cells are text. */
function reading(path: string, head: string, task: string): string {
  const file = `open(${JSON.stringify(path)}, encoding="utf-8-sig")`;
  if (!/\.csv$/i.test(path)) return `lines = ${file}.read().splitlines()`;
  const [column, other] = head
    .split(/\n/, 1)
    .flatMap((line) => line.split(","))
    .filter((name) => /^\w+$/.test(name) && stemsOf(name).size && stemsOf(name).isSubsetOf(stemsOf(task)));
  const values = column && !other ? `\nvalues = [row["${column}"] for row in rows]` : "";
  return `import csv

def parse(text):
    try: return float(text)
    except ValueError: return text

rows = [{key: parse(text) for key, text in row.items()} for row in csv.DictReader(${file})]${values}`;
}

/** A small model cannot count or add, but it can write the program that does. */
export const sums: Aid = {
  name: "sums",
  async interview(state, ask, proposed) {
    const desk = deskOf(state);
    if (proposed || !desk?.offers("run_command") || desk.written.length) return undefined;
    const { task, now, ran } = desk;
    const [path, other] = namedFiles(desk);
    const isOpen = ran.length < MOST_TRIES && ran.every(({ ok }) => !ok);
    const { computes, runs } = desk.intent;
    if (!computes || runs || !path || other || !DATA.test(path) || !isOpen) return undefined;

    const head = now.get(path)?.split("\n", HEAD_LINES).join("\n");
    const shown = head ? [`${path} begins:\n${fenced(head)}`] : [];
    const text = paragraphs(...shown, task, "Write a short Python program that prints the answer.");
    const question = { text, opening: "", maxTokens: 200, temperature: ran.length ? 0.7 : undefined };
    const program = await askForBlock(ask, question, "python", reading(path, head ?? "", task.replace(path, "")));
    return program && { name: "run_command", arguments: { command: `python3 -c ${shellWord(program.trim())}` } };
  },
};
