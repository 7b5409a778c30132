import { createParser } from "../../src/parse/index.ts";

const text = { type: "string" };
const object = (properties, required = []) => ({ type: "object", properties, required, additionalProperties: false });
const tool = (name, properties, required) => ({ name, description: "", parameters: object(properties, required) });

export const TOOLS = [
  tool("save", { file: text, body: text, note: text, force: { type: "boolean" } }, ["file", "body"]),
  tool("shell", { line: text, cwd: text, seconds: { type: "integer" } }, ["line"]),
  tool("db.find-rows", {
    tags: { type: "array", items: text },
    ratio: { type: ["number", "null"] },
    ranges: { type: "array", items: object({ from: { type: "integer" }, label: text }, ["from"]) },
  }),
  tool("ping", {}),
];

/** The calls of a reading as `[name, arguments]`. */
export const callsOf = (reading) => reading.calls.map((call) => [call.name, call.arguments]);

/** Streams a reply in chunks whose sizes cycle through `sizes`. */
export function stream(reply, sizes, { finish = "stop", ...options } = {}) {
  const parser = createParser({ tools: TOOLS, ...options });
  const events = [];
  for (let at = 0, turn = 0; at < reply.length; at += sizes[turn++ % sizes.length])
    events.push(...parser.push(reply.slice(at, at + sizes[turn % sizes.length])));
  const last = parser.end(finish);
  events.push(...last.events);
  const joined = (type) => events.flatMap((event) => (event.type === type ? [event.text] : [])).join("");
  return { reading: last.reading, text: joined("text"), reasoning: joined("reasoning") };
}
