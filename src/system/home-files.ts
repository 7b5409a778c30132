import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { CallwrightError, codeOf, messageOf } from "../protocol/errors.ts";

export const MAKE_ROOM = "Free some space, or set CALLWRIGHT_HOME to a folder on another disk.";

/** SQLite's results FULL and IOERR_SHMSIZE. The second is what a full disk gives when a database is opened. */
const SQLITE_FULL = [13, 4874];
/** READONLY and CANTOPEN. An extended result has these in its low byte. */
const SQLITE_UNWRITABLE = [8, 14];

/** Makes a folder in Callwright's home, for the user's eyes only. */
export async function makePrivateFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw explainWriteFailure(error, folder);
  });
}

/** Writes a file in Callwright's home: whole or not at all, and for the user's eyes only. */
export async function writePrivateFile(path: string, text: string): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await makePrivateFolder(dirname(path));
  try {
    await writeFileAtomic(path, text, { mode: 0o600 });
  } catch (error) {
    throw explainWriteFailure(error, dirname(path));
  }
}

/** Gives a failure of the file system or of SQLite its cause and remedy, and leaves any other as it is. */
export function explainWriteFailure(error: unknown, folder: string): unknown {
  const cause = error instanceof SuppressedError ? error.suppressed : error;
  const result = cause instanceof Error && "errcode" in cause ? Number(cause.errcode) : 0;
  if (codeOf(cause) === "ENOSPC" || codeOf(cause) === "EDQUOT" || SQLITE_FULL.includes(result))
    return new CallwrightError("DISK_FULL", `The disk of ${folder} is full. ${MAKE_ROOM}`, { cause });
  if (!SQLITE_UNWRITABLE.includes(result & 0xff) && !(cause instanceof Error && "syscall" in cause)) return cause;
  const remedy = "Make it writable, or set CALLWRIGHT_HOME to another folder.";
  return new CallwrightError("STORE_ERROR", `Cannot write to ${folder} (${messageOf(cause)}). ${remedy}`, { cause });
}
