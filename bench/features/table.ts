import { rmSync } from "node:fs";
import { join } from "node:path";
import { words } from "../fixtures.ts";
import type { Reply } from "../model-server.ts";
import type { Conversation, Feature, Interface } from "./feature.ts";
import * as folders from "./folders.ts";
import { ANSWER, call, callInText, code, history, inOrder, manyTools, markdown, onCue, TOOLS } from "./inputs.ts";

const GATEWAYS: Interface[] = ["gateway, Chat", "gateway, Responses", "gateway, Messages", "gateway, Ollama"];
const WITH_WORKSPACE: Interface[] = ["command line", "app"];
const WITH_STORE: Interface[] = ["library", ...WITH_WORKSPACE];

type Input = [size: number, unit: string, fixture: Feature["fixture"]];

function row(name: string, [size, unit, fixture]: Input, through: Interface[], use: Feature["use"]): Feature {
  return { name, size, unit, fixture, through, use };
}

function turn(name: string, input: Input, ask: (size: number) => Conversation, say: (size: number) => Reply): Feature {
  const use: Feature["use"] = (client, { size, restartClock }) => {
    const conversation = ask(size);
    restartClock();
    return client.turn(conversation);
  };
  return { ...row(name, input, ["library", ...GATEWAYS], use), model: (size) => inOrder(say(size)) };
}

/** A whole job, in which the model makes these calls and then answers. */
function job(name: string, input: Input, through: Interface[], calls: (size: number) => Reply[]): Feature {
  return { ...row(name, input, through, (client) => client.run()), model: (size) => inOrder(...calls(size), ANSWER) };
}

const reads = (count: number) => Array.from({ length: count }, (_, n) => call("read_file", { path: `${n}.txt` }));
const command = (line: string) => [call("run_command", { command: line })];
const weather = (city: string) => ({ name: "get_weather", arguments: { city } });

const TEXT: Input = [5, "kB", folders.empty];
const FILE: Input = [200, "kB", folders.oneFile];
const FILES: Input = [1000, "files", folders.manyFiles];
const FEW_FILES: Input = [20, "files", folders.manyFiles];
const STEPS: Input = [10, "steps", folders.notes];
const RUNS: Input = [1000, "runs", folders.manyRuns];
const LONG_RUN: Input = [20, "steps", folders.longRun];

export const FEATURES: Feature[] = [
  row("Parse a reply", TEXT, ["library", "command line"], (client, { size, restartClock }) => {
    const reply = callInText(size);
    restartClock();
    return client.parse(reply);
  }),

  turn("Turn: a call left in the text", TEXT, () => ({ messages: history(0), tools: TOOLS }), callInText),
  turn(
    "Turn: a long history",
    [20, "steps", folders.empty],
    (steps) => ({ messages: history(steps), tools: TOOLS }),
    () => call("read_file", { path: "a.js" }),
  ),
  turn(
    "Turn: many tools",
    [20, "tools", folders.empty],
    (count) => ({ messages: history(0), tools: manyTools(count) }),
    () => call("tool_0"),
  ),

  { ...job("Run: a long answer", TEXT, WITH_STORE, () => []), model: (size) => inOrder(markdown(size)) },
  job("Run: many steps", STEPS, WITH_STORE, reads),
  job("Run: an MCP tool", [20, "tools", folders.mcpServer], WITH_STORE, () => [call("mock__tool_0")]),
  job("Run: read and edit a file", FILE, WITH_WORKSPACE, () => [
    call("read_file", { path: "a.js", offset: -20 }),
    call("edit_file", { path: "a.js", old_string: folders.LAST_LINE, new_string: `stop();\n${folders.LAST_LINE}` }),
  ]),
  {
    ...job("Run: write a file", TEXT, WITH_WORKSPACE, (size) => [
      call("write_file", { path: "new.js", content: code(size) }),
    ]),
    use: (client, { workspace }) => client.run().then(() => rmSync(join(workspace, "new.js"))),
  },
  job("Run: list and search", FILES, WITH_WORKSPACE, () => [
    call("list_files", { path: "file7.*" }),
    call("search", { pattern: "name77(" }),
  ]),
  job("Run: a command", FILES, WITH_WORKSPACE, () => command("mktemp -p .")),
  job("Run: a command's output", FILE, WITH_WORKSPACE, () => command("cat a.js")),
  {
    ...job("Approve and resume", [5, "steps", folders.notes], WITH_STORE, (steps) => [
      ...reads(steps),
      call("write_file", { path: "new.js", content: code(1) }),
    ]),
    async use(client, { workspace, restartClock }) {
      const approve = await client.begin();
      restartClock();
      await approve();
      rmSync(join(workspace, "new.js"));
    },
  },
  {
    ...job("Undo", FEW_FILES, WITH_WORKSPACE, () => command("rm -r package0")),
    async use(client, { restartClock }) {
      await client.run();
      restartClock();
      await client.undo();
    },
  },
  row("Compare two tries", FEW_FILES, ["app"], (client) => client.compare()),

  row("History: list", RUNS, WITH_STORE, (client) => client.listRuns("")),
  row("History: search, all runs match", RUNS, WITH_STORE, (client) => client.listRuns("w")),
  row("History: search, few match", RUNS, WITH_STORE, (client) => client.listRuns(words(7, 3))),
  row("History: delete a run", RUNS, WITH_STORE, (client, { home, restartClock }) => {
    const id = folders.addRuns(home, 1, 1);
    restartClock();
    return client.deleteRun(id);
  }),
  row("History: show a run", LONG_RUN, WITH_STORE, (client) => client.showRun("run0")),
  row("History: export a run", LONG_RUN, ["library", "command line"], (client) => client.exportRun("run0")),
  row("List agents", [10, "agents", folders.manyAgents], WITH_WORKSPACE, (client) => client.listAgents()),

  {
    name: "Doctor",
    size: 1,
    fixture: folders.empty,
    through: WITH_WORKSPACE,
    use: (client) => client.doctor(),
    model: () =>
      onCue(
        ["oat milk", call("save_note", { text: "buy oat milk" })],
        ["Oslo", [weather("Oslo")]],
        ["Cairo", [weather("Lima"), weather("Cairo")]],
        ["if ready", call("save_note", { text: 'if ready:\n    print("go")' })],
        ["7341", "The receipt number is 7341."],
      ),
  },
  row("Doctor: a past run", LONG_RUN, ["command line"], (client) => client.diagnoseRun("run0")),
  row("Eval: the acceptance suite", [1, "repeat", folders.empty], ["app"], (client, { size }) =>
    client.evalSuite(size),
  ),
  {
    ...job("Eval: a case file", [10, "cases", folders.caseFile], ["command line"], () => reads(1)),
    use: (client) => client.evalFile("cases.json"),
  },
];
