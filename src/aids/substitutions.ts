import type { Aid, Move } from "../protocol/aid.ts";
import { deskOf, namedFiles } from "./desk.ts";
import { paragraphs } from "./fences.ts";
import { hitsIn } from "./results.ts";

const WORD = /^[\p{L}\p{N}_ -]+$/u;
const LETTER = String.raw`[\p{L}\p{N}_]`;

function pairIn(reply: string, task: string): [from: string, to: string] | [] {
  const [, ...quoted] = /^Replace `([^`]+)` with `([^`]+)`/.exec(reply.replaceAll("()", "")) ?? [];
  // A keyword that stands before both names would hide every place but the definition.
  const keyword = /^(?:class|def|function|func|const|let|var) /;
  const [from = "", to = ""] = quoted.map((name) => name.replace(keyword, ""));
  return from !== to && [from, to].every((word) => WORD.test(word) && task.includes(word)) ? [from, to] : [];
}

/** Renames a word in one file after another. Writing them out again, a small model misses places and invents code. */
export const substitutions: Aid = {
  name: "substitutions",
  async interview(state, ask, proposed): Promise<Move | undefined> {
    const desk = deskOf(state);
    if (proposed || !desk?.offers("search") || !desk.offers("edit_file") || desk.failure || desk.missing.length)
      return undefined;
    if (!desk.intent.renames || desk.intent.movesFiles) return undefined;
    const { calls, replies, spent } = state.task;
    if (!spent.steps) {
      const text = paragraphs(desk.task, "What is to be replaced, and with what?");
      await ask({ text, opening: "Replace `", maxTokens: 40, isWhole: (reply) => reply.split("`").length > 3 });
    }
    const [from, to] = pairIn(replies.get("substitutions") ?? "", desk.task);
    if (!from || !to) return undefined;
    if (!spent.steps) return { name: "search", arguments: { pattern: from } };

    const found = calls.find(({ call }) => call.format === "substitutions")?.outcome;
    const named = namedFiles(desk);
    const hits = hitsIn(found?.ok ? found.content : "").filter(({ path }) => !named.length || named.includes(path));
    const wholeWord = new RegExp(`(?<!${LETTER})${RegExp.escape(from)}(?!${LETTER})`, "gu");
    const path = hits.find((hit) => hit.line.match(wholeWord) && !desk.written.includes(hit.path))?.path;
    if (!path) return undefined;
    if (!hits.some((hit) => hit.path === path && hit.line.replace(wholeWord, "").includes(from)))
      return { name: "edit_file", arguments: { path, old_string: from, new_string: to, replace_all: true } };
    // An edit would cut into a longer word.
    const content = desk.offers("write_file") && desk.now.get(path)?.replace(wholeWord, to);
    return content ? { name: "write_file", arguments: { path, content } } : undefined;
  },
};
