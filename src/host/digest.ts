import { hash } from "node:crypto";
import { canonicalJson } from "../protocol/json.ts";
import type { ToolSpec } from "../protocol/messages.ts";

/** The same for equal JSON values, whatever the order of their keys. */
export function digestOf(value: unknown): string {
  return hash("sha256", canonicalJson(value));
}

export function specOf({ name, description, parameters }: ToolSpec): ToolSpec {
  return { name, description, parameters };
}

/** Names exactly what a model is told about these tools, in this order. */
export function toolsHash(specs: readonly ToolSpec[]): string {
  return digestOf(specs.map(specOf)).slice(0, 16);
}
