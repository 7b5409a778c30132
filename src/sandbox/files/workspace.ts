import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Permissions } from "../../protocol/agent-profile.ts";
import { CallwrightError, codeOf, messageOf, ToolError } from "../../protocol/errors.ts";
import { relativeTo, whyRefused } from "./paths.ts";
import { isDirectoryAt, realPath } from "./real-path.ts";
import { type Access, createRules, type Rules, stricter } from "./rules.ts";
import { WorkspaceIndex } from "./workspace-index.ts";

export { realPath };

export interface WorkspaceOptions {
  /** Made if it is missing, unless the run may write nothing. */
  root: string;
  permissions: Permissions;
  /** Callwright's own folder. It is out of reach, also when it lies inside the workspace. */
  home: string;
  readOnly?: boolean;
}

/** Where a path really leads, whether or not anything is there yet. */
export interface Place {
  /** Relative to the workspace, with forward slashes and no links. */
  path: string;
  access: Access;
}

/** Dispose of it to stop watching its directories. */
export interface Workspace extends Disposable {
  /** Absolute, with no links. */
  readonly root: string;
  /** Whether nothing at all may be written. */
  readonly readOnly: boolean;
  /** The rules, for a path that is already relative and free of links. */
  access: Rules;
  /** Follows a path that the model gave. Throws a ToolError when it leads outside. */
  locate(given: string): Place;
  /** The `.git` folders that the run made itself, and so may go on changing. */
  readonly newRepositories: Set<string>;
  readonly index: WorkspaceIndex;
}

export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const { permissions } = options;
  const home = realPath(options.home);
  const readOnly = options.readOnly === true || permissions.write.length === 0;
  const root = prepareRoot(options.root, home, readOnly);
  const newRepositories = new Set<string>();
  const rules = createRules({ permissions, readOnly, home: relativeTo(root, home), newRepositories });
  const index = new WorkspaceIndex(root, rules, permissions);
  const access: Rules = (path, isFolder) => index.getAccess(path, isFolder);

  function locate(given: string): Place {
    if (given.includes("\0") || !given.isWellFormed()) throw new ToolError("VALIDATION_ERROR", "That is not a path.");
    const real = realPath(resolve(root, given));
    const path = relativeTo(root, real);
    if (!path || /^~(?:\/|$)/.test(given)) {
      throw new ToolError("NOT_AUTHORIZED", "That path is outside the workspace. Use a relative path, like notes.txt.");
    }
    index.refreshNames();
    const isFolder = isDirectoryAt(real);
    return { path, access: stricter(access(path, isFolder), access(relativeTo(root, given) ?? path, isFolder)) };
  }

  return { root, readOnly, access, locate, newRepositories, index, [Symbol.dispose]: () => index[Symbol.dispose]() };
}

function prepareRoot(given: string, home: string, readOnly: boolean): string {
  const root = realPath(given);
  const refuse = (why: string) =>
    new CallwrightError("WORKSPACE_REFUSED", `${root} ${why}. Name a project folder with --workspace.`);
  const why = whyRefused(root, { userHome: realPath(homedir()), home });
  if (why) throw refuse(`${why}, so it cannot be a workspace`);
  if (readOnly && !existsSync(root)) throw refuse("does not exist");
  try {
    mkdirSync(root, { recursive: true });
  } catch (error) {
    throw refuse(codeOf(error) === "EEXIST" ? "is not a folder" : `cannot be made (${messageOf(error)})`);
  }
  return root;
}
