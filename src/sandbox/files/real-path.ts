import { readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { tryRead } from "../try-read.ts";

const MAX_LINKS = 40;

/** Like realpath, but the end of the path may be missing, or be a link to something missing. */
export function realPath(given: string, linksFollowed = 0): string {
  const path = resolve(given);
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
  }
  const folder = realPath(dirname(path), linksFollowed);
  const candidate = join(folder, basename(path));
  const target = linksFollowed < MAX_LINKS ? tryRead(() => readlinkSync(candidate)) : undefined;
  return target === undefined ? candidate : realPath(resolve(folder, target), linksFollowed + 1);
}

export function isDirectoryAt(path: string): boolean {
  return tryRead(() => statSync(path))?.isDirectory() === true;
}
