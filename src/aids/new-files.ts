import type { Aid, Ask } from "../protocol/aid.ts";
import { type Desk, deskOf } from "./desk.ts";
import { askForBlock, fenced, languageOf, paragraphs, shownFiles } from "./fences.ts";
import { fileNamesIn } from "./file-names.ts";
import { wordsOf } from "./words.ts";

const PROGRAM = /\b(?:script|program|server|service|api|app|module|web ?page)\b/i;
const PROSE = /\.(?:txt|md)$/i;
const SERVES = /\b(?:https?|rest|web)\b.*\b(?:server|service|api)\b|\bserver\b/i;
const HAS_LIBRARIES = /\b(?:express|fastify|koa|hono|flask|fastapi|django|socket|package\.json|requirements\.txt)\b/i;
/** Unprompted, a small model builds a server on a framework that is not installed. */
const PLAIN_SERVERS = new Map(
  Object.entries({
    js: "const http = require('http');\n\nconst",
    mjs: "import http from 'node:http';\n\nconst",
    py: "from http.server import",
  }),
);
const TAKES_ARGUMENTS = /\bcommand.line\b|\b(?:its|first|only) argument\b|\b(?:python3?|node) \S+\.\w+ \d/i;
/** Unprompted, it asks for input, or uses a module that it did not import. */
const ARGUMENT_READERS = new Map([["py", "import sys\n\nargs = sys.argv[1:]"]]);
const MOST_TOKENS = 1500;

async function nameFor({ task, listed }: Desk, ask: Ask): Promise<string | undefined> {
  const text = paragraphs(task, "It will be a single file. What should that file be called?");
  const reply = await ask({ text, opening: "The file should be called `", closer: "`", maxTokens: 16 });
  return fileNamesIn(reply ?? "").find((name) => !listed.includes(name));
}

function beginningOf(path: string, { task, listed }: Desk): string | undefined {
  const isPlainServer = SERVES.test(task) && !HAS_LIBRARIES.test([task, ...listed].join(" "));
  const openings = isPlainServer ? PLAIN_SERVERS : TAKES_ARGUMENTS.test(task) ? ARGUMENT_READERS : undefined;
  return openings?.get(path.slice(path.lastIndexOf(".") + 1));
}

async function contentOf(path: string, desk: Desk, ask: Ask): Promise<string | undefined> {
  const { task, now, ran } = desk;
  const language = languageOf(path);
  const results = ran.slice(-1).map(({ output }) => `The result has been worked out:\n${fenced(output)}`);
  const brevity = ["python", "javascript"].includes(language) ? " Keep it short and simple." : "";
  const text = paragraphs(...shownFiles(now), ...results, task, `Give only the content of ${path}.${brevity}`);
  const content = await askForBlock(
    ask,
    { text, opening: `${path}:\n`, maxTokens: MOST_TOKENS },
    language,
    beginningOf(path, desk),
  );
  const line = content?.trim();
  if (!line || !PROSE.test(path) || line.includes("\n") || text.includes(line)) return content;

  // A block invites a heading or a capital letter; between quotes, the model copies.
  const quoted = await ask({
    text,
    opening: `You asked for ${path} to contain the text "`,
    closer: '"',
    maxTokens: 60,
  });
  const isSame = (other: string) => wordsOf(other.toLowerCase()).join() === wordsOf(line.toLowerCase()).join();
  const isInvented = wordsOf(line).some((word) => !text.includes(word));
  return quoted?.trim() && text.includes(quoted) && (isSame(quoted) || isInvented) ? `${quoted}\n` : content;
}

/** Inside a JSON string, a small model loses track of quotes and line ends. In a code block it does not. */
export const newFiles: Aid = {
  name: "new-files",
  async interview(state, ask, proposed) {
    const desk = deskOf(state);
    if (proposed || !desk?.offers("write_file") || desk.failure) return undefined;
    const { task, missing, now, written } = desk;
    const { isUnread, creates, edits, movesFiles } = desk.intent;
    if (movesFiles || !(creates || isUnread || (written.length && !edits))) return undefined;
    const isUnnamed = creates && !fileNamesIn(task).length && !written.length && !now.size && PROGRAM.test(task);
    const path = isUnnamed ? await nameFor(desk, ask) : missing[0];
    const content = path && (await contentOf(path, desk, ask));
    return path && content ? { name: "write_file", arguments: { path, content } } : undefined;
  },
};
