import { readdirSync } from "node:fs";
import { join } from "node:path";
import { searchPath } from "../confine/toolchains.ts";
import { statsAt } from "../files/disk.ts";
import { comparePaths, removeTree } from "../files/file-tree.ts";
import type { Restriction } from "../files/restrictions.ts";
import type { Workspace } from "../files/workspace.ts";
import { GitMask } from "../git/git-mask.ts";
import { writeSystemExcludes } from "../git/system-config.ts";
import { getDirectoryKey } from "../undo/history.ts";
import type { Undo } from "../undo/undo.ts";
import { type CommitResult, commitLayer } from "./commit.ts";
import type { Layer } from "./layer.ts";
import { createMask, type Mask } from "./mask.ts";
import { MountNamespace } from "./mount-namespace.ts";
import { Overlay } from "./overlay.ts";
import { createStageDirectory } from "./stage-directory.ts";
import { isOutdated, listMaskChanges, listStalePaths } from "./view-updates.ts";
import { ViewWriter } from "./view-writer.ts";

/** `relocated-copy` is a copy that commands see at its own path, as they must where there are no mounts. */
export type StagingMode = "overlay" | "copy" | "relocated-copy";

export interface StageOptions {
  workspace: Workspace;
  undo: Undo;
  /** Absolute, with no symbolic links. */
  home: string;
  /** An overlay gives way to a copy where it cannot be mounted. */
  mode: StagingMode;
  /** Called with each commit, while the `source` files of its rejections exist. */
  onCommit(result: CommitResult): void;
}

/** The jobs that are running: none, only ones that listen on a port, or others too. */
export type Activity = "none" | "servers" | "commands";

/**
 * Commands never write to the workspace. They work on a view of it, and their changes are checked, recorded and applied
 * afterwards. While jobs run, changes flow in both directions. Calls must not overlap.
 */
export class Stage implements AsyncDisposable {
  /** The directory that the sandbox shows at `commandRoot`. */
  readonly directory: string;
  readonly commandRoot: string;
  /** Holds the system-wide git settings of commands. */
  readonly gitConfigDirectory: string;
  /** The command line prefix with which a sandbox receives the overlay. */
  readonly launcher: string[];
  readonly #options: StageOptions;
  readonly #resources: AsyncDisposableStack;
  readonly #temporaryDirectory: string;
  readonly #gitMask: GitMask;
  #overlay: Overlay | undefined;
  #layer: Layer | undefined;
  #hasUncommittedWork = false;
  #activity: Activity = "none";
  #scannedRepositories = new Set<string>();
  #latestMask: { restrictions: Restriction[]; key: string; mask: Mask } | undefined;
  /** The paths that changed in the workspace and have not been copied into the view. */
  #pendingPaths = new Set<string>();
  /** Contested paths that the latest command may overwrite. An older job may not, so they are contested again after it. */
  readonly #suspendedContests = new Set<string>();

  static async open(options: StageOptions): Promise<Stage> {
    const { home, workspace, mode } = options;
    await using resources = new AsyncDisposableStack();
    const directory = createStageDirectory(home, workspace.root, resources);
    const namespace = mode === "overlay" ? await MountNamespace.open(directory, searchPath(workspace.root)) : undefined;
    return new Stage(options, directory, resources.use(namespace), resources.move());
  }

  private constructor(
    options: StageOptions,
    directory: string,
    namespace: MountNamespace | undefined,
    resources: AsyncDisposableStack,
  ) {
    const { workspace, home, mode } = options;
    this.directory = join(directory, "workspace");
    this.commandRoot = mode === "relocated-copy" ? this.directory : workspace.root;
    this.gitConfigDirectory = join(directory, "git");
    this.launcher = namespace?.launcher ?? [];
    this.#options = options;
    this.#resources = resources;
    this.#temporaryDirectory = join(directory, "temporary");
    this.#overlay = namespace && new Overlay(directory, namespace, workspace);
    const cacheDirectory = join(home, "cache", "git", getDirectoryKey(workspace.root));
    this.#gitMask = new GitMask({ root: workspace.root, access: workspace.access, cacheDirectory });
  }

