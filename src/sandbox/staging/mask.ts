import { linkSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Attributes, setAttributes, setOpaque } from "../files/attributes.ts";
import { FileTree } from "../files/file-tree.ts";
import { foldersAbove } from "../files/paths.ts";
import { isDirectoryAt } from "../files/real-path.ts";
import type { Restriction } from "../files/restrictions.ts";
import { captureState } from "../undo/capture.ts";

/** An empty, unreadable file; an empty directory; or the content of the file `substitute`. */
export type MaskEntry = { hidden: "file" | "directory" } | { substitute: string };

/** What commands see in place of the workspace's own entries, by path. */
export type Mask = Map<string, MaskEntry>;

export const PLACEHOLDER_MODES = { file: 0, directory: 0o555 };

/** `substitutes` maps a path to the file that replaces it, or to null if it is hidden. */
export function createMask(root: string, restrictions: Restriction[], substitutes: Map<string, string | null>): Mask {
  const hide = (isDirectory: boolean): MaskEntry => ({ hidden: isDirectory ? "directory" : "file" });
  const mask: Mask = new Map();
  for (const [path, substitute] of substitutes) {
    mask.set(path, substitute === null ? hide(isDirectoryAt(join(root, path))) : { substitute });
  }
  for (const { path, isDirectory, level } of restrictions) if (level === "hidden") mask.set(path, hide(isDirectory));
  return new Map([...mask].filter(([path]) => !foldersAbove(path).some((directory) => mask.has(directory))));
}

/** The attributes of each directory above a masked path. In an overlay, those of the topmost layer count. */
export function readParentAttributes(root: string, paths: Iterable<string>): Map<string, Attributes> {
  const directories = new Set([".", ...Iterator.from(paths).flatMap(foldersAbove)]);
  using tree = new FileTree(root);
  const entries = [...directories].map((path): [string, Attributes] => {
    const state = captureState(tree, path, tree.getStats(path));
    return [path, state?.kind === "directory" ? { mode: state.mode, xattrs: state.xattrs } : { mode: 0o755 }];
  });
  return new Map(entries);
}

/** Writes `mask` as an overlay layer into the new `directory`. `parents` lists outer directories first. */
export function writeMaskLayer(directory: string, mask: Mask, parents: Map<string, Attributes>): void {
  for (const path of parents.keys()) mkdirSync(join(directory, path));
  for (const [path, entry] of mask) {
    const target = join(directory, path);
    if ("substitute" in entry) {
      linkSync(entry.substitute, target);
    } else if (entry.hidden === "file") {
      writeFileSync(target, "", { mode: PLACEHOLDER_MODES.file });
    } else {
      mkdirSync(target);
      setOpaque(target);
      setAttributes(target, { mode: PLACEHOLDER_MODES.directory });
    }
  }
  for (const [path, attributes] of [...parents].reverse()) setAttributes(join(directory, path), attributes);
}
