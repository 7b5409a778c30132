import type { Stats } from "node:fs";
import type { Owner } from "../files/attributes.ts";
import { getStatSignature } from "../files/file-tree.ts";
import type { Workspace } from "../files/workspace.ts";
import type { GitMask } from "../git/git-mask.ts";
import type { State } from "../undo/state.ts";
import type { Mask } from "./mask.ts";

/** One path as it was when the view and the workspace last agreed on it. */
export interface Baseline {
  /** Undefined if the staged entry has to be compared by its state. */
  stagedSignature?: string;
  /** Tells a file that a command rewrote from one that it replaced. */
  stagedIdentity?: string;
  workspaceSignature: string;
  /** The owner in the workspace, if the view cannot show it. */
  owner?: Owner;
  state?: State;
  /** The record of the change that a running job made last, and its request. */
  record?: { id: number; request?: number };
  /** The user changed the path while a job ran, which therefore may not overwrite it. */
  isContested?: boolean;
}

/** The writable view of the workspace that commands work on: an overlay, or else a private copy. */
export interface Layer {
  kind: "overlay" | "copy";
  workspace: Workspace;
  /** The directory that commands write to: the overlay's upper directory, or the copy. */
  stagedRoot: string;
  /** The directory through which the host changes what commands see. */
  viewRoot: string;
  /** The path at which commands see the workspace. It differs from the real one where there are no mounts. */
  commandRoot: string;
  /** Holds files on their way from `stagedRoot` to the workspace. */
  temporaryDirectory: string;
  mask: Mask;
  gitMask: GitMask;
  baselines: Map<string, Baseline>;
  /** The paths that changed in the workspace since `startedAtMs`. */
  workspaceChanges: Set<string>;
  /** When the latest command started, in milliseconds since the epoch. */
  startedAtMs: number;
}

/** A whiteout, socket or pipe counts as nothing. */
export function getStagedStats(stats: Stats | undefined): Stats | undefined {
  return stats?.isFile() || stats?.isDirectory() || stats?.isSymbolicLink() ? stats : undefined;
}

/** An inode number alone is not enough, because it is reused at once. */
export function getIdentity(stats: Stats | undefined): string | undefined {
  return stats && `${stats.ino}:${stats.birthtimeMs}`;
}

export function getStagedSignature(stats: Stats | undefined): string {
  return stats ? `${getStatSignature(stats)}:${stats.ctimeMs}` : "";
}
