import { CHARACTERS_PER_TOKEN } from "../protocol/tokens.ts";
import type { Tool } from "../protocol/tool.ts";
import { wireTools } from "../schema/wire.ts";
import { toolsHash } from "./digest.ts";
import { weaknessesOf } from "./lint.ts";

/** What a model is shown of these tools, what that costs, and where it is weak. */
export function describeContracts(tools: readonly Tool[]) {
  const described = tools.map((tool) => {
    const [schema] = wireTools([tool], "whole");
    const estimatedTokens = Math.ceil(JSON.stringify(schema).length / CHARACTERS_PER_TOKEN);
    return { name: tool.name, effect: tool.effect, schema, estimatedTokens, weaknesses: weaknessesOf(tool) };
  });
  const estimatedTokens = described.reduce((sum, tool) => sum + tool.estimatedTokens, 0);
  return { hash: toolsHash(tools), estimatedTokens, tools: described };
}
