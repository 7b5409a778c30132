import { expect, test } from "vitest";
import { DEFAULT_AGENT } from "../../src/protocol/agent-profile.ts";
import { getScratchDirectory } from "../../src/sandbox/commands/scratch-path.ts";
import { openWorkspace } from "../../src/sandbox/files/workspace.ts";
import { openUndo } from "../../src/sandbox/undo/undo.ts";
import { conversation, everyFact, record, STOPPED, started } from "../support/sample-runs.ts";
import { writeFiles } from "../support/sandbox.ts";
import { filesHolding, scratchFolders, scratchStore } from "../support/scratch-store.ts";

const MB = 2 ** 20;
const ids = (store) => store.runs.list().map(({ id }) => id);

test("a delete leaves no trace in any file, while another connection is open", () => {
  const { store, home } = scratchStore();
  scratchStore(home).store.runs.list();
  const kept = [];
  for (let round = 0; round < 12; round++) {
    kept.push(...record(store, "kept", everyFact(`zebra${round} `.repeat(round * 40 + 1))));
    record(store, "gone", everyFact(`zeqxjk${round} `.repeat(round * 40 + 1)));
  }
  store.artifacts.put("gone", "big", "zeqxjk");
  expect(filesHolding(home, "qxjk").length).toBeGreaterThan(1);

  store.runs.delete("gone");
  expect(filesHolding(home, "qxjk")).toEqual([]);
  expect(store.journal.read("kept")).toEqual(kept);
  expect(store.runs.search("zebra7")).toHaveLength(1);
});

test("a delete takes the run's undo history and scratch files with it", async () => {
  const { home, workspace: root } = scratchFolders({ "workspace/notes.txt": "zeqxjk before" });
  const { store } = scratchStore(home);
  record(store, "run", conversation("a"));
  {
    const workspace = await openWorkspace({ root, home, permissions: DEFAULT_AGENT.permissions });
    using undo = openUndo({ workspace, home, runId: "run" });
    undo.write("notes.txt", Buffer.from("zeqxjk after"), "call00001");
  }
  expect(filesHolding(home, "zeqxjk")).not.toEqual([]);
  writeFiles(getScratchDirectory(home, "run"), { "tmp/moved.txt": "zeqxjk moved" });
  store.runs.delete("run");
  expect(filesHolding(home, "zeqxjk")).toEqual([]);
});

test("a live run cannot be deleted", () => {
  const { store } = scratchStore();
  record(store, "run", conversation("a"));
  using _claim = store.journal.claim("run");
  expect(() => store.runs.delete("run")).toThrow(/still going/);
  expect(ids(store)).toEqual(["run"]);
});

function storeWithArtifacts() {
  const { store } = scratchStore();
  record(store, "waiting", [started(), { ...STOPPED, why: "waiting" }]);
  record(store, "interrupted", [started()]);
  for (const id of ["live", "old", "newer", "latest"]) record(store, id, conversation(id));
  for (const id of ids(store)) store.artifacts.put(id, "big", "x".repeat(MB));
  store.journal.claim("live");
  return { store, withArtifact: () => ids(store).filter((id) => store.artifacts.get(id, "big")) };
}

test("the cap expires the oldest finished run's files, and no more than it must", () => {
  const { store, withArtifact } = storeWithArtifacts();
  store.prune(5.5 * MB);
  expect(withArtifact()).toEqual(["latest", "newer", "live", "interrupted", "waiting"]);
  expect(ids(store)).toHaveLength(6);
});

test("logs are not given up for the files of unfinished runs", () => {
  const { store, withArtifact } = storeWithArtifacts();
  store.prune(MB);
  expect(withArtifact()).toEqual(["latest", "live", "interrupted", "waiting"]);
  expect(ids(store)).toHaveLength(6);
});

test("logs go last, when they alone are over the cap", () => {
  const { store } = storeWithArtifacts();
  store.prune(1);
  expect(ids(store)).toEqual(["latest", "live", "interrupted", "waiting"]);
});
