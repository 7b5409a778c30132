import type { Ask, Question } from "../protocol/aid.ts";

export const FENCE = "```";

const LANGUAGES = new Map(
  Object.entries({
    py: "python",
    js: "javascript",
    mjs: "javascript",
    cjs: "javascript",
    ts: "typescript",
    md: "markdown",
    sh: "bash",
    rs: "rust",
    rb: "ruby",
    txt: "",
  }),
);

export function languageOf(path: string): string {
  const extension = /[^/.]\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
  return LANGUAGES.get(extension) ?? extension;
}

/** No text can close its own fence. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

export const paragraphs = (...parts: string[]) => parts.join("\n\n");

export function shownFiles(files: Iterable<[path: string, text: string]>): string[] {
  return Array.from(files, ([path, text]) => `${path}:\n${fenced(text, languageOf(path))}`);
}

/** What the model writes in a code block that is opened for it, after `begun`. */
export async function askForBlock(
  ask: Ask,
  question: Question,
  language: string,
  begun = "",
): Promise<string | undefined> {
  // Markdown may hold blocks of its own, so what follows the fence must show that it closes this one.
  const mayNest = language === "markdown";
  const opening = `${question.opening}${FENCE}${language}\n${begun}`;
  const reply = await ask({ closer: `\n${FENCE}${mayNest ? "\n" : ""}`, ...question, opening });
  const text = reply === undefined ? "" : (begun + reply).replace(/\n```$/, "");
  const isCut = text.includes(FENCE) || (mayNest && /:\s*$/.test(text));
  return text.trim() && !isCut ? text.replace(/\n?$/, "\n") : undefined;
}
