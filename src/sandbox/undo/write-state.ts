import * as fs from "node:fs";
import { basename, dirname } from "node:path";
import { codeOf } from "../../protocol/errors.ts";
import { type Attributes, setAttributes, trySetOwner } from "../files/attributes.ts";
import {
  copyContent,
  type OpenFile,
  type OutputFile,
  replaceAtomically,
  withHandle,
  withName,
  withOutput,
} from "../files/disk.ts";
import { FileTree } from "../files/file-tree.ts";
import type { Contents } from "./contents.ts";
import type { Change, State } from "./state.ts";

export interface SourcedChange extends Change {
  /** A file with the content of `after` that may be moved. Without it, the content is read from the history. */
  source?: string;
}

/** Changes one path from `before` to `after`. A file is replaced atomically, unless the change is `inPlace`. */
export function writeState(tree: FileTree, change: SourcedChange, contents: Contents): void {
  const { path, before, after } = change;
  const [wasDirectory, isDirectory] = [before?.kind === "directory", after?.kind === "directory"];
  if (before && (!after || wasDirectory !== isDirectory)) {
    withName(tree.root, path, (name) => (wasDirectory ? fs.rmdirSync(name) : fs.unlinkSync(name)));
  }
  if (after?.kind === "file") {
    writeFile(tree.root, change, after, contents);
  } else if (after?.kind === "link") {
    replaceAtomically(tree.root, path, (temporary) => {
      fs.symlinkSync(after.target, temporary);
      if (after.owner) trySetOwner(fs.lchownSync, temporary, after.owner);
    });
  } else if (after?.kind === "directory") {
    if (!wasDirectory) withName(tree.root, path, (name) => fs.mkdirSync(name, 0o700));
    withHandle(tree.root, path, (pinned) => setAttributes(pinned, { ...after, mode: after.mode | 0o700 }));
    tree.deferMode(path, after.mode);
  }
}

function writeFile(root: string, change: SourcedChange, after: State & { kind: "file" }, contents: Contents): void {
  const { path, before, source, inPlace } = change;
  const fill = (output: OutputFile) => {
    if (source) readSource(source, (input) => copyContent(input, output));
    else contents.copyTo(output, after.content);
    setAttributes(output.pinned, after);
    if (before || !source) fs.fsyncSync(output.descriptor);
  };
  if (inPlace) {
    withHandle(root, path, (pinned) => {
      const isContentEqual = before?.kind === "file" && before.content === after.content;
      if (isContentEqual) setAttributes(pinned, after);
      else withOutput(pinned, "r+", fill);
    });
    return;
  }
  if (source && tryMove(root, path, source, after, before !== undefined)) return;
  replaceAtomically(root, path, (temporary) => withOutput(temporary, "wx", fill));
}

/** Opens the file at the absolute path `source` for reading, whatever its mode. */
export function readSource<T>(source: string, use: (file: OpenFile) => T): T {
  return new FileTree(dirname(source)).read(basename(source), fs.lstatSync(source), use);
}

/** Returns false if `source` is on another file system. */
function tryMove(root: string, path: string, source: string, attributes: Attributes, isReplacement: boolean): boolean {
  // Without this, a power cut could leave an empty file in place of the old one.
  if (isReplacement) readSource(source, ({ descriptor }) => fs.fsyncSync(descriptor));
  setAttributes(source, attributes);
  try {
    withName(root, path, (name) => fs.renameSync(source, name));
    return true;
  } catch (error) {
    if (codeOf(error) === "EXDEV") return false;
    throw error;
  }
}
