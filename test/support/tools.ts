import { defineTool } from "../../src/host/define-tool.ts";

export const objectOf = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});

export const stockTool = defineTool({
  name: "lookup_stock",
  description: "Units in stock.",
  effect: "read",
  parameters: objectOf({ sku: { type: "string", pattern: "^[A-Z]-[0-9]{3}$" } }),
  execute: ({ sku }) => ({ sku, units: sku === "A-104" ? 17 : 0 }),
});

/** A tool that writes, and the notes that it has saved. */
export function noteTool() {
  const saved = [];
  const tool = defineTool({
    name: "save_note",
    description: "Save a note.",
    parameters: objectOf({ path: { type: "string" }, text: { type: "string" } }),
    execute(note) {
      saved.push(note);
      return "saved";
    },
  });
  return { tool, saved };
}

export const calling = (name, args = {}) => ({ calls: [{ name, arguments: args }] });
export const tagged = (name, args) => `<tool_call>\n${JSON.stringify({ name, arguments: args })}\n</tool_call>`;
export const approveAll = () => ({ verdict: "once" });
