import type { Ask } from "../protocol/aid.ts";
import type { Desk } from "./desk.ts";
import { wordsOf } from "./words.ts";

const QUOTING = { closer: "`", maxTokens: 60 };

/** Writing a file out, a small model copies the line that it should change. Quoting that line first, it does not. */
export async function withLineChanged(desk: Desk, whole: string, text: string, ask: Ask): Promise<string | undefined> {
  const opening = "The line that must change is `";
  const quoted = (await ask({ ...QUOTING, text, opening }))?.trim();
  const lines = whole.split("\n");
  const [line, other] = quoted ? lines.filter((held) => held.includes(quoted)).map((held) => held.trim()) : [];
  if (!line || other || line.includes("`")) return undefined;
  const changed = (await ask({ ...QUOTING, text, opening: `${opening}${line}\`. It must become \`` }))?.trim();
  if (!changed || changed.includes("\n")) return undefined;
  // Made to change something, it invents a value. Only a failing command or a misspelling can call for new words.
  const isInvented = !new Set(wordsOf(changed)).isSubsetOf(new Set(wordsOf(`${line} ${desk.task}`)));
  if (isInvented && !desk.failure && !desk.intent.respells) return undefined;
  return lines.map((held) => (held.trim() === line ? held.replace(line, () => changed) : held)).join("\n");
}
