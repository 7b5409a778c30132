// By default a run may change only a repository that holds nothing but its own work.
import { hash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, type Stats, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Workspace } from "../files/workspace.ts";
import { getHistoryDirectory } from "./history.ts";

interface RunLocation {
  workspace: Pick<Workspace, "root" | "newRepositories">;
  home: string;
  runId: string;
}

/** `git status` and editors rewrite these without changing anything of the user's. */
export const VOLATILE_GIT_FILES = ["index", "FETCH_HEAD"];

/** The `.git` directory that `path` is or lies in. */
export function findGitDirectory(path: string): string | undefined {
  return /^(?:.*?\/)??\.git(?=\/|$)/is.exec(path)?.[0];
}

/** The files below `gitDirectory`, without the top-level entries named in `excluded`. */
export function listGitFiles(root: string, gitDirectory: string, excluded: string[] = []): [string, Stats][] {
  const names = readdirSync(join(root, gitDirectory)).filter((name) => !excluded.includes(name));
  return names.sort().flatMap((name): [string, Stats][] => {
    const path = `${gitDirectory}/${name}`;
    const stats = lstatSync(join(root, path));
    return stats.isDirectory() ? listGitFiles(root, path) : [[path, stats]];
  });
}

/** Stores a fingerprint of each repository that the run created, as the run leaves it. */
export function saveRepositoryFingerprints(location: RunLocation): void {
  const fingerprints = new Map(readFingerprints(location));
  for (const git of location.workspace.newRepositories) fingerprints.set(git, computeFingerprint(git, location));
  const file = getFingerprintFile(location);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify([...fingerprints]));
}

/** Sets `workspace.newRepositories` to the repositories that the run created and nobody else has changed since. */
export function refreshNewRepositories(location: RunLocation): void {
  const { newRepositories } = location.workspace;
  newRepositories.clear();
  for (const [git, fingerprint] of readFingerprints(location)) {
    if (fingerprint && fingerprint === computeFingerprint(git, location)) newRepositories.add(git);
  }
}

/** Empty for a repository that cannot be read. New objects count through their refs. */
function computeFingerprint(git: string, { workspace: { root }, runId }: RunLocation): string {
  try {
    const files = listGitFiles(root, git, ["objects", "lfs", ...VOLATILE_GIT_FILES]);
    const signatures = files.map(([path, stats]) => [path.slice(git.length + 1), stats.ino, stats.ctimeMs]);
    signatures.sort(([a = ""], [b = ""]) => (a < b ? -1 : 1));
    return hash("sha256", JSON.stringify([runId, lstatSync(join(root, git)).ino, signatures]));
  } catch {
    return "";
  }
}

/** A missing or damaged file gives no fingerprints. */
function readFingerprints(location: RunLocation): [git: string, fingerprint: string][] {
  try {
    return JSON.parse(readFileSync(getFingerprintFile(location), "utf8"));
  } catch {
    return [];
  }
}

function getFingerprintFile({ home, workspace }: RunLocation): string {
  return join(getHistoryDirectory(home, workspace.root), "repositories.json");
}