  /** False once the process that mounts the overlay has been killed. */
  get isUsable(): boolean {
    return this.#overlay?.isUsable ?? true;
  }

  /** Does the slow part of the first `beginCommand`, so that it can overlap with the sandbox's start. */
  async prefetch(): Promise<void> {
    await this.#options.workspace.index.prefetch();
    await this.#computeMask();
  }

  /** Brings the view up to date for a new command. */
  async beginCommand(command: string, activity: Activity): Promise<void> {
    const { workspace, undo } = this.#options;
    await this.commit(activity);
    undo.checkNewRepositories();
    // Whatever changes from here on counts as a conflict. File times have a finer resolution than this clock.
    const startedAtMs = Date.now() + 1;
    if (this.#layer) {
      await this.#updateView(this.#layer, activity, listStalePaths(this.#layer));
      for (const [path, baseline] of this.#layer.baselines) {
        if (baseline.isContested && activity !== "none") this.#suspendedContests.add(path);
        baseline.isContested = false;
      }
      this.#layer.workspaceChanges.clear();
      this.#layer.startedAtMs = startedAtMs;
    } else {
      workspace.index.takeChanges();
      this.#pendingPaths.clear();
      this.#layer = await this.#openLayer(command, startedAtMs);
    }
    this.#hasUncommittedWork = true;
  }

