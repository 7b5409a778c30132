import { mkdirSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Rules } from "../files/rules.ts";

/** Lets git commit. A repository's own settings override it. */
const DEFAULT_SETTINGS =
  "[user]\n\tname = Callwright\n\temail = callwright@localhost\n[init]\n\tdefaultBranch = main\n";

/** Writes the system-wide `config` of commands into `directory`, which they see at `commandDirectory`. */
export function writeSystemConfig(directory: string, commandDirectory: string): void {
  mkdirSync(directory, { recursive: true });
  const excludesFile = JSON.stringify(join(commandDirectory, "excludes"));
  writeFileSync(join(directory, "config"), `${DEFAULT_SETTINGS}[core]\n\texcludesFile = ${excludesFile}\n`);
}

/** Makes git ignore `hiddenPaths` in a repository that has no mask yet, as in `git init && git add -A`. */
export function writeSystemExcludes(directory: string, hiddenPaths: string[], access: Rules): void {
  const patterns = hiddenPaths.map((path) => {
    const name = posix.basename(path);
    // A name that is hidden in any directory also needs to be ignored by a repository in a subdirectory.
    const isHiddenByName = !access(name).read && !access(`_/${name}`).read && access("_/_").read;
    return isHiddenByName ? `**/${escapeIgnorePattern(name)}` : `/${escapeIgnorePattern(path)}`;
  });
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "excludes"), [...new Set(patterns)].join("\n"));
}

export function escapeIgnorePattern(path: string): string {
  return path.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?");
}
