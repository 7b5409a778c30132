// How soon the built command does its work, beside a Node that does nothing. Usage: node bench/start-up.ts [MAIN.js]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { COMMAND, median, printTable } from "./measure.ts";
import { modelServer } from "./model-server.ts";

const ROUNDS = 21;
const MAIN = resolve(process.argv[2] ?? COMMAND);

using folder = mkdtempDisposableSync(join(tmpdir(), "callwright-start-up-"));
const cwd = join(folder.path, "work");
mkdirSync(cwd);
writeFileSync(join(cwd, "reply.txt"), '<tool_call>{"name": "lookup", "arguments": {"sku": "A-104",}}</tool_call>');
const parameters = { type: "object", properties: { sku: { type: "string" } }, required: ["sku"] };
writeFileSync(join(cwd, "tools.json"), JSON.stringify([{ name: "lookup", parameters }]));

let firstRequestAt: number | undefined;
await using server = await modelServer(() => {
  firstRequestAt ??= performance.now();
  return "Hello.";
});

/** Until the process asks the model, or else until it ends. */
async function millisecondsOf(args: string[]): Promise<number> {
  const env = { ...process.env, CALLWRIGHT_HOME: join(folder.path, "home") };
  firstRequestAt = undefined;
  const started = performance.now();
  const [code] = await once(spawn(process.execPath, args, { cwd, env, stdio: "ignore" }), "exit");
  if (code !== 0) throw new Error(`node ${args.join(" ")} ended with status ${code}.`);
  return (firstRequestAt ?? performance.now()) - started;
}

const cases = Object.entries({
  "`node -e 0`": ["-e", "0"],
  "`--help`": [MAIN, "--help"],
  "`parse`": [MAIN, "parse", "--tools", "tools.json", "reply.txt"],
  "`run`, to its first request for a reply": [MAIN, "run", "--url", server.url, "Hello"],
}).map(([name, args]) => ({ name, args, times: [] as number[] }));

// In turns, so that a busy moment slows every case alike.
for (let round = 0; round < ROUNDS; round++)
  for (const { args, times } of cases) times.push(await millisecondsOf(args));

const bare = cases[0]?.times ?? [];
printTable(
  ["Start-up", "Median, ms", "Times bare Node", "Fastest, ms", "Times bare Node's fastest"],
  cases.map(({ name, times }) => {
    const fastest = Math.min(...times);
    return [name, median(times), median(times) / median(bare), fastest, fastest / Math.min(...bare)];
  }),
);
