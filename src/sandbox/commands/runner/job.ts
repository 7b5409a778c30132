import { once } from "node:events";
import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Statement } from "../../../shell/syntax.ts";
import { pipe } from "../../libc.ts";
import { type JobState, LIMITS, type Report } from "./messages.ts";
import { familyOf, type Process, portsOf } from "./processes.ts";
import { Task, type TaskOwner } from "./task.ts";
import { forked } from "./words.ts";

export const TICK_MS = 40;
/** A port counts once it has been open this long: some programs open one only to see whether it is free. */
const STEADY_MS = 70;
/** After `&`, the line goes on when the program listens, ends, has been idle this long, or has had its time. */
const IDLE_MS = 400;
const HEAD_START_MS = 20_000;
const KILL_MS = 2000;

export interface Supervisor {
  report(report: Report): void;
  find(id: number): Job | undefined;
  /** Ends every process that no other job owns. Returns whether this job had any left. */
  release(job: Job): Promise<boolean>;
}

/** One command line, from its first program until the last of its background tasks has ended. */
export class Job implements TaskOwner {
  readonly id: number;
  readonly outputFd: number;
  readonly #supervisor: Supervisor;
  readonly #reader: Socket;
  readonly #foreground: Task;
  /** The background tasks that still run, each with the last time that it was seen to work without listening. */
  readonly #background = new Map<Task, { activity: number; busyAt: number; result: Promise<number> }>();
  readonly #sessions: Set<number>[] = [];
  readonly #state: JobState = { ports: [], serving: false, ended: false };
  #portsSince = new Map<number, number>();
  #servedAt = performance.now();
  #output = { since: performance.now(), bytes: 0 };

  constructor(id: number, env: Record<string, string>, supervisor: Supervisor) {
    const { read, write } = pipe();
    this.id = id;
    this.outputFd = write;
    this.#supervisor = supervisor;
    this.#reader = new Socket({ fd: read, writable: false }).setEncoding("utf8");
    this.#reader.on("data", (text: string) => this.say(text));
    this.#foreground = new Task(this, { cwd: process.cwd(), env: new Map(Object.entries(env)), status: 0 });
    this.#sessions.push(this.#foreground.sessions);
  }

  get sessions(): Set<number> {
    return this.#sessions.reduce((all, some) => all.union(some));
  }

  async run(statements: Statement[]): Promise<void> {
    const { shell } = this.#foreground;
    const results: Promise<number>[] = [];
    for (const statement of statements) {
      if (this.#state.cause) break;
      if (statement.background) await this.#startInBackground(statement, results);
      else results.push(Promise.resolve(await this.#foreground.run(statement)));
    }
    if (this.#background.size > 0) this.#update({ status: shell.status });
    const outliving = [...this.#background].map(([task, { result }]) =>
      result.then((status) => (task.isStopped ? 0 : status)),
    );
    // A server that crashes after the rest of its line has succeeded makes the job fail.
    const status = (await Promise.all(results)).at(-1) || ((await Promise.all(outliving)).find(Boolean) ?? 0);
    const orphaned = await this.#supervisor.release(this);
    closeSync(this.outputFd);
    // A process of another job may have been handed the pipe, so the wait for its end is bounded.
    await once(this.#reader, "end", { signal: AbortSignal.timeout(1000) }).catch(() => this.#reader.destroy());
    this.#update({ status, orphaned, ports: [], serving: false, ended: true });
  }

  say(text: string): void {
    const now = performance.now();
    if (now - this.#output.since > 60_000) this.#output = { since: now, bytes: 0 };
    this.#output.bytes += Buffer.byteLength(text);
    if (this.#output.bytes > LIMITS.outputBytesPerMinute) this.stop("output");
    else this.#supervisor.report({ type: "output", job: this.id, text });
  }

  async kill(id: number): Promise<boolean> {
    const job = this.#supervisor.find(id);
    if (!job || (job === this && this.#background.size === 0)) return false;
    if (job === this) for (const task of this.#background.keys()) task.stop();
    else job.stop("stopped");
    const isOver = () => (job === this ? this.#background.size === 0 : job.#state.ended);
    // Bounded, because a task may be killing itself.
    for (const end = performance.now() + KILL_MS; !isOver() && performance.now() < end; ) await sleep(2);
    return true;
  }

  stop(cause: JobState["cause"]): void {
    this.#state.cause ??= cause;
    for (const task of [this.#foreground, ...this.#background.keys()]) task.stop();
  }

  /** Notices ports that open and close, and background tasks that are done starting. */
  watch(all: Process[]): void {
    const now = performance.now();
    const since = new Map<number, number>();
    const steadyPorts = (family: Process[]) =>
      portsOf(family).filter((port) => now - since.getOrInsert(port, this.#portsSince.get(port) ?? now) >= STEADY_MS);
    const ports = steadyPorts(familyOf(this.#foreground.sessions, all));
    const serving = ports.length > 0 && this.#state.status === undefined;
    for (const [task, seen] of this.#background) {
      const family = familyOf(task.sessions, all);
      const activity = family.reduce((sum, process) => sum + process.activity, 0);
      const open = steadyPorts(family);
      if (open.length > 0) seen.busyAt = -Infinity;
      else if (activity !== seen.activity) Object.assign(seen, { activity, busyAt: now });
      ports.push(...open);
    }
    this.#portsSince = since;
    const sorted = [...new Set(ports)].sort((a, b) => a - b);
    if (sorted.join() !== this.#state.ports.join()) this.#update({ ports: sorted, serving });
    if (ports.length > 0) this.#servedAt = now;
    else if (now - this.#servedAt > LIMITS.minutesWithoutPort * 60_000) this.stop("time");
  }

  async #startInBackground(statement: Statement, results: Promise<number>[]): Promise<void> {
    const { shell } = this.#foreground;
    const task = new Task(this, forked(shell));
    const startedAt = performance.now();
    const result = task.run(statement).finally(() => this.#background.delete(task));
    const seen = { activity: 0, busyAt: startedAt, result };
    this.#background.set(task, seen);
    this.#sessions.push(task.sessions);
    results.push(result);
    const isStarting = (now: number) => now - seen.busyAt < IDLE_MS && now - startedAt < HEAD_START_MS;
    while (this.#background.has(task) && isStarting(performance.now())) await sleep(TICK_MS / 4);
    shell.status = 0;
    shell.backgroundPid = [...task.sessions].at(-1);
  }

  #update(change: Partial<JobState>): void {
    this.#supervisor.report({ type: "state", job: this.id, state: Object.assign(this.#state, change) });
  }
}
