import { CALL_OPENER } from "../prompt/prompted.ts";
import type { Model, ModelProfile } from "../protocol/model.ts";
import { planAttempt } from "../turn/plan.ts";
import { weatherTool } from "./probes.ts";

const FITTING = ["What is the weather in Oslo?", "do i need an umbrella in Cork", "Is it warmer in Lima or in Cairo?"];
const UNFITTING = ["Thanks, that was all.", "How do I sharpen a knife?", "Write a rhyme about a goat."];
/** Real requests are harder than the probes, and begin their calls less surely. */
const HIGHEST = 0.94;
const OPENER_TOKENS = 8;

/** The probability with which the model begins a call; 0 if it does not begin one, or the runtime does not say. */
async function callCertainty(
  model: Model,
  profile: ModelProfile,
  content: string,
  signal: AbortSignal,
): Promise<number> {
  const turn = { messages: [{ role: "user" as const, content }], tools: [weatherTool()] };
  const request = planAttempt(model.info, turn, { ...profile, constraints: "never" });
  const probe = {
    ...request,
    probabilities: true,
    think: false,
    maxTokens: OPENER_TOKENS,
    sampling: { temperature: 0 },
  };
  let [text, least] = ["", 1];
  for await (const event of model.generate(probe, signal)) {
    if (event.type !== "text" || text.length >= CALL_OPENER.length) continue;
    text += event.text;
    least = Math.min(least, event.probability ?? 0);
  }
  return text.trimStart().startsWith(CALL_OPENER) ? least : 0;
}

/** Midway between the least sure of the calls that were right to make, and the surest needless one below it. */
export async function calibrateHesitation(model: Model, profile: ModelProfile, signal: AbortSignal): Promise<number> {
  const measure = (prompts: string[]) =>
    Array.fromAsync(prompts, (text) => callCertainty(model, profile, text, signal));
  const right = Math.min(...(await measure(FITTING)));
  const needless = Math.max(0, ...(await measure(UNFITTING)).filter((certainty) => certainty < right));
  return Math.min(HIGHEST, Math.floor((right + needless) * 50) / 100);
}
