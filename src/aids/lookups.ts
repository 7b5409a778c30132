import type { Aid, Ask, Move } from "../protocol/aid.ts";
import { type Desk, deskOf, namedFiles } from "./desk.ts";
import { paragraphs } from "./fences.ts";
import { fileNamesIn } from "./file-names.ts";
import { foundNothing, hitsIn, isLong } from "./results.ts";
import { stemsOf, without, wordsOf } from "./words.ts";

const TERM = /^[\p{L}\p{N}_][\p{L}\p{N}_ -]*$/u;
const MOST_SEARCHES = 7;
/** A word with more hits than this does not single anything out. */
const MOST_HITS = 12;
const SEEKS_FILE = /\b(?:which|what) (?:\w+ )?(?:file|note|module)\b|\bfile ?name\b/i;

async function termFor({ task }: Desk, ask: Ask): Promise<string | undefined> {
  const text = paragraphs(task, "Which single word or name should be searched for?");
  const term = await ask({ text, opening: 'Search for "', closer: '"', maxTokens: 16 });
  return term && TERM.test(term) && task.toLowerCase().includes(term.toLowerCase()) ? term : undefined;
}

/** The question's own words, longest first, without the endings in which a file's wording may differ. */
function otherTerms({ task }: Desk): string[] {
  const words = wordsOf(without(task, fileNamesIn(task)));
  return words
    .filter((word) => word.length > 3 && stemsOf(word).size)
    .sort((a, b) => b.length - a.length)
    .map((word) => word.toLowerCase().replace(/(?<=\p{L}{4})(?:ure|ed|ing|es|s)$/u, ""));
}

/** A heading that every file has is found a few times too, and points nowhere. */
export function singlesOut(result: string): boolean {
  const lines = hitsIn(result).map(({ line }) => line);
  const isBoilerplate = lines.length > 2 && new Set(lines).size === 1;
  return !foundNothing(result) && result.split("\n").length <= MOST_HITS && !isBoilerplate;
}

/** For a question whose answer is in files that were not read, searches for its words until one singles something out. */
export const lookups: Aid = {
  name: "lookups",
  async interview(state, ask, proposed): Promise<Move | undefined> {
    const desk = deskOf(state);
    if (proposed || !desk?.offers("search") || desk.now.size || desk.missing.length) return undefined;
    const [path, other] = namedFiles(desk);
    if (!desk.intent.isQuestion || desk.intent.runs || other || !desk.listed.length) return undefined;
    const searches = state.task.calls.filter(({ call }) => call.format === "lookups");
    if (searches.length < state.task.spent.steps) return undefined;

    const last = searches.at(-1)?.outcome;
    if (last?.ok && singlesOut(last.content)) {
      // In a short file, the answer often stands beside the line that was found.
      const [file, second] = new Set(hitsIn(last.content).map((hit) => hit.path));
      const isWorthReading = file && !second && !isLong(file, desk.listing) && !SEEKS_FILE.test(desk.task);
      return isWorthReading && searches.at(-1)?.call.name === "search"
        ? { name: "read_file", arguments: { path: file } }
        : undefined;
    }
    if (searches.length >= MOST_SEARCHES || searches.some(({ call }) => call.name !== "search")) return undefined;
    const tried = searches.map(({ call }) => String(call.arguments.pattern).toLowerCase());
    const pattern =
      (!searches.length && (await termFor(desk, ask))) || otherTerms(desk).find((term) => !tried.includes(term));
    return pattern ? { name: "search", arguments: { pattern, ...(path && { path }) } } : undefined;
  },
};
