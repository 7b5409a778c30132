import type { Aid } from "../protocol/aid.ts";
import { type Desk, deskOf, namedFiles } from "./desk.ts";
import { askForBlock, fenced, paragraphs } from "./fences.ts";
import { fileNamesIn, folderOf } from "./file-names.ts";
import { isWholeListing } from "./results.ts";
import { makesException, sparingIn } from "./spared.ts";
import { filledLines, shellWord, without, wordsOf } from "./words.ts";

const MOST_TOKENS = 400;
const UNCLEAR = { failure: "It was not clear which files to delete, so all were kept. Name them." };

const wordsIn = (text: string) => new Set(wordsOf(text.toLowerCase()));

/** These say nothing of which files are meant, unless a path holds them. */
const IDLE = wordsIn(`delete remove erase get rid of clear clean out throw away wipe all every everything else the other
  file files folder directory in inside from under but and please can could you`);

/**
 * The files that stand with a spared one, and whose paths hold every word that says what must go. A word that no path
 * holds, such as "empty", leaves none, since the model would take no notice of it.
 */
function candidates({ task, listed, spared }: Desk): string[] {
  const sparing = sparingIn(task);
  const wanted = wordsIn(without(task, sparing)).difference(IDLE.difference(wordsIn(listed.join(" "))));
  const kept = wordsIn(without(sparing.join(" "), fileNamesIn(task))).difference(wanted);
  const isBeside = (path: string) => spared.some((other) => path.startsWith(folderOf(other)));
  return listed.filter((path) => {
    const words = wordsIn(path);
    return words.isSupersetOf(wanted) && words.isDisjointFrom(kept) && !spared.includes(path) && isBeside(path);
  });
}

/** Asked to delete all but one file, a small model writes a pattern that takes that one too. So it names each file. */
export const removals: Aid = {
  name: "removals",
  async interview(state, ask, proposed) {
    const desk = deskOf(state);
    if (proposed || !desk?.offers("run_command") || state.task.spent.steps) return undefined;
    const { task, intent, spared } = desk;
    // A file that is named to go needs no pattern.
    const isSweep = namedFiles(desk).every((path) => spared.includes(path));
    if (!intent.removesFiles || !isSweep || !(spared.length || makesException(task))) return undefined;
    const open = isWholeListing(desk.listing) ? candidates(desk) : [];
    if (!open.length) return UNCLEAR;
    const text = paragraphs(fenced(open.join("\n")), task, "Which of these files must be deleted?");
    const block = await askForBlock(ask, { text, opening: "These must be deleted:\n", maxTokens: MOST_TOKENS }, "");
    const named = new Set(filledLines(block ?? ""));
    const doomed = open.filter((path) => named.has(path));
    if (!doomed.length) return UNCLEAR;
    return { name: "run_command", arguments: { command: `rm -- ${doomed.map(shellWord).join(" ")}` } };
  },
};
