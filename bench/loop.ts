// The host's own time for one step (a turn and a call), on a model that answers at once.
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { createAgent, defineTool } from "../src/index.ts";
import { scriptedModel } from "../src/testing/index.ts";
import { medianMs, printTable } from "./measure.ts";

const parameters = {
  type: "object",
  properties: { n: { type: "integer" } },
  required: ["n"],
  additionalProperties: false,
} as const;
const execute = ({ n }: { n: number }) => ({ n, square: n * n });
const tools = [defineTool({ name: "square", description: "Square a number.", effect: "read", parameters, execute })];
const peerTools = { square: tool({ inputSchema: jsonSchema<{ n: number }>(parameters), execute }) };

async function callwright(steps: number): Promise<void> {
  const model = scriptedModel((_, n) => (n < steps ? { calls: [{ name: "square", arguments: { n } }] } : "Done."));
  const { why } = await createAgent({ model, tools, limits: { steps: steps + 1, calls: steps + 1 } }).run("Go");
  if (why !== "answered") throw new Error(`The run stopped early: ${why}`);
}

async function vercel(steps: number): Promise<void> {
  let n = 0;
  const usage = {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  };
  const model = new MockLanguageModelV4({
    doGenerate: async () => ({
      content: [
        n < steps
          ? { type: "tool-call", toolCallId: `c${n}`, toolName: "square", input: JSON.stringify({ n }) }
          : { type: "text", text: "Done." },
      ],
      finishReason: { unified: n++ < steps ? "tool-calls" : "stop", raw: undefined },
      usage,
      warnings: [],
    }),
  });
  const { text } = await generateText({ model, tools: peerTools, prompt: "Go", stopWhen: stepCountIs(steps + 1) });
  if (text !== "Done.") throw new Error("The peer stopped early.");
}

// Both are timed once the compiler has settled, whichever size comes first.
for (const loop of [callwright, vercel]) await medianMs(() => loop(10), { batch: 200, rounds: 2 });

const rows = [];
for (const steps of [10, 100, 1000]) {
  const timing = { batch: Math.ceil(300 / steps), rounds: 5, warmUp: 2 };
  const ours = (await medianMs(() => callwright(steps), timing)) / steps;
  const theirs = (await medianMs(() => vercel(steps), timing)) / steps;
  rows.push([steps, ours, theirs, theirs / ours]);
}
printTable(["Steps in the run", "Callwright, ms a step", "Vercel AI SDK, ms a step", "Times faster"], rows);
