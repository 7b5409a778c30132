import { hash } from "node:crypto";
import { CallwrightError } from "../protocol/errors.ts";
import type { Json } from "../protocol/json.ts";
import type { ModelRequest } from "../protocol/model.ts";
import { asObjects } from "./fields.ts";

export function shortHash(data: string | Uint8Array): string {
  return hash("sha256", data).slice(0, 32);
}

/** The text that the model must still write before its constraint holds; empty if that holds from the start. */
export function pendingTrigger({ constraint, prefill = "" }: ModelRequest): string {
  const trigger = constraint?.after ?? "";
  return prefill.trimEnd().endsWith(trigger.trimEnd()) ? "" : trigger;
}

/** That of the least likely token in a server's list of them. */
export function leastProbability(tokens: Json | undefined): { probability?: number } {
  const logs = asObjects(tokens).flatMap(({ logprob }) => (typeof logprob === "number" ? [logprob] : []));
  return logs.length ? { probability: Math.exp(Math.min(...logs)) } : {};
}

export function contextOverflow(promptSize: number, contextSize: number, unit = "tokens"): CallwrightError {
  return new CallwrightError(
    "CONTEXT_OVERFLOW",
    `The prompt has ${promptSize} ${unit} and the model's context holds ${contextSize} tokens. Shorten it, or give the model a larger context.`,
  );
}

/** Where the end of a streamed text might be the start of one of `needles`; the text's length if nowhere. */
export function undecidedFrom(text: string, needles: readonly string[]): number {
  const longest = Math.max(0, ...needles.map((needle) => needle.length));
  for (let start = Math.max(0, text.length - longest + 1); start < text.length; start++) {
    const tail = text.slice(start);
    if (needles.some((needle) => needle.startsWith(tail))) return start;
  }
  return text.length;
}
