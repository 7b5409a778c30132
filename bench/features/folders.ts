// What a home and a workspace hold before a feature is used.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Claims } from "../../src/store/claims.ts";
import { Database } from "../../src/store/database.ts";
import { SqliteJournal } from "../../src/store/journal.ts";
import { fillWorkspace, words, writeRun } from "../fixtures.ts";
import type { Folders } from "./feature.ts";
import { code, LIMITS, manyTools, READ_FILE } from "./inputs.ts";

export const LAST_LINE = "// The end.";

const writeJson = (file: string, value: object) => writeFileSync(file, JSON.stringify(value));

function writeAgents(home: string, profiles: Record<string, object>): void {
  mkdirSync(join(home, "agents"));
  for (const [name, profile] of Object.entries(profiles)) writeJson(join(home, "agents", `${name}.json`), profile);
}

/** Adds runs to the store, and gives the id of the last. It is not timed, so it does not wait for the disk. */
export function addRuns(home: string, runs: number, steps: number): string {
  using database = new Database(home);
  database.run("PRAGMA synchronous = OFF");
  const journal = new SqliteJournal(database, new Claims(database));
  const first = database.get<{ count: number }>("SELECT count(*) AS count FROM runs")?.count ?? 0;
  for (let seed = first; seed < first + runs; seed++) {
    // Only a claimed run's requests are kept in memory from step to step.
    using _claim = steps > 1 ? journal.claim(`run${seed}`) : undefined;
    writeRun(journal, seed, steps);
  }
  return `run${first + runs - 1}`;
}

export function empty(): void {}

export function oneFile({ workspace }: Folders, kilobytes: number): void {
  writeFileSync(join(workspace, "a.js"), `${code(kilobytes)}${LAST_LINE}\n`);
}

export function manyFiles({ workspace }: Folders, count: number): void {
  fillWorkspace(workspace, count);
}

/** A file of 2 kB for each step of a long job, and limits that allow the job. */
export function notes({ home, workspace }: Folders, count: number): void {
  writeAgents(home, { default: { limits: LIMITS } });
  for (let n = 0; n < count; n++) writeFileSync(join(workspace, `${n}.txt`), words(n, 400));
}

export function manyRuns({ home }: Folders, count: number): void {
  addRuns(home, count, 1);
}

export function longRun({ home }: Folders, steps: number): void {
  addRuns(home, 1, steps);
}

export function manyAgents({ home }: Folders, count: number): void {
  const profiles = Array.from({ length: count }, (_, n) => [`agent${n}`, { instructions: words(n, 200) }]);
  writeAgents(home, Object.fromEntries(profiles));
}

export function mcpServer({ home }: Folders, count: number): void {
  const tools = manyTools(count).map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters }));
  const args = [join(import.meta.dirname, "../../test/mcp/mock-server.ts")];
  const mock = { command: process.execPath, args, env: { TOOLS: JSON.stringify(tools) } };
  writeJson(join(home, "mcp.json"), { mcpServers: { mock } });
}

export function caseFile({ workspace }: Folders, count: number): void {
  const cases = Array.from({ length: count }, (_, n) => ({ prompt: words(n, 20), calls: ["read_file"] }));
  writeJson(join(workspace, "cases.json"), { tools: [{ ...READ_FILE, effect: "read", result: words(0, 50) }], cases });
}
