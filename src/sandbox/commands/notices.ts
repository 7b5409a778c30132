import { foldersAbove } from "../files/paths.ts";
import type { Rejection } from "../staging/plan.ts";
import type { ScratchFile } from "./scratch.ts";

const MAX_LISTED = 5;

function listFirst(items: string[]): string {
  const more = items.length > MAX_LISTED ? ` (and ${items.length - MAX_LISTED} more)` : "";
  return items.slice(0, MAX_LISTED).join(", ") + more;
}

/** One sentence for each reason. A path is omitted if a directory above it has the same reason. */
export function describeRejections(rejections: Rejection[]): string[] {
  const byReason = Map.groupBy(
    rejections.filter(({ reason }) => reason),
    ({ reason }) => reason,
  );
  return [...byReason].slice(0, MAX_LISTED).map(([reason, group]) => {
    const paths = new Set(group.map(({ path }) => path));
    const outermost = [...paths].filter((path) => !foldersAbove(path).some((directory) => paths.has(directory)));
    return `Not applied: ${listFirst(outermost)}: ${outermost.length > 1 ? "each" : "it"} ${reason}.`;
  });
}

/** For the user, who needs the real paths. */
export function describeKeptFiles(files: ScratchFile[]): string[] {
  if (files.length === 0) return [];
  const locations = files.map(({ name, path }) => `${name} is at ${path}`);
  return [
    `Commands cannot write outside the workspace, so these files are in Callwright's home: ${listFirst(locations)}.`,
  ];
}

/** For the model, which would otherwise report a private path as the user's. */
export function describePrivateFiles(files: ScratchFile[]): string[] {
  if (files.length === 0) return [];
  const names = listFirst(files.map(({ name }) => name));
  return [`${names}: only in the sandbox's private storage, not the user's own ~ or /tmp. The user is told where.`];
}
