import { CallwrightError } from "../protocol/errors.ts";
import type { Json } from "../protocol/json.ts";
import type { ModelEvent, ModelRequest, Usage } from "../protocol/model.ts";
import { CHARACTERS_PER_TOKEN } from "../protocol/tokens.ts";
import { ServerRefusal } from "./http.ts";

// What the runtimes share when a server's chat API, with its own template and parser, writes the reply.

/** Messages of llama-server's parser, and of Ollama's parser for each model family. */
const PARSER_ERRORS = [
  /failed to parse (input|json|tool|xml|function call|arguments)|error parsing tool call|XML syntax error/i,
  /does not match the expected .*format/i,
  /^expected '(call:|\{)'|^invalid arguments in call to tool|^tool .* (not found|is not declared|arguments:)/,
  /(invalid|incomplete) ([\w.]+ ){0,2}(tool|function) (call|invocation|name|parameter)|V4\.1 parameter/,
  /^(empty (function|argument) name|mismatched arg_key|required argument )/,
];
const MAX_REJECTION_LENGTH = 1000;

export function refusePrefill({ prefill }: ModelRequest, url: string): void {
  if (prefill) throw new CallwrightError("UNSUPPORTED", `${url} cannot continue a reply through its chat API.`);
}

/** For a server that does not count, so that budgets still run out. */
export function estimateUsage(request: Json, outputLength: number): Usage {
  return {
    promptTokens: Math.ceil(JSON.stringify(request).length / CHARACTERS_PER_TOKEN),
    outputTokens: Math.ceil(outputLength / CHARACTERS_PER_TOKEN),
  };
}

/** How a reply ends if `error` says that the server could not parse what the model wrote. Rethrows any other. */
export function rejection(error: unknown, request: Json): ModelEvent[] {
  if (!(error instanceof ServerRefusal && [200, 500].includes(error.status))) throw error;
  if (!PARSER_ERRORS.some((pattern) => pattern.test(error.reason))) throw error;
  return [
    { type: "rejected", reason: error.reason.slice(0, MAX_REJECTION_LENGTH).toWellFormed() },
    { type: "finished", reason: "stop", usage: estimateUsage(request, error.reason.length) },
  ];
}
