import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { foldersAbove } from "./paths.ts";
import { isPackagePath } from "./rules.ts";

/** Dependency and build folders, each with the file that shows that it can be made again. */
const REBUILDABLE: ReadonlyMap<string, string> = new Map([
  ["node_modules", "../package.json"],
  [".next", "../package.json"],
  [".nuxt", "../package.json"],
  [".svelte-kit", "../package.json"],
  [".turbo", "../package.json"],
  [".venv", "pyvenv.cfg"],
  ["venv", "pyvenv.cfg"],
  ["target", "CACHEDIR.TAG"],
  [".pytest_cache", "CACHEDIR.TAG"],
  [".mypy_cache", "CACHEDIR.TAG"],
  [".ruff_cache", "CACHEDIR.TAG"],
  ["__pycache__", "."],
  [".gradle", "."],
]);

export function isRebuildable(root: string, folder: string): boolean {
  const proof = REBUILDABLE.get(posix.basename(folder));
  return proof !== undefined && existsSync(join(root, folder, proof));
}

/** Whether `path` lies in a dependency or build directory, which pnpm and uv fill with hard links into their stores. */
export function isInRebuildable(root: string, path: string): boolean {
  return isPackagePath(path) || foldersAbove(path).some((directory) => isRebuildable(root, directory));
}
