import { readFileSync } from "node:fs";
import { codeOf, ToolError } from "../../protocol/errors.ts";
import { withFile } from "./disk.ts";
import { type Access, stricter } from "./rules.ts";
import { describeSize } from "./text.ts";
import type { Place, Workspace } from "./workspace.ts";

const MAX_FILE_BYTES = 100e6;

export interface ExistingFile {
  bytes: Buffer;
  mode: number;
  /** With the rules of its other names, if it has hard links. */
  access: Access;
}

/** Gives nothing for a file that does not exist. */
type Reader = (place: Place) => ExistingFile | undefined;

export function refusal(path: string, { why = "is out of reach" }: Access): ToolError {
  return new ToolError("NOT_AUTHORIZED", `${path} ${why}.`);
}

/** Reads whole files under the rules. */
export function createReader(workspace: Workspace): Reader {
  return (place) => {
    const { path } = place;
    if (!place.access.read) throw refusal(path, place.access);
    try {
      return withFile(workspace.root, path, ({ descriptor, stats }) => {
        if (stats.isDirectory()) throw new ToolError("VALIDATION_ERROR", `${path} is a folder, not a file.`);
        if (!stats.isFile()) throw new ToolError("VALIDATION_ERROR", `${path} is not an ordinary file.`);
        const access = stats.nlink > 1 ? stricter(place.access, workspace.index.getHardLinkAccess(path)) : place.access;
        if (!access.read) throw refusal(path, access);
        if (stats.size > MAX_FILE_BYTES) {
          const sizes = `${describeSize(stats.size)}; the limit is ${describeSize(MAX_FILE_BYTES)}`;
          throw new ToolError("LIMIT_EXCEEDED", `${path} is too large to open (${sizes}).`);
        }
        return { bytes: readFileSync(descriptor), mode: stats.mode, access };
      });
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw explained(error, path);
    }
  };
}

const CAUSES = new Map([
  ["EACCES", "the system denies permission"],
  ["EPERM", "the system denies permission"],
  ["EROFS", "its disk is read-only"],
  ["ENOSPC", "the disk is full"],
  ["EDQUOT", "the disk quota is used up"],
  ["ENOTDIR", "part of that path is a file, not a folder"],
  ["ENAMETOOLONG", "that name is too long"],
  ["ELOOP", "it is a link that leads nowhere"],
  ["ENXIO", "it is not an ordinary file"],
]);

/** A system error as the model may read it: the system's own message holds the host's absolute path. */
export function explained(error: unknown, path: string): unknown {
  const cause = CAUSES.get(codeOf(error) ?? "");
  return cause ? new ToolError("TOOL_FAILED", `Cannot use ${path.slice(0, 200)}: ${cause}.`, { cause: error }) : error;
}
