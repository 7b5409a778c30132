// A process that does, or carries on, one run of several writes. It prints each event that the store has acknowledged.
import { appendFileSync, readFileSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "../../src/agent/agent.ts";
import { defineTool } from "../../src/host/define-tool.ts";
import { openStore } from "../../src/store/store.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const [home, runId, ledger, writes] = process.argv.slice(2);
const say = (value) => writeSync(1, `${JSON.stringify(value)}\n`);
const isWritten = ({ line }) => readFileSync(ledger, "utf8").split("\n").includes(String(line));

/** Not idempotent: a second execution shows as a second line. */
const append = {
  description: "Adds a line.",
  parameters: { type: "object", properties: { line: { type: "integer" } }, required: ["line"] },
  async execute({ line }) {
    await sleep(2);
    appendFileSync(ledger, `${line}\n`);
    await sleep(2);
    return `Added line ${line}.`;
  },
};

const model = scriptedModel(({ messages }) => {
  const line = messages.filter(({ role }) => role === "tool").length;
  if (line === Number(writes)) return "That is all.";
  return { calls: [{ name: line % 2 ? "append_blind" : "append_checked", arguments: { line } }] };
});

say({ type: "loaded" });
using store = openStore(home);
const agent = createAgent({
  model,
  journal: store.journal,
  aids: [],
  limits: { steps: 10_000, calls: 10_000 },
  tools: [
    defineTool({ ...append, name: "append_checked", recover: (args) => (isWritten(args) ? "done" : "not-done") }),
    defineTool({ ...append, name: "append_blind" }),
  ],
  policy: () => ({ verdict: "once" }),
  // The policy approves all that it may, so this person is asked only about a write in doubt, and goes to look.
  approve: (request) => ({ verdict: isWritten(request.arguments) ? "deny" : "once" }),
});

const options = { runId, onEvent: (event) => "seq" in event && say(event) };
const hasBegun = store.journal.read(runId).some(({ type }) => type === "user.said");
try {
  await (hasBegun ? agent.resume(runId, options) : agent.run("Write the lines.", options));
} catch (error) {
  if (error.code !== "BUSY") throw error;
  say({ type: "refused", message: error.message });
}
