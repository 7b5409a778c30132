import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, scratchStore } from "../support/scratch-store.ts";
import { eachLineOnce, survivesKills, work } from "./kills.ts";

test("a few random kills lose no acknowledged event and repeat no write", async () => {
  await survivesKills(5, 1);
});

test("two processes make one new store and write to it together", async () => {
  const folder = scratchFolder();
  const results = await Promise.all(["a", "b"].map((runId) => work({ folder, runId, writes: 30 })));
  const { store } = scratchStore(join(folder, "home"));
  for (const { heard, lines } of results) {
    expect(lines).toEqual(eachLineOnce(30));
    expect(store.journal.read(heard[1].runId)).toEqual(heard.slice(1));
  }
});

test("a live run can be followed but not resumed, until its process is killed", async () => {
  const folder = scratchFolder();
  const { store } = scratchStore(join(folder, "home"));
  const endless = { folder, runId: "run", writes: 5000 };
  await work(endless, async (event, index, child) => {
    if (index !== 5) return;
    expect(store.runs.resolve("run").status).toBe("live");
    expect(store.runs.events("run", { after: event.seq - 1 })[0]).toEqual(event);
    expect((await work(endless)).heard.at(-1)).toEqual({
      type: "refused",
      message: expect.stringMatching(/still going/),
    });
    child.kill("SIGKILL");
  });
  expect(store.runs.resolve("run").status).toBe("interrupted");
  store.journal.claim("run");
});

test("a new store waits for the process that is setting it up", async () => {
  const home = scratchFolder();
  const holds = `const db = new (require("node:sqlite").DatabaseSync)(process.argv[1]);
    db.exec("BEGIN IMMEDIATE"); console.log("held"); setTimeout(() => db.close(), 300);`;
  const child = spawn(process.execPath, ["-e", holds, join(home, "store.db")]);
  await once(child.stdout, "data");
  expect(scratchStore(home).store.journal.read("run")).toEqual([]);
});
