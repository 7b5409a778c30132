import { setTimeout as sleep } from "node:timers/promises";
import { libc } from "../../libc.ts";
import { Job, type Supervisor, TICK_MS } from "./job.ts";
import { type JobState, LIMITS, type Order, type Report } from "./messages.ts";
import { familyOf, listProcesses, type Process, signal } from "./processes.ts";
import { children } from "./task.ts";

const WNOHANG = 1;
/** Whether the runner is the first process of a PID namespace, and so has every process to itself. */
const isInit = process.pid === 1;

/** Keeps the jobs of one sandbox, and sees to it that every process belongs to one of them. */
export function supervise(report: (report: Report) => void): (order: Order) => void {
  const jobs = new Map<number, Job>();
  let timer: NodeJS.Timeout | undefined;

  const ownedSessions = () => new Set(jobs.values().flatMap((job) => job.sessions));

  function look(): Process[] {
    const all = listProcesses(ownedSessions());
    for (const { pid, parent, zombie } of all) {
      if (zombie && parent === process.pid && !children.has(pid)) libc("waitpid", pid, null, WNOHANG);
    }
    return all;
  }

  function tick(): void {
    const all = look();
    if (all.length > LIMITS.processes) stopAll("processes");
    else for (const job of jobs.values()) job.watch(all);
  }

  function stopAll(cause: JobState["cause"]): void {
    // One signal to all at once, which no fork can outrun.
    if (isInit) signal(-1);
    for (const job of jobs.values()) job.stop(cause);
  }

  function strays(): Process[] {
    const all = look();
    const owned = new Set(familyOf(ownedSessions(), all));
    return all.filter((process) => !process.zombie && !owned.has(process));
  }

  const supervisor: Supervisor = {
    report,
    find: (id) => jobs.get(id),
    async release(job) {
      jobs.delete(job.id);
      if (jobs.size === 0) timer = void clearInterval(timer);
      const orphaned = isInit && strays().some(({ session }) => job.sessions.has(session));
      for (const session of job.sessions) signal(-session);
      if (isInit && jobs.size === 0) signal(-1);
      for (let left = strays(); left.length > 0; left = strays()) {
        for (const { pid } of left) signal(pid);
        await sleep(1);
      }
      return orphaned;
    },
  };

  function start({ job: id, env, statements }: Extract<Order, { type: "run" }>): void {
    const job = new Job(id, env, supervisor);
    jobs.set(id, job);
    timer ??= setInterval(tick, TICK_MS);
    void job.run(statements);
  }

  return (order) => {
    if (order.type === "run") start(order);
    else if (order.type === "stop") jobs.get(order.job)?.stop("stopped");
    else {
      stopAll("stopped");
      process.exit();
    }
  };
}
