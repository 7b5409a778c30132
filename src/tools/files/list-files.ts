import { defineTool } from "../../host/define-tool.ts";
import { type Child, childrenOf, contentsOf, descendantsOf } from "../../sandbox/files/browse.ts";
import { statsAt } from "../../sandbox/files/disk.ts";
import { describeSize } from "../../sandbox/files/text.ts";
import type { Workspace } from "../../sandbox/files/workspace.ts";
import { PAGE_BYTES, takeLines } from "./page.ts";
import { isInside, resolveScope } from "./scope.ts";

/** Subfolders are opened while the whole listing stays within this. */
const OVERVIEW_BYTES = 1500;

export function listFilesTool(workspace: Workspace) {
  return defineTool({
    name: "list_files",
    description: "List files.",
    effect: "read",
    parameters: { type: "object", properties: { path: { type: "string", description: "Folder or glob" } } },
    authorize: ({ path = "." }) => isInside(workspace, path),
    async execute({ path: given = "." }) {
      const { path, isFolder, matches } = await resolveScope(workspace, given);
      if (!isFolder) return withSize(workspace, path);
      const lines = matches
        ? descendantsOf(workspace, path)
            .filter((child) => matches(child.path))
            .map(label)
            .toArray()
        : overview(workspace, path);
      if (lines.length === 0) return matches ? "[No files match.]" : "[The folder is empty.]";
      const shown = takeLines(
        lines.values().map((line) => withSize(workspace, line)),
        PAGE_BYTES / 2,
      );
      const omitted = lines.length - shown.length;
      return shown.sort().join("\n") + (omitted > 0 ? `\n[${omitted} more. Use a narrower glob, or search.]` : "");
    },
  });
}

function label({ path, isFolder }: Child): string {
  return isFolder ? `${path}/` : path;
}

/** The size of a file that takes more than one page steers a model to search it instead. */
function withSize({ root }: Workspace, line: string): string {
  try {
    const stats = statsAt(root, line);
    return stats?.isFile() && stats.size > PAGE_BYTES ? `${line} (${describeSize(stats.size)})` : line;
  } catch {
    return line;
  }
}

function bytesOf(children: Child[]): number {
  return children.reduce((sum, { path }) => sum + Buffer.byteLength(path) + 1, 0);
}

/** Nearest folders first, each shown whole or not at all, so that one huge folder cannot crowd out the rest. */
function overview(workspace: Workspace, folder: string): string[] {
  const queue = childrenOf(workspace, folder);
  let room = OVERVIEW_BYTES - bytesOf(queue);
  const lines: string[] = [];
  for (const child of queue) {
    const inner = child.isFolder && room > 0 ? contentsOf(workspace, child.path) : undefined;
    if (inner && inner.length > 0 && bytesOf(inner) <= room) {
      room -= bytesOf(inner);
      queue.push(...inner);
    } else {
      lines.push(child.isFolder && inner?.length !== 0 ? `${label(child)} (not listed)` : label(child));
    }
  }
  return lines;
}
