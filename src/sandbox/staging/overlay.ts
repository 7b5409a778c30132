import { mkdirSync, type Stats } from "node:fs";
import { join, posix } from "node:path";
import { setAttributes } from "../files/attributes.ts";
import { removeTree } from "../files/file-tree.ts";
import { foldersAbove } from "../files/paths.ts";
import type { Restriction } from "../files/restrictions.ts";
import type { Workspace } from "../files/workspace.ts";
import { findGitDirectory } from "../undo/repositories.ts";
import { type Mask, readParentAttributes, writeMaskLayer } from "./mask.ts";
import type { MountNamespace } from "./mount-namespace.ts";

/** Past this, only repositories are mounted read-only. Other protected paths can then be written, and are rejected. */
const MAX_BINDS = 256;
const MAX_PRECOPIED = { files: 100, bytes: 4 << 20 };

/** The overlay of one stage: the workspace at the bottom, a mask above it, and a new upper directory at each mount. */
export class Overlay {
  readonly upperDirectory: string;
  readonly #directory: string;
  readonly #namespace: MountNamespace;
  readonly #workspace: Workspace;
  #written: { mask: Mask; key: string } | undefined;

  constructor(directory: string, namespace: MountNamespace, workspace: Workspace) {
    this.upperDirectory = join(directory, "changes/upper");
    this.#directory = directory;
    this.#namespace = namespace;
    this.#workspace = workspace;
  }

  get viewRoot(): string {
    return this.#namespace.viewRoot;
  }

  get isUsable(): boolean {
    return this.#namespace.isRunning;
  }

  /** Returns false where an overlay cannot be mounted, or could not be written. */
  async mount(mask: Mask, restrictions: Restriction[]): Promise<boolean> {
    const { root, newRepositories } = this.#workspace;
    if (this.#hasUnmappedDirectory()) return false;
    this.#writeMask(mask);
    for (const name of ["upper", "work"]) mkdirSync(join(this.#directory, "changes", name), { recursive: true });
    for (const attributes of readParentAttributes(root, []).values()) setAttributes(this.upperDirectory, attributes);

    // In a repository that the run created, settings are checked by their content instead.
    const visible = restrictions.filter(({ path, level }) => {
      return level !== "hidden" && !(level === "read" && newRepositories.has(findGitDirectory(path) ?? ""));
    });
    const mounted =
      visible.length <= MAX_BINDS ? visible : visible.filter(({ path }) => findGitDirectory(path) === path);
    const binds = mounted.map(({ path, level }) => ({ path, isWritable: level === "write" }));
    if (binds[0]?.path !== ".") binds.unshift({ path: ".", isWritable: true });
    // `volatile` omits a sync of the whole file system at each unmount.
    const options = "lowerdir=mask:lower,upperdir=changes/upper,workdir=changes/work,userxattr,volatile";
    return (await this.#namespace.send({ type: "mount", options, binds })) === undefined;
  }

  /** Makes changes to the workspace visible at each path that commands have not changed. */
  async dropCaches(): Promise<void> {
    await this.#namespace.send({ type: "drop-caches" });
  }

  async unmount(): Promise<void> {
    await this.#namespace.send({ type: "unmount" });
    removeTree(join(this.#directory, "changes"));
  }

  /**
   * The files to copy into the upper directory ahead of a command. The kernel's own copy would separate a file from its
   * hard links without a trace, and fails for a file whose owner or group is not mapped in the user namespace.
   * Those that `command` names are always copied, and others up to a limit.
   */
  listFilesToPrecopy(mask: Mask, command: string): string[] {
    const { index, access } = this.#workspace;
    const linked = index.inodes
      .listHardLinkGroups()
      .flatMap(({ paths, stats }) => paths.map((path) => [path, stats] as const));
    const foreign = [...index.inodes.foreignEntries].filter(
      ([path, stats]) =>
        stats.isFile() && !foldersAbove(path).some((parent) => index.inodes.foreignEntries.has(parent)),
    );
    const words = new Set(command.split(/[^\p{L}\p{N}._-]+/u));
    const isNamed = (path: string) => words.has(posix.basename(path));
    const budget = { ...MAX_PRECOPIED };
    const fitsBudget = ({ size }: Stats) => {
      if (budget.files === 0 || size > budget.bytes) return false;
      budget.files--;
      budget.bytes -= size;
      return true;
    };
    return [...new Map([...linked, ...foreign])]
      .filter(
        ([path, stats]) => !mask.has(path) && access(path).write === "yes" && (isNamed(path) || fitsBudget(stats)),
      )
      .map(([path]) => path);
  }

  /** Nothing can be written below a directory whose owner or group is not mapped, as in a project of a shared group. */
  #hasUnmappedDirectory(): boolean {
    const { foreignEntries } = this.#workspace.index.inodes;
    return foreignEntries.entries().some(([path, stats]) => {
      const isParentForeign = path !== "." && foreignEntries.has(posix.dirname(path));
      return (stats.isDirectory() || isParentForeign) && isWritable(stats);
    });
  }

  #writeMask(mask: Mask): void {
    if (this.#written?.mask === mask) return;
    const parents = readParentAttributes(this.#workspace.root, mask.keys());
    const key = JSON.stringify([...mask, ...parents]);
    if (key !== this.#written?.key) {
      this.#written = undefined;
      removeTree(join(this.#directory, "mask"));
      writeMaskLayer(join(this.#directory, "mask"), mask, parents);
    }
    this.#written = { mask, key };
  }
}

/** Whether a process of this user that has no capabilities may write. */
function isWritable({ uid, gid, mode }: Stats): boolean {
  if (uid === process.geteuid?.()) return (mode & 0o200) !== 0;
  return (mode & (process.getgroups?.().includes(gid) ? 0o020 : 0o002)) !== 0;
}
