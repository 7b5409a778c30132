import {
  fchmodSync,
  fstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { posix } from "node:path";
import { codeOf, ToolError } from "../../protocol/errors.ts";
import { addXattrs, readXattrs, separateAcls, setAttributes, type Xattrs } from "../files/attributes.ts";
import {
  copyContent,
  type OutputFile,
  replaceAtomically,
  statsAt,
  withHandle,
  withName,
  withOutput,
} from "../files/disk.ts";
import { FileTree, getMode, getStatSignature } from "../files/file-tree.ts";
import { isForeign } from "../files/inode-index.ts";
import { foldersAbove, isWithin } from "../files/paths.ts";
import { tryLstat } from "../files/tree-scanner.ts";
import { captureState } from "../undo/capture.ts";
import { findGitDirectory } from "../undo/repositories.ts";
import { getIdentity, getStagedSignature, getStagedStats, type Layer } from "./layer.ts";
import { type MaskEntry, PLACEHOLDER_MODES } from "./mask.ts";
import { MAX_RELOCATED_BYTES, relocateBytes, relocateText } from "./relocate.ts";
import { tryListChildren } from "./staged-entries.ts";

/** The path changed again meanwhile, and a later update will copy it. */
const RACE_ERRORS = ["ENOENT", "ENOTDIR", "ELOOP", "CONFLICT", "EEXIST", "ENOTEMPTY", "EISDIR", "EINVAL", "ESTALE"];

function getContentVersion(stats: Stats | undefined): string {
  return `${stats?.size}:${stats?.mtimeMs}`;
}

/** Copies entries of the workspace into the view. Writing through the view raises the events that servers reload on. */
export class ViewWriter implements Disposable {
  readonly #layer: Layer;
  readonly #view: FileTree;
  readonly #written = new Map<string, { stats?: Stats; isContested: boolean }>();
  /** The size and modification time with which each file was written. */
  readonly #writtenVersions = new Map<string, string>();

  constructor(layer: Layer) {
    this.#layer = layer;
    this.#view = new FileTree(layer.viewRoot);
  }

  /** Makes the view show `path` as the workspace and the mask have it. */
  copyPath(path: string, isContested = false): void {
    const { workspace, mask } = this.#layer;
    if (this.#written.has(path) || foldersAbove(path).some((directory) => mask.has(directory))) return;
    try {
      const stats = statsAt(workspace.root, path);
      const entry = mask.get(path) ?? this.#getImplicitMaskEntry(path, stats);
      if ((stats || entry) && !this.#view.getStats(posix.dirname(path))?.isDirectory()) this.#createParents(path);
      if (entry) this.#writeMaskEntry(path, entry);
      else if (!stats) this.removePath(path);
      else if (stats.isDirectory()) this.#copyDirectory(path, stats);
      else this.#copyFile(path, stats);
      if (!stats && !entry) this.#writtenVersions.set(path, getContentVersion(undefined));
      this.#written.set(path, { stats, isContested });
    } catch (error) {
      if (codeOf(error) === "EACCES") {
        this.#writeMaskEntry(path, { hidden: "file" });
        this.#written.set(path, { stats: tryLstat(workspace.root, path), isContested });
      } else if (!RACE_ERRORS.includes(codeOf(error) ?? "")) throw error;
    }
  }

  /** Sets the baselines, once the directories have their final modes. */
  [Symbol.dispose](): void {
    this.#view[Symbol.dispose]();
    using staged = new FileTree(this.#layer.stagedRoot);
    for (const [path, { stats, isContested }] of this.#written) {
      const stagedStats = getStagedStats(staged.getStats(path));
      // A watcher may have changed the file in response to this write, and that change has yet to be committed.
      const writtenVersion = this.#writtenVersions.get(path);
      const isChanged = writtenVersion !== undefined && writtenVersion !== getContentVersion(stagedStats);
      const stagedSignature = isChanged ? undefined : getStagedSignature(stagedStats);
      const state = stagedStats?.isDirectory() ? captureState(staged, path, stagedStats) : undefined;
      this.#layer.baselines.set(path, {
        stagedSignature,
        stagedIdentity: getIdentity(stagedStats),
        workspaceSignature: getStatSignature(stats),
        owner: stats && isForeign(stats) ? [stats.uid, stats.gid] : undefined,
        state,
        isContested,
      });
    }
  }

  /** Covers what the index has not seen yet, and what it does not scan. */
  #getImplicitMaskEntry(path: string, stats: Stats | undefined): MaskEntry | undefined {
    if (!stats || stats.isSymbolicLink()) return undefined;
    const isReadable =
      (stats.isFile() || stats.isDirectory()) && this.#layer.workspace.access(path, stats.isDirectory()).read;
    return isReadable ? undefined : { hidden: stats.isDirectory() ? "directory" : "file" };
  }

  /** Without its entries. A substitute may lie in a directory that the workspace lacks. */
  #createParents(path: string): void {
    for (const directory of foldersAbove(path).filter((directory) => !this.#view.getStats(directory)?.isDirectory())) {
      const stats = statsAt(this.#layer.workspace.root, directory);
      this.#createDirectory(directory);
      if (stats?.isDirectory()) this.#copyDirectory(directory, stats);
      this.#written.set(directory, { stats, isContested: false });
    }
  }

  removePath(path: string): void {
    const { baselines } = this.#layer;
    const isDirectory = this.#view.getStats(path)?.isDirectory();
    this.#view.remove(path);
    if (isDirectory) for (const other of baselines.keys()) if (isWithin(other, path)) baselines.delete(other);
  }

  #createDirectory(path: string): void {
    this.removePath(path);
    withName(this.#view.root, path, (name) => mkdirSync(name, 0o700));
  }

  #writeMaskEntry(path: string, entry: MaskEntry): void {
    if ("substitute" in entry) {
      const mode = this.#getViewMode(path, 0o644, false);
      this.#writeFile(path, ({ descriptor }) => {
        writeFileSync(descriptor, readFileSync(entry.substitute));
        fchmodSync(descriptor, mode);
      });
    } else if (entry.hidden === "file") {
      this.#writeFile(path, ({ descriptor }) => fchmodSync(descriptor, PLACEHOLDER_MODES.file));
    } else {
      this.#createDirectory(path);
      this.#view.deferMode(path, PLACEHOLDER_MODES.directory);
    }
  }

  #copyDirectory(path: string, stats: Stats): void {
    const { root } = this.#layer.workspace;
    const isNew = !this.#view.getStats(path)?.isDirectory();
    if (isNew) this.#createDirectory(path);
    const mode = this.#getViewMode(path, getMode(stats), true);
    const { acls, others } = separateAcls(withHandle(root, path, readXattrs));
    withHandle(this.#view.root, path, (pinned) => setAttributes(pinned, { mode: mode | 0o700, xattrs: others }));
    this.#addAcls(path, acls);
    this.#view.deferMode(path, mode);
    using source = new FileTree(root);
    if (isNew) for (const child of tryListChildren(source, path)) this.copyPath(child);
  }

  #copyFile(path: string, stats: Stats): void {
    const { workspace, commandRoot } = this.#layer;
    const { root } = workspace;
    if (stats.isSymbolicLink()) {
      const target = withName(root, path, (name) => readlinkSync(name));
      this.#replace(path, (temporary) => symlinkSync(relocateText(target, root, commandRoot), temporary));
      return;
    }
    const getStagedVersion = () => getContentVersion(tryLstat(this.#layer.stagedRoot, path));
    const previousVersion = getStagedVersion();
    new FileTree(root).read(path, stats, (input) => {
      const { acls, others } = separateAcls(readXattrs(input.pinned));
      const isScript =
        commandRoot !== root && stats.size <= MAX_RELOCATED_BYTES && /(?:^|\/)bin\/[^/]+$|\.pth$/.test(path);
      const relocated = isScript && relocateBytes(readFileSync(input.descriptor), root, commandRoot);
      const mode = this.#getViewMode(path, getMode(stats), false);
      const fill = (output: OutputFile) => {
        if (relocated) writeFileSync(output.descriptor, relocated);
        else copyContent(input, output);
        setAttributes(output.pinned, { mode, xattrs: others, mtimeMs: stats.mtimeMs });
        this.#writtenVersions.set(path, getContentVersion(fstatSync(output.descriptor)));
      };
      if (this.#layer.kind === "copy" && previousVersion === getContentVersion(undefined)) {
        withName(this.#view.root, path, (name) => withOutput(name, "wx", fill));
      } else if (relocated || !this.#tryRewrite(path, stats, fill)) {
        this.#writeFile(path, (output) => {
          fill(output);
          // A job has written the file meanwhile, which the next commit reports as a conflict.
          if (previousVersion !== getStagedVersion() && this.#view.getStats(path)?.isFile())
            throw new ToolError("CONFLICT", path);
        });
      }
      this.#addAcls(path, acls);
    });
  }

  #addAcls(path: string, acls: Xattrs): void {
    if (Object.keys(acls).length > 0) withHandle(this.#layer.stagedRoot, path, (pinned) => addXattrs(pinned, acls));
  }

  /** A file that kept its inode in the workspace keeps it in the view, where a job may have it open for writing. */
  #tryRewrite(path: string, stats: Stats, fill: (output: OutputFile) => void): boolean {
    const baseline = this.#layer.baselines.get(path);
    const staged = statsAt(this.#layer.stagedRoot, path);
    const isSameFile =
      baseline?.workspaceSignature.startsWith(`${stats.ino}:`) && baseline.stagedIdentity === getIdentity(staged);
    if (!isSameFile || !staged?.isFile() || staged.nlink > 1 || !(staged.mode & 0o200)) return false;
    try {
      withHandle(this.#view.root, path, (pinned) => withOutput(pinned, "r+", fill));
      return true;
    } catch (error) {
      if (codeOf(error) === "ETXTBSY") return false;
      throw error;
    }
  }

  /** A copy has no read-only mounts, so its protected entries lose their write permissions instead. */
  #getViewMode(path: string, mode: number, isDirectory: boolean): number {
    const { kind, workspace } = this.#layer;
    const isWritable =
      workspace.newRepositories.has(findGitDirectory(path) ?? "") ||
      workspace.access(path, isDirectory).write === "yes";
    return kind === "overlay" || isWritable ? mode : mode & ~0o222;
  }

  #writeFile(path: string, fill: (output: OutputFile) => void): void {
    this.#replace(path, (temporary) => withOutput(temporary, "wx", fill));
  }

  #replace(path: string, create: (temporary: string) => void): void {
    if (this.#view.getStats(path)?.isDirectory()) this.removePath(path);
    replaceAtomically(this.#view.root, path, create);
  }
}
