import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

export interface Process {
  pid: number;
  parent: number;
  /** Each program is started in a session of its own, so this names the program that a process came from. */
  session: number;
  zombie: boolean;
  /** Differs from one look to the next while the process works. */
  activity: number;
}

/** A process can end between any two reads. */
function unlessGone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** Sends a signal to a process, or to a group when `pid` is negative. */
export function signal(pid: number, name: NodeJS.Signals = "SIGKILL"): void {
  unlessGone(() => [process.kill(pid, name)]);
}

/** Every process of the sandbox but the runner. macOS has no such list, and shows only each session's leader. */
export function listProcesses(sessions: Iterable<number>): Process[] {
  if (process.platform !== "linux") {
    return [...sessions].map((pid) => ({ pid, parent: process.pid, session: pid, zombie: false, activity: 0 }));
  }
  const pids = readdirSync("/proc").map(Number);
  return pids.filter((pid) => pid > 1).flatMap((pid) => unlessGone(() => [readProcess(pid)]));
}

function readProcess(pid: number): Process {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  // The name in brackets may hold anything, so the fields are counted from its end.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, parent, , session] = fields;
  const isWorking = state === "R" || state === "D";
  const activity = isWorking ? performance.now() : pid + Number(fields[11]) + Number(fields[12]);
  return { pid, parent: Number(parent), session: Number(session), zombie: state === "Z", activity };
}

/** The processes in these sessions, and their descendants, even those that began sessions of their own. */
export function familyOf(sessions: ReadonlySet<number>, all: Process[]): Process[] {
  const living = all.filter(({ zombie }) => !zombie);
  const children = Map.groupBy(living, ({ parent }) => parent);
  const family = new Set(living.filter(({ session }) => sessions.has(session)));
  for (const { pid } of family) for (const child of children.get(pid) ?? []) family.add(child);
  return [...family];
}

/** The listening TCP ports of this Linux network namespace, by the name that a descriptor's link shows. */
export function listeningSockets(): Map<string, number> {
  const rows = ["tcp", "tcp6"].flatMap((table) =>
    unlessGone(() => readFileSync(`/proc/net/${table}`, "utf8").split("\n")),
  );
  const listening = rows.map((row) => row.trim().split(/\s+/)).filter((fields) => fields[3] === "0A");
  return new Map(listening.map((fields) => [`socket:[${fields[9]}]`, Number(`0x${fields[1]?.split(":")[1]}`)]));
}

/** Listening TCP ports on macOS. */
export function portsFromLsof(...filter: string[]): number[] {
  const { stdout } = spawnSync("/usr/sbin/lsof", ["-nP", "-Fn", "-a", "-iTCP", "-sTCP:LISTEN", ...filter]);
  return [...String(stdout).matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port));
}

export function portsOf(family: Process[]): number[] {
  if (family.length === 0) return [];
  if (process.platform !== "linux") return portsFromLsof("-g", family.map(({ session }) => session).join());
  const sockets = listeningSockets();
  const descriptors = family.flatMap(({ pid }) =>
    unlessGone(() => readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`)),
  );
  return descriptors
    .flatMap((path) => unlessGone(() => [readlinkSync(path)]))
    .flatMap((link) => sockets.get(link) ?? []);
}
