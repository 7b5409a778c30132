import type { Stats } from "node:fs";
import { codeOf, messageOf, ToolError } from "../../protocol/errors.ts";
import { statsAt } from "../files/disk.ts";
import { FileTree, getStatSignature } from "../files/file-tree.ts";
import { isInRebuildable } from "../files/rebuildable.ts";
import type { Workspace } from "../files/workspace.ts";
import { captureState } from "./capture.ts";
import { getHistoryDirectory, History } from "./history.ts";
import { type ApplyResult, applyChanges, type PlannedChange } from "./recorder.ts";
import { findGitDirectory, refreshNewRepositories, saveRepositoryFingerprints } from "./repositories.ts";
import { isUnmodified, type State } from "./state.ts";
import { lockTree } from "./tree-lock.ts";

export interface UndoOptions {
  workspace: Workspace;
  home: string;
  runId: string;
}

/** Writes nothing until the run's first write or command. Dispose of it to let other runs write. */
export function openUndo(options: UndoOptions): Undo {
  refreshNewRepositories(options);
  return new Undo(options);
}

/** Every change that a run makes to its workspace goes through here, so that it can be taken back. */
export class Undo implements Disposable {
  readonly runId: string;
  /** The 1-based number of the user's request that new changes belong to. */
  request: number | undefined;
  readonly #options: UndoOptions;
  /** Present while the run holds the workspace lock. */
  #locked: { history: History; resources: DisposableStack } | undefined;
  /** The stat signature of each file that `write` produced. */
  readonly #written = new Map<string, string>();

  constructor(options: UndoOptions) {
    this.runId = options.runId;
    this.#options = options;
  }

  /** Tags later changes with `request`. */
  beginRequest(request: number): void {
    this.request = request;
  }

  /** Releases the workspace lock until the next change, so that undo and other runs can write. */
  endRequest(): void {
    using _resources = this.#locked?.resources;
    this.#locked = undefined;
  }

  [Symbol.dispose](): void {
    this.endRequest();
  }

  /** Takes the workspace lock until the request ends. Throws CONFLICT if another run holds it. */
  acquireLock(): History {
    if (this.#locked) return this.#locked.history;
    const { workspace, home } = this.#options;
    using resources = new DisposableStack();
    try {
      resources.use(lockTree(home, workspace.root));
    } catch (error) {
      throw codeOf(error) === "BUSY" ? new ToolError("CONFLICT", messageOf(error)) : error;
    }
    const history = resources.use(this.#openHistory());
    if (history.needsSweep()) history.sweep();
    this.#locked = { history, resources: resources.move() };
    return history;
  }

  /** Replaces or creates a file. It keeps its mode, owner, extended attributes and hard links. */
  write(path: string, bytes: Buffer, call: string): void {
    const { root } = this.#options.workspace;
    const history = this.acquireLock();
    using tree = new FileTree(root);
    const stats = statsAt(root, path);
    const before = captureState(tree, path, stats);
    if (before && before.kind !== "file") throw new ToolError("PRECONDITION_FAILED", `${path} is not a regular file.`);
    const { mode = 0o666 & ~process.umask(), xattrs } = before ?? {};
    const after: State = { kind: "file", content: history.contents.saveBytes(bytes), mode, xattrs };
    const inPlace = (stats && needsInPlaceWrite(root, path, stats)) || undefined;
    const [failure] = this.#apply(history, tree, [{ path, before, after, stats, inPlace, call }]).failed;
    if (failure) throw failure.error;
    this.#written.set(path, getStatSignature(statsAt(root, path)));
  }

  /** Whether `stats` are those of the file as `write` left it. */
  isOwnWrite(path: string, stats: Stats | undefined): boolean {
    return this.#written.get(path) === getStatSignature(stats);
  }

  /** After a crash in mid-write. A write is recorded before it is made, so one with no record never happened. */
  wasWritten(call: string): "done" | "not-done" | "unknown" {
    const record = this.acquireLock()
      .listRecords(this.runId)
      .findLast((record) => record.call === call);
    if (!record) return "not-done";
    using tree = new FileTree(this.#options.workspace.root);
    const current = captureState(tree, record.path, tree.getStats(record.path));
    if (isUnmodified(current, record.after)) return "done";
    return isUnmodified(current, record.before) ? "not-done" : "unknown";
  }

  /** Records and applies the changes of commands. It needs no lock, because a server may outlive its request. */
  applyCommandChanges(tree: FileTree, changes: PlannedChange[], savesSources: boolean): ApplyResult {
    using resources = new DisposableStack();
    const history = this.#locked?.history ?? resources.use(this.#openHistory());
    return this.#apply(history, tree, changes, savesSources);
  }

  /** Withdraws write access to each repository of the run's that somebody else has changed. */
  checkNewRepositories(): void {
    if (this.#options.workspace.newRepositories.size > 0) refreshNewRepositories(this.#options);
  }

  #apply(history: History, tree: FileTree, changes: PlannedChange[], savesSources = false): ApplyResult {
    const options = { runId: this.runId, request: this.request, savesSources, isDeletionConditional: true };
    const result = applyChanges(history, tree, changes, options);
    if (changes.some(({ path }) => findGitDirectory(path))) saveRepositoryFingerprints(this.#options);
    return result;
  }

  #openHistory(): History {
    return new History(getHistoryDirectory(this.#options.home, this.#options.workspace.root));
  }
}

/** Whether replacing the file would split its hard links or change its owner. Package stores are never written through. */
export function needsInPlaceWrite(root: string, path: string, { nlink, uid, gid }: Stats): boolean {
  if (nlink > 1) return !isInRebuildable(root, path);
  const userId = process.geteuid?.() ?? 0;
  return userId !== 0 && (uid !== userId || !process.getgroups?.().includes(gid));
}
