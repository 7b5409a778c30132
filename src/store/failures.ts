import { CallwrightError, codeOf, messageOf } from "../protocol/errors.ts";

const SQLITE_RESULTS: Record<number, string> = {
  3: "EACCES",
  5: "EBUSY",
  8: "EROFS",
  11: "DAMAGED",
  13: "ENOSPC",
  14: "EACCES",
  26: "DAMAGED",
  // IOERR_SHMSIZE: on a full disk, opening fails at the growth of the write-ahead log's index.
  4874: "ENOSPC",
};

function causeOf(error: unknown): string | undefined {
  if (error instanceof SyntaxError) return "DAMAGED";
  if (!(error instanceof Error && "errcode" in error)) return codeOf(error);
  const result = Number(error.errcode);
  // An extended result code has the primary one in its low byte.
  return SQLITE_RESULTS[result] ?? SQLITE_RESULTS[result & 0xff];
}

function explain(home: string, cause: unknown): CallwrightError {
  const store = `The store in ${home}`;
  switch (causeOf(cause)) {
    case "ENOSPC":
    case "EDQUOT":
      return new CallwrightError("DISK_FULL", `${store} cannot grow: the disk is full. Free some space.`, { cause });
    case "EBUSY":
      return new CallwrightError("BUSY", `${store} is locked by another program. Close it and try again.`, { cause });
    case "EACCES":
    case "EPERM":
    case "EROFS": {
      const remedy = "Make it writable, or set CALLWRIGHT_HOME to another folder.";
      return new CallwrightError("STORE_ERROR", `${store} is read-only. ${remedy}`, { cause });
    }
    case "DAMAGED": {
      const remedy = "Restore store.db from a backup, or move it away to start an empty one.";
      return new CallwrightError("STORE_ERROR", `${store} is damaged. ${remedy}`, { cause });
    }
    default:
      return new CallwrightError("STORE_ERROR", `${store} failed: ${messageOf(cause)}`, { cause });
  }
}

/** Does work on the store's files, and turns its failure into one line that names the cause and the remedy. */
export function explained<Result>(home: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof CallwrightError ? error : explain(home, error);
  }
}
