import { createInterface, type Interface } from "node:readline";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";

/** Input that follows within this time was pasted, not typed. */
const QUIET_MS = 30;
const CTRL_C = "\x03";

let activeInput: Interface | undefined;

/** Runs `print`, which writes whole lines to standard error, and keeps any open prompt below them. */
export function printAbovePrompt(print: () => void): void {
  if (activeInput) process.stderr.write("\r\x1b[2K");
  print();
  activeInput?.prompt(true);
}

/**
 * What is typed up to Enter, or undefined after Ctrl-D. The lines of a paste come as one text.
 * Ctrl-C is passed on to the process.
 */
export async function readText(prompt: string, signal?: AbortSignal, history?: string[]): Promise<string | undefined> {
  if (signal?.aborted) return undefined;
  using input = createInterface({ input: process.stdin, output: process.stderr, prompt, history, signal });
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const lines: string[] = [];
  input.on("SIGINT", () => process.emit("SIGINT"));
  input.on("close", () => {
    activeInput = undefined;
    resolve(undefined);
  });
  input.on("line", async (line) => {
    const count = lines.push(line);
    input.setPrompt("");
    await quiet();
    if (lines.length === count && input.line === "") resolve(lines.join("\n"));
  });
  input.prompt();
  activeInput = input;
  const text = await promise;
  if (text === undefined) process.stderr.write("\n");
  return text;
}

/** Like `readText`, but drops what was typed ahead: a stray "y" must not approve what nobody has seen. */
export async function readReply(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
  const drop = (typed: Buffer) => typed.includes(CTRL_C) && process.emit("SIGINT");
  process.stdin.setRawMode(true).on("data", drop).resume();
  await quiet();
  process.stdin.off("data", drop).pause().setRawMode(false);
  return await readText(prompt, signal);
}

/** On a busy machine the timer can fire before waiting input is read, so one more turn of the loop follows it. */
async function quiet(): Promise<void> {
  await sleep(QUIET_MS);
  await setImmediate();
}
