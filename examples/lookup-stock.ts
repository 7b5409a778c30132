// A read-only tool. Run it with: node examples/lookup-stock.ts
import { createAgent, defineTool, openModel, ToolError } from "callwright";
import { z } from "zod";

const stock = new Map([
  ["A-104", 17],
  ["B-220", 0],
]);

const lookupStock = defineTool({
  name: "lookup_stock",
  description: "Get the number of units in stock for a SKU.",
  effect: "read",
  parameters: z.object({ sku: z.string().regex(/^[A-Z]-[0-9]{3}$/) }),
  execute({ sku }) {
    if (!stock.has(sku)) throw new ToolError("NOT_FOUND", `There is no SKU ${sku}.`);
    return { sku, units: stock.get(sku) };
  },
});

await using model = await openModel({ download: true });
const agent = createAgent({ model, tools: [lookupStock] });
const { answer, reason } = await agent.run(process.argv[2] ?? "How many units of A-104 are in stock?");
console.log(answer ?? reason);
