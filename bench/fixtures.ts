// Inputs that several benchmarks share. Each is the same every time that it is made.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Fact } from "../src/protocol/events.ts";
import type { Journal } from "../src/protocol/journal.ts";

/** Text over a vocabulary of 5,000 words, the same for the same seed. */
export function words(seed: number, count: number): string {
  return Array.from({ length: count }, (_, index) => `w${((seed * 7919 + index * 104_729) % 5000).toString(36)}`).join(
    " ",
  );
}

/** Each step reads 1 KB, and each request holds the whole conversation, as messages and as a prompt. */
function* run(seed: number, steps: number): Generator<Fact> {
  const model = { name: "bench", runtime: "scripted" as const, nativeTools: true, raw: true, sampling: {} };
  yield { type: "run.started", model, instructions: "", tools: [], toolsHash: "", workspace: `/projects/${seed % 20}` };
  const messages = [words(seed, 20)];
  yield { type: "user.said", text: messages.join() };
  for (let step = 0; step < steps; step++) {
    const sent = { request: { messages, stream: true }, prompt: `${messages.join("\n")}<|assistant|>` };
    const timing = { usage: { promptTokens: 1, outputTokens: 1 }, firstTokenMs: 1, durationMs: 1 };
    yield { type: "turn.attempted", attempt: { ...sent, ...timing, raw: "", problems: [], finish: "stop" } };
    const call = { id: `call${step}`, name: "read_file", arguments: { path: "a.txt" }, format: "native", repairs: [] };
    yield { type: "turn.finished", content: words(seed + step, 30), calls: [call] };
    yield { type: "call.started", callId: call.id, effect: "read", idempotencyKey: call.id };
    const content = words(seed - step + steps, 200);
    yield { type: "call.settled", callId: call.id, outcome: { ok: true, content }, checks: [], durationMs: 1 };
    messages.push(content);
  }
  yield { type: "run.stopped", why: "answered", claims: "unchecked" };
}

/** Returns the time that each step's four events took. */
export function writeRun(journal: Journal, seed: number, steps: number): number[] {
  const runId = `run${seed}`;
  const stepMs: number[] = [];
  let seq = 0;
  let spent = 0;
  for (const fact of run(seed, steps)) {
    const started = performance.now();
    journal.append({ ...fact, runId, seq: seq++, at: Date.now() });
    spent += performance.now() - started;
    if (fact.type !== "call.settled") continue;
    stepMs.push(spent);
    spent = 0;
  }
  return stepMs;
}

/** Files of about 2 kB, 25 to a folder, three folders deep. */
export function fillWorkspace(root: string, count: number): void {
  for (let n = 0; n < count; n++) {
    const file = join(root, `package${Math.floor(n / 1000)}`, "src", `part${Math.floor(n / 25)}`, `file${n}.js`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `export function name${n}() {}\n${`// line of file ${n}\n`.repeat(100)}`);
  }
}
