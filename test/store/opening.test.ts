import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { Database } from "../../src/store/database.ts";
import { explained } from "../../src/store/failures.ts";
import { openStore } from "../../src/store/store.ts";
import { conversation, record } from "../support/sample-runs.ts";
import { filesIn, scratchFolder, scratchStore } from "../support/scratch-store.ts";

const onUnix = test.skipIf(process.platform === "win32");

test("a store of format 1 opens whole, and can be added to", () => {
  const home = scratchFolder();
  const fixtures = join(import.meta.dirname, "fixtures");
  cpSync(join(fixtures, "format-1"), home, { recursive: true });
  const { store } = scratchStore(home);
  expect(store.journal.read("0123456789ab")).toEqual(JSON.parse(readFileSync(join(fixtures, "format-1.json"), "utf8")));
  expect(store.runs.search("invoices")).toMatchObject([{ id: "0123456789ab", status: "stopped", title: "invoices" }]);
  expect(store.artifacts.get("0123456789ab", "call00002")).toBe("A long result.\n");
  expect(store.grants("default", "/work").has("run_command", "go test")).toBe(true);
  expect(store.pins("default", "/work").get("files")).toBe("{}");
  expect(store.modelProfiles.get("tiny")).toEqual({ mode: "native", constraints: "late", thinkingBudget: 512 });
  expect(record(store, "0123456789ab", conversation("more"))[0].seq).toBe(16);
});

test("a newer format is refused and left untouched", () => {
  const file = join(scratchFolder(), "store.db");
  {
    using database = new DatabaseSync(file);
    database.exec("CREATE TABLE future (x); PRAGMA user_version = 999");
  }
  const before = readFileSync(file);
  expect(() => openStore(join(file, ".."))).toThrow(/format 999.*Upgrade Callwright/);
  expect(readFileSync(file)).toEqual(before);
});

test.each([
  ["is no database", () => Buffer.from("not a database ".repeat(100))],
  ["was cut short", (bytes) => bytes.subarray(0, 6000)],
  ["was overwritten in the middle", (bytes) => bytes.fill(0xff, 4096)],
])("a store that %s is reported in one line and kept", (_, damage) => {
  const { store, home } = scratchStore();
  record(store, "run", conversation("a"));
  store[Symbol.dispose]();
  const file = join(home, "store.db");
  const damaged = damage(readFileSync(file));
  writeFileSync(file, damaged);
  expect(() => scratchStore(home).store.runs.list()).toThrow(/^The store in .* is damaged\. .*$/);
  expect(readFileSync(file)).toEqual(damaged);
});

test("a full store says so, and works again once there is room", () => {
  using database = new Database(scratchFolder());
  const grow = () => database.transaction(() => database.run("INSERT INTO said VALUES (?)", "word ".repeat(50_000)));
  database.run("PRAGMA max_page_count = 1");
  expect(grow).toThrow(expect.objectContaining({ code: "DISK_FULL" }));
  database.run("PRAGMA max_page_count = 100000");
  grow();
  expect(database.all("SELECT rowid FROM said")).toHaveLength(1);
});

test.each([
  [4874, "DISK_FULL"],
  [266, "STORE_ERROR"],
])("SQLite's I/O error %i is reported as %s", (errcode, code) => {
  const fail = () => {
    throw Object.assign(new Error("disk I/O error"), { errcode });
  };
  expect(() => explained("home", fail)).toThrow(expect.objectContaining({ code }));
});

onUnix("a read-only home is reported in one line", () => {
  const home = scratchFolder();
  chmodSync(home, 0o555);
  // Modes do not bind root, so the child gives that up once it has loaded the code.
  const script = `const { openStore } = await import(${JSON.stringify(new URL("../../src/store/store.ts", import.meta.url))});
    if (process.getuid() === 0) process.setuid(65534);
    try { openStore(process.argv[1]) } catch (error) { console.log(error.message) }`;
  const { stdout } = spawnSync(process.execPath, ["-e", script, home], { encoding: "utf8" });
  expect(stdout).toMatch(/^The store in .* is read-only\. .*CALLWRIGHT_HOME.*\n$/);
});

onUnix("the files are private", () => {
  const { store, home } = scratchStore();
  record(store, "run", conversation("a"));
  store.artifacts.put("run", "big", "text");
  expect(filesIn(home).map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600, 0o600, 0o600]);
  expect(statSync(home).mode & 0o777).toBe(0o700);
});
