import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { COMMAND } from "../measure.ts";
import type { Folders } from "./feature.ts";

/** Reports on descriptor 3 what a process used. Its `maxRSS` would not do, since that begins at its parent's. */
const PROBE = `data:text/javascript,process.on("exit", () => {
  const { readFileSync, writeSync } = process.getBuiltinModule("fs");
  const [, peakKb] = readFileSync("/proc/self/status", "utf8").match(/VmHWM:(.*)kB/);
  writeSync(3, JSON.stringify({ ...process.cpuUsage(), peakKb: Number(peakKb) }));
});`;

/** Starts Node in a scene's folders, one process at a time, and counts what it uses. */
export class Processes {
  /** Of the process that ended last. */
  peakMb = Number.NaN;
  readonly #folders: Folders;
  #endedCpuMs = 0;
  #server: ChildProcessWithoutNullStreams | undefined;

  constructor(folders: Folders) {
    this.#folders = folders;
  }

  /** Without the programs that they start in turn. */
  cpuMs(): number {
    const threads = this.#server ? globSync(`/proc/${this.#server.pid}/task/*/schedstat`) : [];
    const nanoseconds = threads.map((file) => Number.parseInt(readFileSync(file, "utf8"), 10));
    return nanoseconds.reduce((sum, spent) => sum + spent / 1e6, this.#endedCpuMs);
  }

  async run(args: string[], { input = "", status = 0 } = {}): Promise<{ stdout: string; stderr: string }> {
    const { child, ended } = this.#start(args);
    child.stdin.end(input);
    const [stdout, stderr] = await Promise.all([text(child.stdout), ended]);
    assert.equal(child.exitCode, status, `${args.join(" ")}: ${stdout.slice(-2000)}${stderr.slice(-2000)}`);
    return { stdout, stderr };
  }

  /** Starts a command that listens, and gives the address that it prints. */
  async serve(args: string[]): Promise<{ address: URL } & AsyncDisposable> {
    const { child, ended } = this.#start([COMMAND, ...args, "--port", "0"]);
    const greeting = String(await Promise.race([once(child.stdout, "data"), ended]));
    const [address] = greeting.match(/http:\S+/) ?? assert.fail(greeting);
    this.#server = child;
    return {
      address: new URL(address),
      async [Symbol.asyncDispose]() {
        child.kill("SIGINT");
        await ended;
      },
    };
  }

  /** `ended` gives what the process wrote to standard error. Flags such as `--cpu-prof` are handed down. */
  #start(args: string[]) {
    const child = spawn(process.execPath, [...process.execArgv, "--import", PROBE, ...args], {
      cwd: this.#folders.workspace,
      env: { PATH: process.env.PATH, CALLWRIGHT_HOME: this.#folders.home },
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    const ending = Promise.all([text(child.stderr), text(child.stdio[3] as Readable), once(child, "close")]);
    const ended = ending.then(([stderr, report]) => {
      const { user, system, peakKb } = JSON.parse(report || assert.fail(stderr));
      this.#endedCpuMs += (user + system) / 1000;
      this.peakMb = (peakKb * 1024) / 1e6;
      return stderr;
    });
    return { child, ended };
  }
}
