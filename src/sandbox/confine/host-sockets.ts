import { lstatSync, readFileSync } from "node:fs";
import { realPath } from "../files/workspace.ts";
import { isShown, type Mount } from "./mounts.ts";

/** The paths of the Unix sockets that the host's processes have bound. The sandbox's own are in another table. */
export function boundSockets(): Set<string> {
  if (process.platform !== "linux") return new Set();
  return new Set(readFileSync("/proc/net/unix", "utf8").match(/(?<=\d )\/.*/g));
}

/** A read-only mount does not stop a connection, and a toolchain directory may hold a socket. */
export function socketsShownBy(mounts: Mount[], sockets: Set<string>): string[] {
  return [...sockets].map((path) => realPath(path)).filter((path) => isShown(path, mounts) && isSocket(path));
}

function isSocket(path: string): boolean {
  try {
    return lstatSync(path).isSocket();
  } catch {
    return false;
  }
}
