import { expect, test } from "vitest";
import { scratchStore } from "../support/scratch-store.ts";

test("a grant belongs to one agent, workspace and tool", () => {
  const { store } = scratchStore();
  store.grants("default", "/a").add("run_command", "go test");
  expect(store.grants("default", "/a").has("run_command", "go test")).toBe(true);
  expect(store.grants("other", "/a").has("run_command", "go test")).toBe(false);
  expect(store.grants("default", "/a/b").has("run_command", "go test")).toBe(false);
  expect(store.grants("default", "/a").has("write_file", "go test")).toBe(false);
});

test("revoking reaches a run in progress, and the number is not used again", () => {
  const { store, home } = scratchStore();
  const grants = store.grants("default", "/a");
  grants.add("run_command", "go test");
  grants.add("run_command", "go test");
  const { approvals } = scratchStore(home).store;
  const [{ id }, ...others] = approvals.list();
  expect(others).toEqual([]);
  approvals.revoke(id);
  expect(grants.has("run_command", "go test")).toBe(false);
  grants.add("run_command", "go vet");
  expect(() => approvals.revoke(id)).toThrow(/There is no approval/);
});

test("a pin belongs to one agent and workspace", () => {
  const { store } = scratchStore();
  store.pins("default", "/a").set("files", "old");
  store.pins("default", "/a").set("files", "new");
  expect(store.pins("default", "/a").get("files")).toBe("new");
  expect(store.pins("default", "/b").get("files")).toBeUndefined();
});
