import { lutimesSync, readFileSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { codeOf } from "../../protocol/errors.ts";
import type { Owner } from "../files/attributes.ts";
import { withName } from "../files/disk.ts";
import { comparePaths, type FileTree, getStatSignature } from "../files/file-tree.ts";
import { foldersAbove } from "../files/paths.ts";
import { captureState, createStatsReader } from "../undo/capture.ts";
import { describeFailure, type PlannedChange } from "../undo/recorder.ts";
import { findGitDirectory } from "../undo/repositories.ts";
import { hasAttributes, isSame, type State } from "../undo/state.ts";
import { needsInPlaceWrite } from "../undo/undo.ts";
import { readSource } from "../undo/write-state.ts";
import { getIdentity, getStagedSignature, type Layer } from "./layer.ts";
import type { Plan, Rejection } from "./plan.ts";
import { listStagedEntries, tryListChildren } from "./staged-entries.ts";
import { captureStaged, replaceContent, type StagedVersion } from "./staged-file.ts";
import { type ChangedTree, findViolation } from "./write-policy.ts";

const MAX_CONFIG_BYTES = 100_000;
/** A whiteout gives ENOTDIR in place of a directory, and ENXIO in place of a file. */
const RACE_ERRORS = ["ENOENT", "ENOTDIR", "ENXIO", "EINVAL", "ELOOP", "CONFLICT"];

export interface PlannerOptions {
  layer: Layer;
  staged: FileTree;
  target: FileTree;
  /** Whether no process is left that could change the layer. */
  isFinal: boolean;
}

/** Compares what commands staged with the workspace, and decides for each path on its own. */
export class ChangePlanner {
  readonly #options: PlannerOptions;
  readonly #entries: Map<string, Stats | undefined>;
  readonly #versions = new Map<string, StagedVersion>();
  readonly #maskedObjects: Set<string>;
  /** By staged identity, so that a renamed file keeps its owner and group. */
  readonly #foreignOwners = new Map<string | undefined, Owner>();

  constructor(options: PlannerOptions) {
    this.#options = options;
    this.#maskedObjects = new Set([...options.layer.mask.keys()].flatMap((path) => getObjectName(path) ?? []));
    for (const { stagedIdentity, owner } of options.layer.baselines.values()) {
      if (stagedIdentity && owner) this.#foreignOwners.set(stagedIdentity, owner);
    }
    this.#entries = listStagedEntries(options.layer, options.staged, options.target);
  }

  createPlan(): Plan {
    const { layer, isFinal } = this.#options;
    const plan: Plan = { changes: [], rejections: [], examined: new Map() };
    const entries = [...this.#entries].map(([path, stats]) => ({ path, stats }));
    const modified = entries.filter(({ path, stats }) => {
      const baseline = layer.baselines.get(path);
      // A write through a memory map need not change a file's times.
      return baseline?.stagedSignature !== getStagedSignature(stats) || (isFinal && baseline.record);
    });
    const getTargetStats = createStatsReader(
      this.#options.target,
      modified.map(({ path }) => path),
    );
    const postponed = new Set<string>();
    for (const { path, stats } of modified.sort(comparePaths)) {
      if (postponed.size > 0 && foldersAbove(path).some((directory) => postponed.has(directory))) continue;
      try {
        const outcome = this.#planPath(path, stats, getTargetStats(path));
        plan.examined.set(path, { stats, state: this.#versions.get(path)?.after });
        if (outcome && "reason" in outcome) plan.rejections.push(outcome);
        else if (outcome) plan.changes.push(outcome);
      } catch (error) {
        // A running job changed it meanwhile, and the next commit will see that.
        if (!isFinal && RACE_ERRORS.includes(codeOf(error) ?? "")) postponed.add(path);
        else plan.rejections.push({ path, reason: `failed: ${describeFailure(error)}`, isWrite: stats !== undefined });
      }
    }
    return plan;
  }

  #planPath(path: string, stats: Stats | undefined, current: Stats | undefined): PlannedChange | Rejection | undefined {
    const { layer, target } = this.#options;
    const baseline = layer.baselines.get(path);
    const reject = (reason: string): Rejection => ({ path, reason, isWrite: stats !== undefined });
    if (path.includes("\uFFFD") && !stats && !current) {
      const isWrite = tryListChildren(this.#options.staged, posix.dirname(path)).includes(path);
      return { path, reason: "has a name that is not UTF-8", isWrite };
    }
    const staged = this.#getVersion(path);
    if (baseline?.state && isUntouched(baseline.state, staged.after)) return undefined;
    if (!stats && !current) return undefined;

    const masked = layer.mask.get(path);
    const { read, why = "is out of reach" } = layer.workspace.access(path, current?.isDirectory());
    if (masked ? "hidden" in masked : current && !read) return reject(why);
    const maskedGitState = { ...reject("is read-only while git hides secrets from commands"), breaksRepository: true };
    let version = staged;
    if (masked && "substitute" in masked && staged.source) {
      const bytes = readSource(staged.source, ({ descriptor }) => readFileSync(descriptor));
      if (bytes.equals(readFileSync(masked.substitute))) return undefined;
      const unmasked = layer.gitMask.unmask(path, bytes);
      if (!unmasked) return maskedGitState;
      version = replaceContent(layer, staged, unmasked);
    }

    if (!current && stats?.isFile() && this.#maskedObjects.has(getObjectName(path) ?? "")) {
      return { ...reject("is a placeholder for a git object with a secret"), breaksRepository: true };
    }

    const before = captureState(target, path, current);
    const after = inheritXattrs(before, version.after);
    const isModified = this.#isModifiedInWorkspace(path, current);
    const isLinked = stats?.isFile() && stats.nlink > 1 && current?.nlink === 1 && !findGitDirectory(path);
    if (isSame(before, after) && !isLinked) {
      if (!isModified && current) this.#copyTimes(path, after, current);
      return undefined;
    }
    if (after?.kind === "directory" && before?.kind === "directory" && isModified) return undefined;

    const isNewRepository = !before && after?.kind === "directory" && findGitDirectory(path) === path;
    if (isNewRepository) layer.workspace.newRepositories.add(path);
    const violation = findViolation(layer.workspace, { path, before, after }, this.#changedTree);
    if (violation) return reject(violation);
    if (layer.gitMask.isReadOnly(path)) return maskedGitState;
    if (isModified)
      return { ...reject("was changed by somebody else meanwhile"), isConflict: true, source: version.source };

    const isRewritten = current?.isFile() && stats?.isFile() && baseline?.stagedIdentity === getIdentity(stats);
    const inPlace = (current && isRewritten && needsInPlaceWrite(target.root, path, current)) || undefined;
    const owner = this.#foreignOwners.get(getIdentity(stats));
    const owned = owner && hasAttributes(after) ? { ...after, owner } : after;
    return { path, before, after: owned, stats: current, source: version.source, inPlace };
  }

  #getVersion(path: string): StagedVersion {
    const { layer, staged, isFinal } = this.#options;
    const isDiscarded = isFinal && layer.kind === "overlay";
    return this.#versions.getOrInsertComputed(path, () =>
      captureStaged(layer, staged, path, this.#entries.get(path), isDiscarded),
    );
  }

  #isModifiedInWorkspace(path: string, current: Stats | undefined): boolean {
    const { kind, baselines, workspaceChanges, startedAtMs } = this.#options.layer;
    const baseline = baselines.get(path);
    if (baseline) return baseline.isContested === true || baseline.workspaceSignature !== getStatSignature(current);
    // The run's own changes are among `workspaceChanges` too, but each of them has a baseline.
    const isReplaced = (other: string) => workspaceChanges.has(other) && !baselines.has(other);
    if ([...foldersAbove(path), path].some(isReplaced)) return true;
    if (!current) return false;
    if (kind === "copy") return true;
    return current.isDirectory() ? workspaceChanges.has(`${path}/.`) : current.ctimeMs > startedAtMs;
  }

  /** `touch` changes nothing that undo restores, but build tools depend on it. */
  #copyTimes(path: string, after: State | undefined, current: Stats): void {
    const { layer, target } = this.#options;
    const mtimeMs = after?.kind === "file" ? after.mtimeMs : undefined;
    if (mtimeMs === undefined || mtimeMs === current.mtimeMs) return;
    if (findGitDirectory(path) || layer.workspace.access(path).write !== "yes") return;
    withName(target.root, path, (name) => lutimesSync(name, current.atimeMs / 1000, mtimeMs / 1000));
    const baseline = layer.baselines.get(path);
    if (baseline) baseline.workspaceSignature = getStatSignature(target.getStats(path));
  }

  readonly #changedTree: ChangedTree = {
    exists: (path) => this.#entries.get(path) !== undefined || this.#options.target.getStats(path) !== undefined,
    readText: (path) => {
      const { target } = this.#options;
      const stats = this.#entries.get(path) ?? target.getStats(path);
      if (!stats?.isFile() || stats.size > MAX_CONFIG_BYTES) return undefined;
      const source = this.#getVersion(path).source ?? `${target.root}/${path}`;
      return readSource(source, ({ descriptor }) => readFileSync(descriptor, "utf8"));
    },
  };
}

/** The path of a loose object or a pack, relative to its object directory. */
function getObjectName(path: string): string | undefined {
  return /(?:^|\/)objects\/([\da-f]{2}\/[\da-f]{38,}|pack\/pack-\w+\.pack)$/.exec(path)?.[1];
}

function isUntouched(baseline: State, after: State | undefined): boolean {
  const staged = hasAttributes(after) ? after : undefined;
  return isSame(baseline, after) && (!hasAttributes(baseline) || baseline.mtimeMs === staged?.mtimeMs);
}

/** Editors such as `sed -i` replace a file, and in the sandbox they cannot copy an ACL that names other users. */
function inheritXattrs(before: State | undefined, after: State | undefined): State | undefined {
  if (before?.kind !== "file" || after?.kind !== "file" || before.content === after.content) return after;
  return { ...after, xattrs: { ...before.xattrs, ...after.xattrs } };
}
