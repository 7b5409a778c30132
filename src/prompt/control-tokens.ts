import { CallwrightError } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import type { Message, ToolSpec } from "../protocol/messages.ts";

export interface Conversation {
  messages: readonly Message[];
  tools: readonly ToolSpec[];
}

export interface GuardedConversation extends Conversation {
  /** The invisible character that now splits each control token, if there were any. It occurs nowhere else. */
  mark?: string;
}

/** What follows the `<` of a token that is shaped like `<|this|>`. */
const BARRED_TAIL = String.raw`[|｜][^\s<>]{1,60}>|[^\s<>|]{1,60}\|>`;

const withClosers = (tags: string) => tags.split(" ").flatMap((tag) => [tag, `${tag[0]}/${tag.slice(1)}`]);

/** Control tokens of well-known families that their shape does not give away. */
export const TURN_TOKENS = [
  ...withClosers("<s> <think> <seed:think> <mm:think> [INST] [SYSTEM_PROMPT] [THINK]"),
  ...["<bos>", "<eos>", "<start_of_turn>", "<end_of_turn>", "<seed:bos>", "<seed:eos>", "[gMASK]", "<sop>"],
  ...["]~!b[", "]~b]", "[e~[", "<SPECIAL_10>", "<SPECIAL_11>", "<SPECIAL_12>"],
];
export const TOOL_TOKENS = [
  ...withClosers("<tool_call> <tool_calls> <tool_response> <seed:tool_call> <minimax:tool_call> <arg_key> <arg_value>"),
  ...withClosers("[AVAILABLE_TOOLS] [TOOL_RESULTS]"),
  ...["[TOOL_CALLS]", "[TOOL_CONTENT]", "[ARGS]", "[CALL_ID]", "<escape>"],
  ...["<start_function_call>", "<end_function_call>", "<start_function_response>", "<end_function_response>"],
];

/** Matches the first character of each of `tokens`, and of anything shaped like `<|this|>`. */
export function controlTokenPattern(tokens: Iterable<string>): RegExp {
  const barred = new RegExp(`^<(?:${BARRED_TAIL})$`, "u");
  const tails = new Map([["<", [BARRED_TAIL]]]);
  for (const token of ["｜DSML｜", ...tokens]) {
    const [first = "", ...rest] = token;
    if (rest.length && !barred.test(token)) tails.getOrInsert(first, []).push(RegExp.escape(rest.join("")));
  }
  // With the first character outside the lookahead, the engine skips ordinary text many times faster.
  const branches = [...tails].map(([first, rests]) => `${RegExp.escape(first)}(?=${rests.join("|")})`);
  return new RegExp(branches.join("|"), "gu");
}

function collectStrings(value: unknown, texts: string[]): string[] {
  if (typeof value === "string") texts.push(value);
  else if (Array.isArray(value)) for (const item of value) collectStrings(item, texts);
  else if (isObject(value)) {
    for (const key in value) {
      texts.push(key);
      collectStrings(value[key], texts);
    }
  }
  return texts;
}

function mapStrings<T>(value: T, change: (text: string) => string): T;
function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapStrings(item, change)]));
}

/** How a model may spell the mark inside a JSON string. */
export function escapedMark(mark: string): string {
  return `\\u${mark.charCodeAt(0).toString(16)}`;
}

/** The word joiner and the invisible operators, then characters that Unicode keeps for a program's own use. */
const MARKS = [
  ...Array.from({ length: 5 }, (_, index) => 0x2060 + index),
  ...Array.from({ length: 32 }, (_, index) => 0xfdd0 + index),
].map((code) => String.fromCharCode(code));

/** Splits every control token in a conversation, so that only the template can open or close a turn. */
export function guardControlTokens({ messages, tools }: Conversation, pattern: RegExp): GuardedConversation {
  const original = {
    messages,
    tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
  };
  const everything = collectStrings(original, []).join("\n");
  if (everything.search(pattern) < 0) return original;

  const mark = MARKS.find((unused) => !everything.includes(unused) && !everything.includes(escapedMark(unused)));
  if (!mark)
    throw new CallwrightError(
      "UNSUPPORTED",
      "The conversation holds control tokens and every Unicode noncharacter, so it cannot be kept as text. Remove them.",
    );
  return { ...mapStrings(original, (text) => text.replace(pattern, `$&${mark}`)), mark };
}

export type TokenGuard = (conversation: Conversation) => GuardedConversation;

/**
 * Returns a guard for the tokens of well-known families and for `modelTokens`. In a conversation without native tools,
 * tool tags belong to the prompted format and are not split.
 */
export function createTokenGuard(modelTokens: readonly string[] = []): TokenGuard {
  const turnTokens = [...TURN_TOKENS, ...modelTokens.filter((token) => !TOOL_TOKENS.includes(token))];
  const promptedPattern = controlTokenPattern(turnTokens);
  const nativePattern = controlTokenPattern([...turnTokens, ...TOOL_TOKENS]);
  return (conversation) => {
    const isNative = conversation.tools.length > 0 || conversation.messages.some(({ role }) => role === "tool");
    return guardControlTokens(conversation, isNative ? nativePattern : promptedPattern);
  };
}

/** The guard for a server whose vocabulary is unknown. */
export const guardKnownTokens = createTokenGuard();

/**
 * Tokenises a guarded prompt without its marks. Each part goes through the tokeniser alone, so no control token can
 * form across a mark, and the tokens spell the original text.
 */
export async function tokenizeGuarded<Token>(
  prompt: string,
  mark: string | undefined,
  tokenize: (text: string) => Token[] | Promise<Token[]>,
): Promise<Token[]> {
  const [first = "", ...rest] = mark ? prompt.split(mark) : [prompt];
  const parts = [await tokenize(first)];
  // SentencePiece puts a space before a text. A line feed in front takes that space, and is then dropped.
  const lead = rest.length > 0 ? await tokenize("\n") : [];
  for (const part of rest) {
    const tokens = await tokenize(`\n${part}`);
    const isApart = lead.every((token, index) => tokens[index] === token);
    parts.push(isApart ? tokens.slice(lead.length) : await tokenize(part));
  }
  return parts.flat();
}
