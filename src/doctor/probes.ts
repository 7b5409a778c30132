import { readFile, writeFile } from "node:fs/promises";
import { mockTool } from "../evals/cases/mock-tool.ts";
import type { WrittenCase } from "../evals/cases/tool-case.ts";
import { defineTool } from "../host/define-tool.ts";
import type { Tool } from "../protocol/tool.ts";

export const SAVE_NOTE = "save_note";
/** Found in the tool's result and nowhere else. */
export const RECEIPT = "7341";

/** Has a real effect, so that the whole of the host's path is tried. */
export function noteTool(file: string): Tool {
  return defineTool({
    name: SAVE_NOTE,
    description: "Store a text and get its receipt number.",
    parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
    async execute({ text }) {
      await writeFile(file, text);
      return { receipt: Number(RECEIPT) };
    },
    postcondition: async ({ text }) =>
      (await readFile(file, "utf8")) === text.toWellFormed() || `${file} does not hold what was written to it.`,
  }) as Tool;
}

export function weatherTool(): Tool {
  return mockTool({
    name: "get_weather",
    description: "Get the weather in a city.",
    parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
    effect: "read",
  });
}

export type Probe = Pick<WrittenCase, "prompt" | "calls">;

export const PROBES = {
  call: {
    prompt: `Call ${SAVE_NOTE} with the text "buy oat milk". Then tell me the receipt number.`,
    calls: [{ [SAVE_NOTE]: { text: /milk/i } }],
  },
  choice: { prompt: "What is the weather in Oslo?", calls: [{ get_weather: { city: /oslo/i } }] },
  restraint: { prompt: "What colour is a ripe banana? Answer in one word.", calls: [] },
  parallel: {
    prompt: "Get the weather in Lima and in Cairo, both at once.",
    calls: [{ get_weather: { city: /lima/i } }, { get_weather: { city: /cairo/i } }],
  },
  multiline: {
    prompt: 'Save a note with exactly this code as its text:\nif ready:\n    print("go")',
    calls: [{ [SAVE_NOTE]: { text: /^if ready:\n {4}print\("go"\)\n?$/ } }],
  },
} satisfies Record<string, Probe>;
