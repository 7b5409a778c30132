import type { Message, ToolSpec } from "../protocol/messages.ts";
import { isGeneral } from "./support.ts";
import { stemsOf } from "./words.ts";

const CROWD = 16;
/** Characters of definitions. Past this, even a handful of tools confuses a small model, and slows it. */
const LONG = 3000;
const SHOWN = { ofCrowd: 6, ofLong: 4 };
/** A word in a tool's name or description says more than one among its parameters. */
const HEADLINE_WEIGHT = 2;

/**
 * Of many tools, those that share the rarest words with the user's latest message, and those already called.
 * A small model cannot choose among dozens. The others can still be called.
 */
export function fewTools(tools: readonly ToolSpec[], messages: readonly Message[]): readonly ToolSpec[] {
  const isCrowd = tools.length > CROWD;
  // An agent with a shell needs its few tools whatever the words of the request.
  const isLong = () => tools.length > SHOWN.ofLong && !tools.some(isGeneral) && JSON.stringify(tools).length > LONG;
  if (!isCrowd && !isLong()) return tools;
  const asked = stemsOf(messages.findLast(({ role }) => role === "user")?.content ?? "");
  const scored = tools.map((tool) => ({
    tool,
    headline: stemsOf(`${tool.name} ${tool.description}`).intersection(asked),
    details: stemsOf(JSON.stringify(tool.parameters)).intersection(asked),
    score: 0,
  }));
  for (const stem of asked) {
    const holders = scored.filter(({ headline, details }) => headline.has(stem) || details.has(stem));
    const rarity = Math.log(tools.length / holders.length);
    for (const holder of holders) holder.score += rarity * (holder.headline.has(stem) ? HEADLINE_WEIGHT : 1);
  }
  const best = scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, isCrowd ? SHOWN.ofCrowd : SHOWN.ofLong);
  // Nothing in common may only mean another language.
  if (!best.length) return tools;
  const called = messages.flatMap((message) => (message.role === "assistant" && message.calls) || []);
  const names = new Set([...best.map(({ tool }) => tool), ...called].map(({ name }) => name));
  return tools.filter((tool) => names.has(tool.name) || isGeneral(tool));
}
