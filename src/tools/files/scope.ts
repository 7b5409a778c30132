import picomatch from "picomatch";
import { ToolError } from "../../protocol/errors.ts";
import { statsAt } from "../../sandbox/files/disk.ts";
import { explained, refusal } from "../../sandbox/files/read.ts";
import type { Place, Workspace } from "../../sandbox/files/workspace.ts";
import { notFound } from "./not-found.ts";

/** Where to list or search. */
export interface Scope {
  path: string;
  isFolder: boolean;
  /** Present when a glob narrows the folder. */
  matches?: (path: string) => boolean;
}

/** Each star multiplies the time that a failing match takes. */
const TAME_GLOB = /^[^*()]*(?:\*+[^*()]*){0,4}$/;

/** Takes a file, a folder or a glob. A real name wins, since `[id].ts` is also a glob. */
export async function resolveScope(workspace: Workspace, given: string): Promise<Scope> {
  const exact = existing(workspace, given);
  if (exact) return exact;
  const { base, glob, isGlob } = picomatch.scan(given);
  const folder = isGlob ? existing(workspace, base) : undefined;
  if (!folder) throw await notFound(workspace, workspace.locate(isGlob ? base : given).path);
  if (!TAME_GLOB.test(glob)) throw new ToolError("VALIDATION_ERROR", "Use a simpler glob, like src/*.js.");
  // `*.js` means any such file, as it does in .gitignore and ripgrep.
  const isMatch = picomatch(glob, { dot: true, nocase: true, basename: !glob.includes("/"), windows: false });
  const prefix = folder.path === "." ? "" : `${folder.path}/`;
  return { ...folder, matches: (path) => isMatch(path.slice(prefix.length)) };
}

/** Throws when it is not. The rules themselves apply to each file that is then found. */
export function isInside(workspace: Workspace, given: string): true {
  locate(workspace, given);
  return true;
}

/** Models say "/" for the top of the workspace. */
function locate(workspace: Workspace, given: string): Place {
  return workspace.locate(given === "/" ? "." : given);
}

function existing(workspace: Workspace, given: string): Scope | undefined {
  const { path, access } = locate(workspace, given);
  try {
    const stats = statsAt(workspace.root, path);
    if (!stats) return undefined;
    if (!access.read) throw refusal(path, access);
    if (!stats.isFile() && !stats.isDirectory())
      throw new ToolError("VALIDATION_ERROR", `${path} is not an ordinary file.`);
    return { path, isFolder: stats.isDirectory() };
  } catch (error) {
    throw explained(error, path);
  }
}
