import { hash } from "node:crypto";
import type { CallContext } from "../../protocol/tool.ts";

type Memory = Pick<CallContext, "remember" | "recall">;

export function versionOf(bytes: Buffer): string {
  return hash("sha256", bytes).slice(0, 16);
}

/** Each stretch has a key of its own, so that it lapses when the result that showed it is compacted away. */
export function noteSeen(memory: Memory, path: string, version: string, start: number, end: number): void {
  memory.remember(`file:${path}`, version);
  memory.remember(`seen:${version}:${start}:${path}`, String(end));
}

/** How much the model has seen of this version of a text, from its start and without a gap. */
export function lengthSeen(memory: Memory, path: string, version: string, length: number): number {
  let reached = 0;
  for (let start = 0; start <= reached && reached < length; start++) {
    reached = Math.max(reached, Number(memory.recall(`seen:${version}:${start}:${path}`) ?? 0));
  }
  return reached;
}

export function hasChangedSinceSeen(memory: Memory, path: string, version: string): boolean {
  return (memory.recall(`file:${path}`) ?? version) !== version;
}
