import { once } from "node:events";
import { homeFolder } from "../config/home.ts";
import type { LoggedEvent } from "../protocol/events.ts";
import { printable, printableLine } from "../protocol/printable.ts";
import { RunState } from "../protocol/run-state.ts";
import { withoutRequest } from "../session/without-request.ts";
import { redacted } from "../store/redact.ts";
import type { RunSummary } from "../store/runs.ts";
import { openStore } from "../store/store.ts";
import { describeEvent } from "./describe.ts";
import { localTime } from "./local-time.ts";
import { table } from "./table.ts";

const DEFAULT_LIMIT = 20;

export async function runsListCommand(options: { json?: boolean; limit?: number; search?: string }): Promise<void> {
  const { json, limit = DEFAULT_LIMIT, search = "" } = options;
  using store = openStore(homeFolder());
  const found = store.runs.search(search, { limit: limit + 1 });
  const runs = redacted(found.slice(0, limit));
  if (json) console.log(JSON.stringify(runs));
  else if (runs.length) console.log(table([["RUN", "UPDATED", "STATE", "WORKSPACE", "REQUEST"], ...runs.map(row)]));
  else console.error(search ? "No run mentions that." : "There are no runs yet.");
  if (found.length > limit) console.error(`These are the latest ${limit}. Raise --limit to see more.`);
}

export async function runsShowCommand(id: string, { json }: { json?: boolean }): Promise<void> {
  using store = openStore(homeFolder());
  const run = store.runs.resolve(id);
  if (json) return await printJsonLines(store.runs.export(run.id, { content: true }));

  const facts = { run: run.id, state: stateOf(run), agent: run.agent, workspace: run.workspace, model: run.model };
  const rows = Object.entries({ ...facts, started: localTime(run.startedAt) });
  console.log(table(redacted(rows.flatMap(([name, value]) => (value ? [[name, value]] : [])))));
  const state = new RunState();
  for (const stored of store.runs.events(run.id)) {
    // Redacted before it is shortened, since half a secret is no longer recognised.
    const event = redacted(withoutRequest(stored));
    state.apply(event);
    const text = spoken(event, state) ?? describeEvent(event, state);
    if (text) console.log(text);
  }
  for (const { call, outcome, effect } of state.pending) {
    if (outcome) continue;
    const text = printableLine(`${call.name} ${JSON.stringify(call.arguments)}`, 200);
    console.log(`… ${text} (${effect ? "begun, with no outcome" : "not run"})`);
  }
  if (run.status === "waiting" || run.status === "interrupted")
    console.log(`\nCarry on with \`callwright runs resume ${printableLine(run.id)}\`.`);
}

export async function runsExportCommand(id: string, { content }: { content?: boolean }): Promise<void> {
  using store = openStore(homeFolder());
  await printJsonLines(store.runs.export(store.runs.resolve(id).id, { content }));
}

export async function runsDeleteCommand(id: string): Promise<void> {
  using store = openStore(homeFolder());
  const run = store.runs.resolve(id);
  store.runs.delete(run.id);
  console.log(`Deleted run ${printableLine(run.id)}, with its artifacts, undo history and scratch files.`);
}

function stateOf({ status, why }: RunSummary): string {
  return status === "stopped" && why ? why : status;
}

function row(run: RunSummary): string[] {
  return [run.id, localTime(run.updatedAt), stateOf(run), run.workspace ?? "", printableLine(run.title ?? "", 60)];
}

/** What a person or the model said, marked so that it cannot pass for a line of the host's. */
function spoken(event: LoggedEvent, state: RunState): string | undefined {
  const marked = (mark: string, text: string) => printable(text.trim()).replace(/^/gm, mark);
  switch (event.type) {
    case "user.said":
      return `\nRequest ${state.task.number}\n${marked("> ", event.text)}`;
    case "turn.finished":
      return event.content.trim() && marked("  ", event.content);
    case "question.asked":
      return marked("? ", event.question);
    case "question.answered":
      return marked("> ", event.answer);
    case "approval.decided":
      return `· ${event.decision.verdict === "deny" ? "denied" : `approved ${event.decision.verdict}`}, by a ${event.by}`;
    default:
      return undefined;
  }
}

async function printJsonLines(values: Iterable<object>): Promise<void> {
  for (const value of values) {
    if (!process.stdout.writable) return;
    // An error here is a reader that left early, which `writable` then shows.
    if (!process.stdout.write(`${JSON.stringify(value)}\n`)) await once(process.stdout, "drain").catch(() => {});
  }
}
