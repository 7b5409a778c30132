import type { Attributes, Owner } from "../files/attributes.ts";

/** What is at a path. `undefined` stands for nothing. */
export type State =
  /** `content` is the SHA-256 of the file. */
  | ({ kind: "file"; content: string } & Attributes)
  | ({ kind: "directory" } & Attributes)
  | { kind: "link"; target: string; owner?: Owner }
  /** A socket, pipe or device, or anything else that cannot be restored. */
  | { kind: "other" };

export interface Change {
  path: string;
  before?: State;
  after?: State;
  /** The file was rewritten instead of replaced, so its other hard links changed with it. */
  inPlace?: boolean;
  /** The idempotency key of the file tool's call that made it. */
  call?: string;
  /** The 1-based number of the user's request within the run. In an undo, the number of that undo operation. */
  request?: number;
}

/** Whether content, mode, owner and extended attributes are equal. An attribute that one side lacks is not compared. */
export function isSame(a: State | undefined, b: State | undefined): boolean {
  return isEqual(a, b, () => true);
}

/** Like `isSame`, but ignores `user.` attributes, which indexers and synchronization clients add to any file. */
export function isUnmodified(a: State | undefined, b: State | undefined): boolean {
  return isEqual(a, b, (name) => !name.startsWith("user."));
}

function isEqual(a: State | undefined, b: State | undefined, comparesXattr: (name: string) => boolean): boolean {
  if (a?.kind === "link" && b?.kind === "link") return a.target === b.target;
  if (a?.kind !== b?.kind || !hasAttributes(a) || !hasAttributes(b)) return a?.kind === b?.kind;
  if (a.mode !== b.mode || (a.kind === "file" && b.kind === "file" && a.content !== b.content)) return false;
  if (a.owner && b.owner && String(a.owner) !== String(b.owner)) return false;
  const names = a.xattrs && b.xattrs ? Object.keys({ ...a.xattrs, ...b.xattrs }).filter(comparesXattr) : [];
  return names.every((name) => a.xattrs?.[name] === b.xattrs?.[name]);
}

export function hasAttributes(state: State | undefined): state is Extract<State, Attributes> {
  return state?.kind === "file" || state?.kind === "directory";
}
