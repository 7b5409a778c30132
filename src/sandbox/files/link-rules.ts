import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Permissions } from "../../protocol/agent-profile.ts";
import { tryRead } from "../try-read.ts";
import { listOriginalNames, listOriginalPaths } from "./copy-names.ts";
import { isWithin, relativeTo } from "./paths.ts";
import { isDirectoryAt, realPath } from "./real-path.ts";
import { type Access, createRules, type Rules, stricter } from "./rules.ts";

export interface ProtectedLink {
  path: string;
  /** Relative to the workspace, and free of links. */
  target: string;
  /** Whether the link is unreadable, and so are the copies of `target`. */
  isHidden: boolean;
}

/** The rules that name paths. What a grant merely does not include says nothing about the target of a link. */
export function createNameRules({ read }: Permissions): Rules {
  return createRules({ permissions: { read: ["**", ...read.filter((glob) => glob.startsWith("!"))], write: ["**"] } });
}

/** Resolves those of the symbolic links `paths` whose names are protected, such as `.env` or a git hook. */
export function resolveProtectedLinks(root: string, paths: Iterable<string>, rules: Rules[]): ProtectedLink[] {
  const isProtected = (path: string, isDirectory: boolean) =>
    rules.every((getAccess) => getAccess(path, isDirectory).why);
  return [...paths].flatMap((path) => {
    if (!isProtected(path, false) && !isProtected(path, true)) return [];
    const absolute = realPath(join(root, path));
    const [target, isDirectory] = [relativeTo(root, absolute), isDirectoryAt(absolute)];
    if (!target || target === "." || !isProtected(path, isDirectory)) return [];
    return [{ path, target, isHidden: rules.every((getAccess) => !getAccess(path, isDirectory).read) }];
  });
}

/** The access to `path`, which is at most that to each protected link that leads to it, or hidden link to its original. */
export function getAccessThroughLinks(
  links: ProtectedLink[],
  rules: Rules,
  path: string,
  isDirectory?: boolean,
): Access {
  let access = rules(path, isDirectory);
  let originals: string[] | undefined;
  for (const link of links) {
    if (link.isHidden) originals ??= listOriginalPaths(path);
    let linked = isWithin(path, link.target) ? path : undefined;
    if (link.isHidden) linked ??= originals?.find((original) => isWithin(original, link.target));
    if (linked) access = stricter(access, rules(link.path + linked.slice(link.target.length), isDirectory));
  }
  return access;
}

/** Returns the paths, free of links, at which a copy of `target` may exist. */
export function listCopyPaths(root: string, target: string): string[] {
  const names = target.split("/");
  return names
    .flatMap((name, index) =>
      (tryRead(() => readdirSync(join(root, ...names.slice(0, index)))) ?? [])
        .filter((sibling) => listOriginalNames(sibling).includes(name))
        .map((sibling) => names.with(index, sibling).join("/")),
    )
    .filter((path) => realPath(join(root, path)) === join(root, path));
}
