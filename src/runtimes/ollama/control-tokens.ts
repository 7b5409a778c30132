import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { LONE_REASONING_END } from "../../parse/markers.ts";
import { TOOL_PROBE } from "../../prompt/probe.ts";
import { parseObject } from "../../protocol/json.ts";
import type { ModelInfo } from "../../protocol/model.ts";
import { writePrivateFile } from "../../system/home-files.ts";
import { asObject, asString } from "../fields.ts";
import { type Server, ServerRefusal } from "../http.ts";
import type { OpenOptions } from "../open.ts";
import { shortHash } from "../raw.ts";

// Ollama's llama-server engine omits control tokens from raw output, and preserves them only for its own chat parsers.
// Text and user-defined tokens survive on every engine. The model's vocabulary says which type each delimiter has.

/** GGUF token types that llama.cpp decodes to empty text: UNKNOWN and CONTROL. */
const OMITTED_TOKEN_TYPES: unknown[] = [2, 3];
/** Text that may be a control token, for a model whose vocabulary is not available. */
const POSSIBLE_CONTROL_TOKEN = /<[^\s<>]+>|\[\/?[A-Z_]+\]/g;

/**
 * Returns the model's control tokens, or undefined if the server lists no vocabulary. A vocabulary is several
 * megabytes of JSON, so the result is cached by model digest.
 */
export async function loadControlTokens(
  server: Server,
  { name, digest }: ModelInfo,
  { cacheFolder, signal }: OpenOptions,
): Promise<string[] | undefined> {
  const cachePath = cacheFolder && digest && join(cacheFolder, "control-tokens", `${shortHash(digest)}.json`);
  const cached = cachePath && parseObject(await readFile(cachePath, "utf8").catch(() => ""))?.tokens;
  if (Array.isArray(cached)) return cached.map(asString);

  const tokens = await fetchControlTokens(server, name, signal);
  // An unwritable cache costs only another request.
  if (cachePath && tokens) await writePrivateFile(cachePath, JSON.stringify({ tokens })).catch(() => {});
  return tokens;
}

async function fetchControlTokens(server: Server, model: string, signal?: AbortSignal): Promise<string[] | undefined> {
  const response = await server.post("/api/show", { model, verbose: true }, signal).catch((error: unknown) => {
    if (!(error instanceof ServerRefusal)) throw error;
  });
  const { "tokenizer.ggml.tokens": tokens, "tokenizer.ggml.token_type": types } = asObject(response?.model_info);
  if (!Array.isArray(tokens) || !Array.isArray(types) || tokens.length === 0 || tokens.length !== types.length)
    return undefined;
  return tokens.filter((token, id) => token && OMITTED_TOKEN_TYPES.includes(types[id])).map(asString);
}

interface ReplyFormat {
  /** Undefined if the vocabulary is not available. */
  controlTokens: readonly string[] | undefined;
  canThink: boolean;
  /** TOOL_PROBE's user message, rendered up to the start of the reply. */
  userPrompt: string;
  /** TOOL_PROBE's whole conversation, rendered. Undefined for a model without native tools. */
  callPrompt: string | undefined;
}

/** Returns true if the model delimits reasoning or tool calls with control tokens, or if that cannot be ruled out. */
export function repliesUseControlTokens({ controlTokens, canThink, userPrompt, callPrompt }: ReplyFormat): boolean {
  if (controlTokens ? controlTokens.some((token) => token.search(LONE_REASONING_END) === 0) : canThink) return true;
  if (callPrompt === undefined) return false;

  const { userText, argumentValue } = TOOL_PROBE;
  const [userIndex, valueIndex] = [callPrompt.indexOf(userText), callPrompt.indexOf(argumentValue)];
  if (userIndex < 0 || valueIndex < userIndex) return true;
  const callPrefix = callPrompt.slice(userIndex, valueIndex);
  // The prompt supplies the turn's header. The model must generate any further token before the argument's value.
  const turnHeader = userPrompt.slice(userPrompt.indexOf(userText));
  const candidates = controlTokens ?? callPrefix.match(POSSIBLE_CONTROL_TOKEN) ?? [];
  return candidates.some((token) => callPrefix.split(token).length > turnHeader.split(token).length);
}
