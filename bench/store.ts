// The store over a long run: the cost of a step, of reading the run back, and its size.
import { mkdtempDisposableSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openStore } from "../src/store/store.ts";
import { writeRun } from "./fixtures.ts";
import { median, medianMs, printTable } from "./measure.ts";

async function longRun(steps: number) {
  using home = mkdtempDisposableSync(join(tmpdir(), "callwright-"));
  const store = openStore(home.path);
  await store.journal.claim("run0");
  const stepMs = median(writeRun(store.journal, 0, steps).slice(-10));
  const readMs = await medianMs(() => store.journal.read("run0"));
  store[Symbol.dispose]();
  return [steps, stepMs, readMs, statSync(join(home.path, "store.db")).size / 1024];
}

printTable(
  ["Steps", "Storing a late step, ms", "Reading the run, ms", "On disk, KB"],
  [await longRun(100), await longRun(1000)],
);
