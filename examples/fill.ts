// The model drafts a form for a person to check. Run it with: node examples/fill.ts
import { fill, openModel } from "callwright";
import { z } from "zod";

const booking = z.object({
  city: z.string(),
  nights: z.int().min(1),
  room: z.enum(["single", "double"]),
});

await using model = await openModel({ download: true });
const draft = await fill(model, process.argv[2] ?? "A double room in Lisbon for 3 nights, please.", booking);
console.log(draft.values);
console.log(
  draft.complete ? "Check this, then submit it." : `Still needed: ${draft.problem ?? draft.missing.join(", ")}`,
);
