import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_AGENT } from "../../src/protocol/agent-profile.ts";
import { openSession } from "../../src/session/session.ts";
import { openStore } from "../../src/store/store.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { newUser } from "../support/cli.ts";

export const SMALL = { nativeTools: false, raw: true, parameters: 1.7e9 };

/** Runs a job, or several in a row, in a real workspace. `script` gives a reply for each request. */
export async function runJob(prompt, files, script, { info = SMALL, agent = {}, ...options } = {}) {
  const { workspace, home } = newUser(files);
  // A call goes on from its prefill, which is spaced as the prompt's own calls are.
  const spaced = (calls) => JSON.stringify(calls, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ", ");
  const asText = (reply, { prefill = "" }) =>
    reply.calls ? `<tool_call>${spaced(reply.calls)}`.replace(prefill, "") : reply;
  const model = scriptedModel((request, index) => asText(script[index], request), info);
  using store = openStore(home);
  const profile = { ...DEFAULT_AGENT, ...agent, workspace };
  await using session = await openSession({ home, store, profile, model: async () => model, yes: true, ...options });
  let events = [];
  for (const request of [prompt].flat()) events = await Array.fromAsync(session.send(request));
  const callsOf = (type) => events.filter((event) => event.type === type).flatMap(({ calls }) => calls);
  const read = (path) => readFileSync(join(workspace, path), "utf8");
  return { events, stop: events.at(-1), requests: model.requests, callsOf, read };
}
