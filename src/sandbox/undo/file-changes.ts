import { comparePaths } from "../files/file-tree.ts";
import { foldersAbove } from "../files/paths.ts";
import { findGitDirectory } from "./repositories.ts";
import { type Change, isSame, type State } from "./state.ts";

/** The net effect of some changes on one file or symbolic link. A `path` that ends in a slash stands for a directory. */
export interface FileChange {
  path: string;
  kind: "added" | "modified" | "deleted";
}

/** An added or deleted directory with more changes than this is listed as one. */
const MAX_LISTED_PER_DIRECTORY = 50;

/** One change for each path, from its first `before` to its last `after`. Paths that end as they began are omitted. */
export function getNetChanges(changes: Change[]): Change[] {
  return [...Map.groupBy(changes, ({ path }) => path)]
    .map(([path, chain]) => ({ path, before: chain[0]?.before, after: chain.at(-1)?.after }))
    .filter(({ before, after }) => !isSame(before, after))
    .sort(comparePaths);
}

/** Lists changes for users: each file, each git directory as one entry, and a directory only if nothing in it is listed. */
export function summarizeChanges(changes: Change[]): FileChange[] {
  const byPath = new Map(getNetChanges(changes).map((change) => [change.path, change]));
  const descendantCounts = new Map<string, number>();
  for (const directory of byPath.keys().flatMap(foldersAbove)) {
    descendantCounts.set(directory, (descendantCounts.get(directory) ?? 0) + 1);
  }
  const isCollapsed = (directory: string) => {
    const change = byPath.get(directory);
    const isLarge = (descendantCounts.get(directory) ?? 0) > MAX_LISTED_PER_DIRECTORY;
    return isLarge && change !== undefined && !(change.before && change.after);
  };
  const listed = new Map<string, FileChange["kind"]>();
  for (const { path, before, after } of byPath.values()) {
    const group = foldersAbove(path).find(isCollapsed) ?? findGitDirectory(path);
    const [oldFile, newFile] = [omitDirectory(before), omitDirectory(after)];
    if (group) listed.set(`${group}/`, getKind(byPath.get(group)));
    else if (oldFile || newFile) listed.set(path, getKind({ before: oldFile, after: newFile }));
    else if (!descendantCounts.has(path)) listed.set(`${path}/`, getKind({ before, after }));
  }
  return [...listed].map(([path, kind]) => ({ path, kind }));
}

export function omitDirectory(state: State | undefined): State | undefined {
  return state?.kind === "directory" ? undefined : state;
}

function getKind(change: Omit<Change, "path"> | undefined): FileChange["kind"] {
  if (!change || (change.before && change.after)) return "modified";
  return change.after ? "added" : "deleted";
}
