import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Frame } from "../../src/app/follow.ts";
import type { LoggedEvent } from "../../src/index.ts";
import type { Client, Scene } from "./feature.ts";
import { PROMPT } from "./inputs.ts";
import type { Processes } from "./processes.ts";
import { assertAnswered } from "./trials.ts";

const POLL_MS = 10;

/** `callwright app`, asked what its page would ask. bench/app.ts times the page itself. */
export async function appClient({ workspace, url }: Scene, processes: Processes): Promise<Client> {
  const app = await processes.serve(["app", "--no-open", "--url", url]);
  const { origin, hash } = app.address;
  const headers = { authorization: `Bearer ${hash.split("=")[1]}` };

  async function call(action: string, input = {}) {
    const response = await fetch(`${origin}/api/${action}`, { method: "POST", headers, body: JSON.stringify(input) });
    const body = await response.text();
    assert.ok(response.ok, body);
    return JSON.parse(body);
  }

  /** A run's events above `after`, until nothing works on it. */
  async function follow(id: string, after = -1): Promise<LoggedEvent[]> {
    const body = (await fetch(`${origin}/api/runs/${id}?after=${after}`, { headers })).body ?? assert.fail();
    const events: LoggedEvent[] = [];
    for await (const { data } of body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())) {
      const frame: Frame = JSON.parse(data);
      events.push(...frame.events);
      if (frame.present.status !== "live") break;
    }
    return events;
  }

  let latest = "";
  async function begin(): Promise<() => Promise<void>> {
    const id = await call("runs.start", { prompt: PROMPT, workspace });
    const events = await follow(id);
    latest = id;
    return async () => {
      const asked = events.findLast((event) => event.type === "approval.requested");
      if (asked) {
        await call("runs.resume", { id, approval: { digest: asked.request.digest, decision: { verdict: "once" } } });
        events.push(...(await follow(id, events.length - 1)));
      }
      assertAnswered(events);
    };
  }

  async function job(name: string, input: object) {
    await call(`${name}.start`, input);
    for (;;) {
      const state = await call(`${name}.state`);
      if (state.status === "done") return state;
      assert.equal(state.status, "running", state.error);
      await sleep(POLL_MS);
    }
  }

  return {
    begin,
    run: async () => (await begin())(),
    undo: async () => assert.ok((await call("runs.undo", { id: latest })).restored),
    async compare() {
      const { progress } = await job("compare", { prompt: PROMPT, workspace, models: [null, null] });
      for (const { events } of progress.lanes) assertAnswered(events);
    },
    listRuns: async (search) => assert.ok((await call("runs.list", { search, limit: 20 })).length),
    showRun: async (id) => assertAnswered(await follow(id)),
    deleteRun: (id) => call("runs.delete", { id }),
    listAgents: () => call("agents.list"),
    doctor: async () => assert.equal((await job("doctor", {})).result.verdict, null),
    evalSuite: (repeats) => job("eval", { suite: "acceptance", repeats }),
    [Symbol.asyncDispose]: () => app[Symbol.asyncDispose](),
  };
}
