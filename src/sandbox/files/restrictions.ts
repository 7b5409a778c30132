import { comparePaths } from "./file-tree.ts";
import { foldersAbove } from "./paths.ts";
import type { Access } from "./rules.ts";

/** What commands may do at a path and below it, where that differs from the directory above. */
export interface Restriction {
  path: string;
  isDirectory: boolean;
  level: "hidden" | "read" | "write";
}

export function getLevel({ read, write }: Access): Restriction["level"] {
  if (!read) return "hidden";
  return write === "yes" ? "write" : "read";
}

/** Keeps those of `candidates` that differ from the nearest one above them. Outer paths come first, as mounts do. */
export function reduceRestrictions(candidates: Restriction[]): Restriction[] {
  const levels = new Map<string, Restriction["level"]>();
  return candidates.toSorted(comparePaths).filter(({ path, level }) => {
    const above = path === "." ? [] : [".", ...foldersAbove(path)].flatMap((directory) => levels.get(directory) ?? []);
    if (above.includes("hidden") || above.at(-1) === level) return false;
    levels.set(path, level);
    return true;
  });
}
