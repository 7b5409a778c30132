import { defineTool } from "../../src/host/define-tool.ts";
import { createHost } from "../../src/host/host.ts";
import { newCallId } from "../../src/protocol/messages.ts";
import { RunState } from "../../src/protocol/run-state.ts";

export const once = () => ({ verdict: "once" });

/** A tool with one optional argument, `n`. */
export function tool(name, effect, stages = {}) {
  const parameters = { type: "object", properties: { n: { type: "integer" } } };
  return defineTool({ name, description: name, parameters, effect, execute: () => "done", ...stages });
}

/** A run whose log went through JSON, as a stored one does. `onFact` may throw, to stand for a crash. */
export function openRun(past = [{ type: "user.said", text: "go" }], onFact = () => {}) {
  const facts = JSON.parse(JSON.stringify(past));
  const state = RunState.from(facts);
  const controller = new AbortController();
  const deltas = [];
  const run = {
    id: "run",
    state,
    facts,
    deltas,
    signal: controller.signal,
    cancel: () => controller.abort(),
    stream: (delta) => deltas.push(delta),
    async record(fact) {
      onFact(fact);
      facts.push(fact);
      state.apply(fact);
    },
    /** Each call is a name, or a name and its arguments. */
    propose: (...calls) =>
      run.record({
        type: "turn.finished",
        content: "",
        calls: calls
          .map((call) => [call].flat())
          .map(([name, args = {}]) => ({ id: newCallId(), name, arguments: args, format: "test", repairs: [] })),
      }),
    of: (type) => facts.filter((fact) => fact.type === type),
    outcomes: () => state.task.calls.map(({ outcome }) => outcome),
    codes: () => run.outcomes().map((outcome) => outcome && (outcome.ok ? "ok" : outcome.error.code)),
    decide(decision) {
      const { callId, digest } = run.of("approval.requested").at(-1).request;
      return run.record({ type: "approval.decided", callId, digest, decision, by: "person" });
    },
  };
  return run;
}

/** Settles one turn in a new run. `next` settles another. */
export async function settle(options, ...calls) {
  const host = createHost(options);
  const run = openRun();
  async function next(...calls) {
    await run.propose(...calls);
    run.settlement = await host.settle(run);
    return run;
  }
  return Object.assign(await next(...calls), { host, next });
}
