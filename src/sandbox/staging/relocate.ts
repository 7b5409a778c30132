// Without mounts, commands see the copy of the workspace at its own path, which installers write into their scripts.
import { isUtf8 } from "node:buffer";

export const MAX_RELOCATED_BYTES = 100_000;

/** Replaces the directory `from` with `to` in `text`, wherever it is a complete path or the start of one. */
export function relocateText(text: string, from: string, to: string): string {
  return from === to ? text : text.replace(new RegExp(`${RegExp.escape(from)}(?![\\w.-])`, "g"), () => to);
}

/** Returns undefined for a binary file, and for one that does not contain `from`. */
export function relocateBytes(bytes: Buffer, from: string, to: string): Buffer | undefined {
  if (!bytes.includes(from) || bytes.includes(0) || !isUtf8(bytes)) return undefined;
  return Buffer.from(relocateText(bytes.toString(), from, to));
}
