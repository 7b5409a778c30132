import { expect, test } from "vitest";
import { conversation, everyFact, record, STOPPED, started } from "../support/sample-runs.ts";
import { scratchStore } from "../support/scratch-store.ts";

const ids = (runs) => runs.map(({ id }) => id);

test("the status tells live, waiting, interrupted and stopped apart", () => {
  const { store, home } = scratchStore();
  record(store, "done", conversation("a"));
  record(store, "asks", [started(), { ...STOPPED, why: "waiting" }]);
  record(store, "died", [...conversation("a"), { type: "user.said", text: "and then" }]);
  record(store, "busy", conversation("a"));
  using _claim = store.journal.claim("busy");
  const runs = scratchStore(home).store.runs.list();
  expect(runs.map(({ id, status }) => `${id} ${status}`)).toEqual([
    "busy live",
    "died interrupted",
    "asks waiting",
    "done stopped",
  ]);
  expect(runs[1].title).toBe("a");
});

test("the latest run is the one last added to, for that workspace and agent", () => {
  const { store } = scratchStore();
  record(store, "one", conversation("a", { workspace: "/a", agent: "default" }));
  record(store, "two", conversation("a", { workspace: "/a", agent: "reviewer" }));
  record(store, "three", conversation("a", { workspace: "/b", agent: "default" }));
  expect(store.runs.latest({ workspace: "/a" }).id).toBe("two");
  expect(store.runs.latest({ workspace: "/a", agent: "default" }).id).toBe("one");
  record(store, "one", [{ type: "user.said", text: "more" }]);
  expect(store.runs.latest({ workspace: "/a" }).id).toBe("one");
  expect(store.runs.latest({ workspace: "/c" })).toBeUndefined();
});

test("a prefix names a run only when it is unique", () => {
  const { store } = scratchStore();
  for (const id of ["ab", "abc1", "abd2"]) record(store, id, conversation("a"));
  expect(["ab", "abc"].map((prefix) => store.runs.resolve(prefix).id)).toEqual(["ab", "abc1"]);
  expect(() => store.runs.resolve("a")).toThrow(/Give more of the id/);
  for (const prefix of ["", "%", "z"]) expect(() => store.runs.resolve(prefix)).toThrow(/There is no run/);
});

test("search takes any text as words, whatever their case and accents", () => {
  const { store } = scratchStore();
  record(store, "cafe", conversation("Summarise the Café invoices"));
  record(store, "go", [...conversation("build it"), { type: "turn.finished", content: "See main.go", calls: [] }]);
  record(store, "cjk", conversation("请帮我整理发票文件"));
  expect(ids(store.runs.search("invoice CAFE"))).toEqual(["cafe"]);
  expect(ids(store.runs.search("main.go"))).toEqual(["go"]);
  expect(ids(store.runs.search("发票"))).toEqual(["cjk"]);
  for (const query of ['"', "build OR invoices", "text:* (", "NEAR(\0"]) expect(store.runs.search(query)).toEqual([]);
});

test("an export holds no content, not even in fields and events that are added later", () => {
  const { store } = scratchStore();
  const facts = [...everyFact("PRIVATE"), { type: "from.the.future" }];
  record(
    store,
    "run",
    facts.map((fact) => ({ ...fact, added: "PRIVATE" })),
  );
  const exported = [...store.runs.export("run")];
  expect(JSON.stringify(exported)).not.toContain("PRIVATE");
  expect(exported.map(({ type }) => type)).toEqual(facts.map(({ type }) => type));
  expect(exported[0].model.name).toBe("tiny.gguf");
  expect(exported[10].outcome).toEqual({ ok: false, error: { code: "CONFLICT" } });
});

test("an export with content is whole, but for secrets", () => {
  const { store } = scratchStore();
  const events = record(store, "plain", everyFact("some text"));
  expect([...store.runs.export("plain", { content: true })]).toEqual(events);

  const call = { id: "c", name: "log_in", arguments: { user: "ann", password: "two words" }, format: "", repairs: [] };
  record(store, "secret", [
    ...everyFact(`ghp_${"a".repeat(36)}`),
    { type: "turn.finished", content: "", calls: [call] },
  ]);
  const exported = [...store.runs.export("secret", { content: true })];
  expect(JSON.stringify(exported)).not.toContain("ghp_a");
  expect(exported.at(-1).calls[0].arguments).toEqual({ user: "ann", password: "[redacted]" });
});
