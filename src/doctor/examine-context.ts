import type { Model } from "../protocol/model.ts";
import { examineDelivery } from "./examine-call.ts";
import type { Examiner } from "./examiner.ts";
import { type Finding, failed, passed, unknown, warned } from "./findings.ts";

/** Instructions, tools, one page of a file and a reply. */
const LEAST_CONTEXT = 4096;
/** Just past 2,048, the smallest window that servers choose unasked. */
const MEASURED_TOKENS = 2100;

export function examineWindow(tokens: number): Finding {
  if (tokens >= LEAST_CONTEXT) return passed("context", `${tokens} tokens.`);
  return failed("context", "contextTooSmall", `${tokens} tokens, where an agent needs at least ${LEAST_CONTEXT}.`);
}

/** Ollama gives other clients less than Callwright asks for, and cuts their prompts without a word. */
export function examineBareWindow(tokens: number, callwrights = tokens): Finding {
  if (tokens < LEAST_CONTEXT || tokens >= callwrights) return examineWindow(tokens);
  return warned("context", `${tokens} tokens, past which the prompt is cut unseen. OLLAMA_CONTEXT_LENGTH raises that.`);
}

/** For a server that does not state its window: sends a long prompt, and reads how much of it was counted. */
export async function measureWindow(model: Model, examiner: Examiner): Promise<Finding> {
  const prompt = `Count these words:${" one two".repeat(MEASURED_TOKENS / 2)}`;
  const transcript = await examiner.ask(model, "bare", { check: "context", prompt, tools: [], maxTokens: 1 });
  const delivery = examineDelivery("context", transcript);
  const counted = transcript.exchanges[0]?.usage?.promptTokens ?? 0;
  if (delivery) return delivery;
  if (counted >= MEASURED_TOKENS) return unknown("context", `The server does not state it. It took ${counted} tokens.`);
  return failed("context", "contextTooSmall", `Of more than ${MEASURED_TOKENS} tokens, the server read ${counted}.`);
}
