import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isWithin } from "../../../sandbox/files/paths.ts";
import type { Workspace } from "../../../sandbox/files/workspace.ts";
import type { Scope } from "../scope.ts";

/** Searched only when they are the scope. Names such as `target` are absent, since people also write there. */
export const SKIPPED_DIRECTORIES = `
  .git node_modules __pycache__ .venv venv/lib .next .nuxt .svelte-kit .turbo .pytest_cache .mypy_cache .ruff_cache
  .gradle`
  .trim()
  .split(/\s+/);

const SKIPPED_DIRECTORY = new RegExp(`(?:^|/)(?:${SKIPPED_DIRECTORIES.map(RegExp.escape).join("|")})$`);
/** Formats that store text compressed or encoded, and have no converter here. */
const UNSUPPORTED_FORMAT =
  /\.(?:xlsx|xlsm|xls|pptx|ppt|docm|dotx|doc|rtf|od[tsp]|pages|numbers|epub|msg|parquet|zip|jar|t?gz|bz2|xz|zst|7z|rar)$/i;

/** What a search's scope contains. */
export interface Inventory {
  /** The readable files, without the skipped ones. */
  files: string[];
  /** Readable paths whose text is not searched. A directory ends with a slash. */
  skippedPaths: string[];
  /** Whether the rules withhold something. Such paths are never named. */
  hasProtectedPaths: boolean;
}

export async function listScope(workspace: Workspace, scope: Scope, signal: AbortSignal): Promise<Inventory> {
  const inventory: Inventory = { files: [], skippedPaths: [], hasProtectedPaths: false };
  const directories = scope.isFolder ? [scope.path] : [];

  function addFile(path: string): void {
    (UNSUPPORTED_FORMAT.test(path) ? inventory.skippedPaths : inventory.files).push(path);
  }

  function addLink(path: string): void {
    try {
      const target = workspace.locate(path);
      if (!target.access.read) inventory.hasProtectedPaths = true;
      else if (scope.matches || !isWithin(target.path, scope.path)) inventory.skippedPaths.push(path);
    } catch {
      inventory.hasProtectedPaths = true;
    }
  }

  function addEntry(path: string, entry: Dirent): void {
    const isDirectory = entry.isDirectory();
    if (!isDirectory && scope.matches?.(path) === false) return;
    if (!workspace.access(path, isDirectory).read) inventory.hasProtectedPaths = true;
    else if (entry.isFile()) addFile(path);
    else if (entry.isSymbolicLink()) addLink(path);
    else if (isDirectory && SKIPPED_DIRECTORY.test(path)) inventory.skippedPaths.push(`${path}/`);
    else if (isDirectory) directories.push(path);
  }

  if (!scope.isFolder) addFile(scope.path);
  for (const directory of directories) {
    await setImmediate(undefined, { signal });
    const prefix = directory === "." ? "" : `${directory}/`;
    try {
      for (const entry of readdirSync(join(workspace.root, directory), { withFileTypes: true }))
        addEntry(prefix + entry.name, entry);
    } catch {
      inventory.skippedPaths.push(`${directory}/`);
    }
  }
  return inventory;
}
