import { readdir, readFile, stat } from "node:fs/promises";
import { CallwrightError, codeOf, messageOf } from "../protocol/errors.ts";

/** The text of a file that a person wrote, and the path by which errors name it. */
export interface UserFile {
  path: string;
  text: string;
}

const MAX_SETTINGS_BYTES = 2 ** 20;
const CAUSES = new Map<string | undefined, string>([
  ["ERR_ENCODING_INVALID_ENCODED_DATA", "it is not UTF-8. Save it as UTF-8."],
  ["ENOENT", "there is no such file."],
  ["EISDIR", "it is a folder."],
  ["EACCES", "you have no permission to."],
]);

/** As UTF-8, without a byte order mark and with plain line ends. */
export async function readUserFile(path: string, maxBytes = MAX_SETTINGS_BYTES): Promise<UserFile> {
  try {
    const entry = await stat(path);
    if (!entry.isFile()) throw new Error("it is not a file.");
    if (entry.size > maxBytes) throw new Error(`it is larger than ${maxBytes / 2 ** 20} MiB.`);
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path));
    return { path, text: text.replace(/\r\n?/g, "\n") };
  } catch (cause) {
    throw new CallwrightError("INVALID_SETTINGS", `Cannot read ${path}: ${whyUnreadable(cause)}`, { cause });
  }
}

export function whyUnreadable(cause: unknown): string {
  return CAUSES.get(codeOf(cause)) ?? messageOf(cause);
}

/** The names in a folder that fit a pattern, sorted; none when there is no such folder. */
export async function namesIn(folder: string, pattern: RegExp): Promise<string[]> {
  try {
    return (await readdir(folder)).filter((name) => pattern.test(name)).sort();
  } catch (cause) {
    if (codeOf(cause) === "ENOENT" || codeOf(cause) === "ENOTDIR") return [];
    throw new CallwrightError("INVALID_SETTINGS", `Cannot read ${folder}: ${messageOf(cause)}`, { cause });
  }
}