  /** Applies what commands have changed so far. */
  async commit(activity: Activity): Promise<void> {
    this.#activity = activity;
    const layer = this.#layer;
    if (!layer || !this.#hasUncommittedWork) return;
    const isFinal = activity === "none";
    const isDiscarded = isFinal && layer.kind === "overlay";
    this.#hasUncommittedWork = !isFinal;
    try {
      this.#collectWorkspaceChanges(layer);
      const result = commitLayer(layer, this.#options.undo, isFinal);
      for (const { path } of result.applied) this.#suspendedContests.delete(path);
      for (const path of this.#suspendedContests) {
        const baseline = layer.baselines.get(path);
        if (baseline) baseline.isContested = true;
      }
      this.#suspendedContests.clear();
      this.#options.onCommit(result);
      if (isDiscarded) return;
      const rejected = result.rejections.map(({ path }) => path);
      await this.#updateView(layer, activity, isFinal ? [] : listStalePaths(layer), rejected);
    } finally {
      for (const name of readdirSync(this.#temporaryDirectory)) removeTree(join(this.#temporaryDirectory, name));
      if (isDiscarded) {
        this.#layer = undefined;
        await this.#overlay?.unmount();
      }
    }
  }

  /**
   * Shows running jobs what has changed in the workspace. It costs next to nothing if nothing has.
   * With `addsOnly`, no entry of the view is replaced, which could race with a job's write to it.
   */
  async refreshView(activity: Activity, addsOnly: boolean): Promise<void> {
    this.#activity = activity;
    const layer = this.#layer;
    if (layer && this.#collectWorkspaceChanges(layer)) await this.#updateView(layer, activity, [], [], addsOnly);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }

  /** Returns whether there were any. */
  #collectWorkspaceChanges(layer: Layer): boolean {
    const changes = layer.workspace.index.takeChanges();
    for (const path of changes) {
      layer.workspaceChanges.add(path);
      this.#pendingPaths.add(path.replace(/\/\.$/, ""));
    }
    return changes.size > 0;
  }

  async #computeMask(): Promise<{ restrictions: Restriction[]; mask: Mask }> {
    const { root, index, access, newRepositories } = this.#options.workspace;
    const restrictions = index.listRestrictions();
    // A job may still be writing a repository that it created, and a mask would replace its files.
    const isUnfinished = (path: string) =>
      this.#activity === "commands" && newRepositories.has(path) && !this.#scannedRepositories.has(path);
    const repositories = [...index.repositories].filter((path) => access(path, true).read && !isUnfinished(path));
    this.#scannedRepositories = new Set(repositories);
    const hiddenFiles = restrictions.filter(({ level, isDirectory }) => level === "hidden" && !isDirectory);
    const hiddenPaths = hiddenFiles.map(({ path }) => path);
    // Callwright's home holds copies of readable files, which must not hide their versions in git.
    const hiddenDirectories = restrictions
      .filter(
        ({ path, level, isDirectory }) => level === "hidden" && isDirectory && join(root, path) !== this.#options.home,
      )
      .map(({ path }) => path);
    const substitutes = await this.#gitMask.update(repositories, hiddenPaths, hiddenDirectories);
    if (this.#latestMask?.restrictions !== restrictions)
      writeSystemExcludes(this.gitConfigDirectory, hiddenPaths, access);
    const key = JSON.stringify([...substitutes]);
    if (this.#latestMask?.restrictions !== restrictions || this.#latestMask.key !== key) {
      this.#latestMask = { restrictions, key, mask: createMask(root, restrictions, substitutes) };
    }
    return this.#latestMask;
  }

  async #openLayer(command: string, startedAtMs: number): Promise<Layer> {
    const { restrictions, mask } = await this.#computeMask();
    if (this.#overlay && !(await this.#overlay.mount(mask, restrictions))) {
      await this.#overlay.unmount();
      this.#overlay = undefined;
    }
    const overlay = this.#overlay;
    const layer: Layer = {
      kind: overlay ? "overlay" : "copy",
      workspace: this.#options.workspace,
      stagedRoot: overlay?.upperDirectory ?? this.directory,
      viewRoot: overlay?.viewRoot ?? this.directory,
      commandRoot: this.commandRoot,
      temporaryDirectory: this.#temporaryDirectory,
      mask,
      gitMask: this.#gitMask,
      baselines: new Map(),
      workspaceChanges: new Set(),
      startedAtMs,
    };
    const paths = overlay ? overlay.listFilesToPrecopy(mask, command) : [...listStalePaths(layer), ...mask.keys()];
    using writer = new ViewWriter(layer);
    for (const path of paths) writer.copyPath(path);
    return layer;
  }

  /** Copies changes of the workspace and the mask into the view, and resets the `rejected` paths. */
  async #updateView(
    layer: Layer,
    activity: Activity,
    stale: string[] = [],
    rejected: string[] = [],
    addsOnly = false,
  ): Promise<void> {
    this.#collectWorkspaceChanges(layer);
    const { mask } = await this.#computeMask();
    const forced = new Set([...rejected, ...listMaskChanges(layer.mask, mask)]);
    const previousMask = layer.mask;
    layer.mask = mask;
    const { root } = layer.workspace;
    const stalePaths = new Set(stale);
    const entries = [...new Set([...forced, ...stale, ...this.#pendingPaths])]
      .map((path) => ({ path, stats: statsAt(root, path) }))
      .sort(comparePaths);
    this.#pendingPaths.clear();
    const copyEntries = (batch: typeof entries) => {
      using writer = new ViewWriter(layer);
      for (const { path, stats } of batch) {
        if (addsOnly && !forced.has(path) && (!stats || statsAt(layer.viewRoot, path))) continue;
        const isContested = activity !== "none" && !this.#options.undo.isOwnWrite(path, stats);
        // A directory's signature changes with its entries. Those of a stale one have just been committed.
        const isStaleDirectory = stalePaths.has(path) && layer.baselines.get(path)?.state?.kind === "directory";
        // Only a directory that is new to the view gets its entries.
        if (previousMask.has(path) && !mask.has(path) && stats?.isDirectory()) writer.removePath(path);
        if (forced.has(path) || isStaleDirectory || isOutdated(layer, path)) writer.copyPath(path, isContested);
      }
    };
    // A deletion raises an event only while the overlay still has the entry in its cache.
    copyEntries(entries.filter(({ path, stats }) => !stats && !forced.has(path)));
    await this.#overlay?.dropCaches();
    copyEntries(entries.filter(({ path, stats }) => stats || forced.has(path)));
  }
}
