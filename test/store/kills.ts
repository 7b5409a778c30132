import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as fc from "fast-check";
import { expect, onTestFinished } from "vitest";
import { openStore } from "../../src/store/store.ts";
import { scratchFolder } from "../support/scratch-store.ts";

const WRITES = 6;

/** Runs worker.ts to its end. `hear` gets each line that it prints, with its number and the process. */
export async function work({ folder, runId, writes = WRITES }, hear = (_line, _index, _child) => {}) {
  const ledger = join(folder, `${runId}.txt`);
  appendFileSync(ledger, "");
  const args = [join(import.meta.dirname, "worker.ts"), join(folder, "home"), runId, ledger, String(writes)];
  const env = { ...process.env, NODE_COMPILE_CACHE: join(folder, "cache") };
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const closed = once(child, "close");
  const heard = [];
  for await (const line of createInterface(child.stdout)) {
    heard.push(JSON.parse(line));
    await hear(heard.at(-1), heard.length - 1, child);
  }
  const [code, signal] = await closed;
  expect(signal ?? code).toBeOneOf(["SIGKILL", 0]);
  return { killed: signal !== null, heard, lines: readFileSync(ledger, "utf8").split("\n").slice(0, -1).map(Number) };
}

export function eachLineOnce(writes = WRITES) {
  return Array.from({ length: writes }, (_, line) => line);
}

/**
 * Kills workers at seeded moments, from the opening of the store to the answer, and resumes each run until it ends.
 * Returns how many kills left a write in doubt, before and after it took effect.
 */
export async function survivesKills(count, seed) {
  const folder = scratchFolder();
  const moment = fc.record({
    afterLine: fc.integer({ min: 0, max: 24 }),
    microseconds: fc.integer({ min: 0, max: 5000 }),
  });
  const moments = await fc.sample(moment, { seed, numRuns: count * 10, unbiased: true });
  const doubts = { written: 0, notWritten: 0 };
  let kills = 0;
  for (let run = 0; kills < count; run++) {
    const runId = `run${run}`;
    const acknowledged = [];
    for (let ended = false; !ended; ) {
      const { afterLine, microseconds } = kills < count ? moments.pop() : {};
      const { killed, heard, lines } = await work({ folder, runId }, (_, index, child) => {
        if (index !== afterLine) return;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, microseconds / 1000);
        child.kill("SIGKILL");
      });
      if (killed) kills++;
      acknowledged.push(...heard.slice(1));

      using store = openStore(join(folder, "home"));
      const events = store.journal.read(runId);
      expect(acknowledged.map(({ seq }) => events[seq])).toEqual(acknowledged);
      expect(lines).toEqual(eachLineOnce(lines.length));
      const last = events.at(-1);
      const settled = events.filter(({ type }) => type === "call.settled").length;
      if (last?.type === "call.started") doubts[lines.length > settled ? "written" : "notWritten"]++;
      ended = last?.type === "run.stopped";
      if (last) expect(store.runs.resolve(runId).status).toBe(ended ? "stopped" : "interrupted");
      if (ended) expect([last.why, lines, settled]).toEqual(["answered", eachLineOnce(), WRITES]);
    }
  }
  return doubts;
}
