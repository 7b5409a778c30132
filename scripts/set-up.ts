// Installs the dependencies when a clone has none, or older ones than the lockfile names.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";

export const root = join(import.meta.dirname, "..");

export function modified(path: string): number {
  return statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Runs a Node script in the clone, with its output kept off standard output, and exits if it fails. */
export function node(...args: string[]): void {
  // Vite would follow the caller's setting, and might bundle React's development build.
  const env = { ...process.env, NODE_ENV: "production" };
  const { status } = spawnSync(process.execPath, args, { cwd: root, env, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

export function install(): void {
  if (modified("node_modules/.package-lock.json") >= modified("package-lock.json")) return;
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error("Run this through npm: `npm start` or `npm test`.");
  console.error("Installing dependencies…");
  // No dependency needs its script, and `prepare` would build what the tests do not use.
  node(npm, "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
}

if (import.meta.main) install();
