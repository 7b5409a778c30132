import { posix } from "node:path";
import { ToolError } from "../../protocol/errors.ts";
import { descendantsOf } from "../../sandbox/files/browse.ts";
import type { Workspace } from "../../sandbox/files/workspace.ts";

const MAX_CANDIDATES = 20_000;

/** The error for a missing path. It names the nearest real ones, and leaves the choice to the model. */
export async function notFound(workspace: Workspace, path: string): Promise<ToolError> {
  const { distance } = await import("fastest-levenshtein");
  const wanted = posix.parse(path.toLowerCase());
  const tolerance = Math.max(1, Math.floor(wanted.name.length / 3));
  const nearest = descendantsOf(workspace, ".")
    .take(MAX_CANDIDATES)
    .map((candidate) => {
      const { base, name } = posix.parse(candidate.path.toLowerCase());
      return { path: candidate.path, gap: Math.min(distance(base, wanted.base), distance(name, wanted.name) + 1) };
    })
    .filter(({ gap }) => gap <= tolerance)
    .map((candidate) => ({ ...candidate, pathGap: distance(candidate.path, path) }))
    .toArray()
    .sort((a, b) => a.gap - b.gap || a.pathGap - b.pathGap)
    .slice(0, 3)
    .map((candidate) => candidate.path);
  const hint = nearest.length > 0 ? `Did you mean ${nearest.join(" or ")}?` : "Use list_files to see what does.";
  return new ToolError("NOT_FOUND", `${path} does not exist. ${hint}`);
}
