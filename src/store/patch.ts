import { isObject, type Json, type JsonObject } from "../protocol/json.ts";
import { commonEnds } from "../sandbox/files/common-ends.ts";

/** How a value differs from an earlier one. Part of the stored format. */
export type Patch =
  | "same"
  | { value: Json }
  | { fields: Record<string, Patch> }
  /** Keeps the first `head` and the last `tail` characters or items, and puts `middle` between them. */
  | { head: number; middle: string | Json[]; tail: number };

/** A request grows by insertion, so the patch from one to the next is as small as what was added. */
export function diff(before: Json | undefined, after: Json): Patch {
  if (before === after) return "same";
  if (typeof before === "string" && typeof after === "string") return splice(before, after);
  if (Array.isArray(before) && Array.isArray(after)) return splice(before, after);
  if (!isObject(before) || !isObject(after)) return { value: after };
  const fields = Object.entries(after).map(([key, value]) => [key, diff(field(before, key), value)] as const);
  return { fields: Object.fromEntries(fields) };
}

export function applyPatch(before: Json | undefined, patch: Patch): Json {
  if (patch === "same") return before as Json;
  if ("value" in patch) return patch.value;
  if ("fields" in patch) {
    const fields = Object.entries(patch.fields);
    return Object.fromEntries(fields.map(([key, inner]) => [key, applyPatch(field(before as JsonObject, key), inner)]));
  }
  const { head, middle, tail } = patch;
  if (typeof before === "string") return before.slice(0, head) + middle + before.slice(before.length - tail);
  const items = before as Json[];
  return items.slice(0, head).concat(middle, items.slice(items.length - tail));
}

function field(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

function splice(before: string | Json[], after: string | Json[]): Patch {
  const { head, tail } = commonEnds<Json>(before, after, isSame);
  return { head, middle: after.slice(head, after.length - tail), tail };
}

/** The order of keys counts, because it changes what a template renders. */
function isSame(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (!isObject(a) || !isObject(b)) return false;
  return isSame(Object.keys(a), Object.keys(b)) && isSame(Object.values(a), Object.values(b));
}
