import { randomUUID } from "node:crypto";
import { readFileSync, type Stats, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ACL_SOURCE_XATTR, readXattrs, separateAcls, type Xattrs } from "../files/attributes.ts";
import { copyContent, statsAt, withHandle, withOutput } from "../files/disk.ts";
import { type FileTree, getMode } from "../files/file-tree.ts";
import { relativeTo } from "../files/paths.ts";
import { captureState } from "../undo/capture.ts";
import { hashFile } from "../undo/contents.ts";
import type { State } from "../undo/state.ts";
import { readSource } from "../undo/write-state.ts";
import type { Layer } from "./layer.ts";
import { MAX_RELOCATED_BYTES, relocateBytes, relocateText } from "./relocate.ts";

/** A staged entry as the workspace would get it. */
export interface StagedVersion {
  after?: State;
  /** A file with the content of `after`, which no command can change. */
  source?: string;
}

/** Captures the staged entry `path`. Unless the layer `isDiscarded` afterwards, a file is copied out of it first. */
export function captureStaged(
  layer: Layer,
  staged: FileTree,
  path: string,
  stats: Stats | undefined,
  isDiscarded: boolean,
): StagedVersion {
  const { commandRoot, workspace } = layer;
  if (!stats?.isFile() || isDiscarded) {
    const state = captureState(staged, path, stats);
    if (state?.kind === "link")
      return { after: { kind: "link", target: relocateText(state.target, commandRoot, workspace.root) } };
    if (state?.kind === "file") return { after: { ...state, owner: undefined }, source: join(staged.root, path) };
    if (state?.kind !== "directory") return { after: state };
    return {
      after: {
        ...state,
        owner: undefined,
        xattrs: state.xattrs && resolveAclSource(workspace.root, path, state.xattrs),
      },
    };
  }
  const source = join(layer.temporaryDirectory, randomUUID());
  const attributes = staged.read(path, stats, (input) => {
    if (!input.stats.isFile()) throw Object.assign(new Error(`${path} is no longer a file.`), { code: "ENOENT" });
    const isRelocatable = commandRoot !== workspace.root && stats.size <= MAX_RELOCATED_BYTES;
    const relocated = isRelocatable && relocateBytes(readFileSync(input.descriptor), commandRoot, workspace.root);
    withOutput(source, "wx", (output) =>
      relocated ? writeFileSync(output.descriptor, relocated) : copyContent(input, output),
    );
    return { mode: getMode(stats), xattrs: readXattrs(input.pinned), mtimeMs: stats.mtimeMs };
  });
  return { after: { kind: "file", content: readSource(source, hashFile), ...attributes }, source };
}

/** Replaces the reference that a renamed directory has to its ACLs. Once the source is gone, `path` has them. */
function resolveAclSource(root: string, path: string, { [ACL_SOURCE_XATTR]: reference, ...xattrs }: Xattrs): Xattrs {
  if (reference === undefined) return xattrs;
  const source = relativeTo(root, Buffer.from(reference, "base64").toString().replaceAll("\0", ""));
  const directory = [source, path].find((candidate) => candidate && statsAt(root, candidate)?.isDirectory());
  return directory ? { ...separateAcls(withHandle(root, directory, readXattrs)).acls, ...xattrs } : xattrs;
}

/** Returns `version` with the content `bytes`. */
export function replaceContent(layer: Layer, { after }: StagedVersion, bytes: Buffer): StagedVersion {
  const source = join(layer.temporaryDirectory, randomUUID());
  writeFileSync(source, bytes, { flag: "wx", mode: 0o600 });
  return { after: after?.kind === "file" ? { ...after, content: readSource(source, hashFile) } : after, source };
}
