import type { Aid, Objection } from "../protocol/aid.ts";
import type { RunLog } from "../protocol/journal.ts";
import type { Awaitable } from "../protocol/json.ts";
import { newCallId } from "../protocol/messages.ts";

function hasPatience({ name, patience = 1 }: Aid, { state }: RunLog): boolean {
  return (state.task.aided.get(name) ?? 0) < patience;
}

/** Proposes the calls of the first aid that wants any, and says whether one did. */
export async function orient(run: RunLog, aids: readonly Aid[]): Promise<boolean> {
  for (const aid of aids) {
    const wanted = hasPatience(aid, run) ? aid.orient?.(run.state) : undefined;
    if (!wanted?.length) continue;
    const calls = wanted.map((call) => ({ ...call, id: newCallId(), format: "aid", repairs: [] }));
    await run.record({ type: "aid.called", aid: aid.name, calls });
    return true;
  }
  return false;
}

export async function remind(run: RunLog, aids: readonly Aid[]): Promise<void> {
  for (const aid of aids) {
    const text = aid.remind?.(run.state);
    if (text) await run.record({ type: "aid.said", aid: aid.name, text, quiet: true });
  }
}

/** The first aid with an objection and some patience left tells the model; otherwise the gravest outcome holds. */
export async function hear(
  run: RunLog,
  aids: readonly Aid[],
  ask: (aid: Aid) => Awaitable<Objection | undefined>,
): Promise<"told" | Objection["otherwise"]> {
  let upheld: Objection["otherwise"] = "accept";
  for (const aid of aids) {
    const objection = await ask(aid);
    if (!objection) continue;
    if (hasPatience(aid, run)) {
      await run.record({ type: "aid.said", aid: aid.name, text: objection.tell });
      return "told";
    }
    if (typeof objection.otherwise === "object") return objection.otherwise;
    if (objection.otherwise === "unverified") upheld = "unverified";
  }
  return upheld;
}
