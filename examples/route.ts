// The model picks an intent; code decides what it does. Run it with: node examples/route.ts "Where is my parcel?"
import { openModel, route } from "callwright";

const replies = {
  refund: "Opening the refund form.",
  tracking: "Showing your parcel on the map.",
};

await using model = await openModel({ download: true });
const intent = await route(model, process.argv[2] ?? "Where is my parcel?", {
  refund: "wants money back",
  tracking: "asks where an order is",
});
console.log(intent ? replies[intent] : "Passing you to a person.");
