import { homedir } from "node:os";
import { resolve } from "node:path";

/** Where all stored state lives: models, runs, agents and caches. */
export function homeFolder(): string {
  return resolve(expandTilde(process.env.CALLWRIGHT_HOME || "~/.callwright"));
}

/** For paths that no shell has seen: in settings, in a variable, after `--flag=`, or on Windows. */
export function expandTilde(path: string): string {
  return path.replace(/^~(?=[\\/]|$)/, homedir);
}
