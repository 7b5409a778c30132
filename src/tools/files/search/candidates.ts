import { ToolError } from "../../../protocol/errors.ts";
import type { Workspace } from "../../../sandbox/files/workspace.ts";
import type { Scope } from "../scope.ts";
import { SKIPPED_DIRECTORIES } from "./inventory.ts";
import { runRipgrep } from "./ripgrep.ts";

const MAX_CANDIDATES = 1000;
const SCAN_FLAGS = ["--files-with-matches", "--null", "--no-ignore", "--hidden"].concat(
  SKIPPED_DIRECTORIES.map((directory) => `--glob=!**/${directory}/`),
);

export interface Scan {
  expressions: string[];
  /** How files without a byte order mark are decoded. By default, as UTF-8. */
  encoding?: string;
  /** Stops at a file's first NUL byte. */
  skipsBinaryFiles?: boolean;
}

export interface ScanResult {
  paths: string[];
  status: "complete" | "stopped" | "incomplete";
}

/** Lists the readable files in which ripgrep finds a match. Their text is never taken from ripgrep. */
export async function scanFiles(
  program: string,
  workspace: Workspace,
  scope: Scope,
  { expressions, encoding, skipsBinaryFiles }: Scan,
  signal: AbortSignal,
): Promise<ScanResult> {
  const paths: string[] = [];
  // In a wrong encoding a file may have no line end, and would be buffered whole.
  const encodingFlags = encoding ? [`--encoding=${encoding}`, "--max-filesize=100000000"] : [];
  // `--binary` searches past NUL bytes and ends a line at each, so a file of zeros is not buffered whole.
  const binaryFlags = skipsBinaryFiles ? [] : ["--binary"];
  const status = await runRipgrep(program, {
    expressions,
    args: [...SCAN_FLAGS, ...binaryFlags, ...encodingFlags, "--", `./${scope.path}`],
    cwd: workspace.root,
    signal,
    separator: "\0",
    onRecord(record) {
      const path = (process.platform === "win32" ? record.replaceAll("\\", "/") : record).replace(/^(?:\.\/)+/, "");
      if (workspace.access(path).read && scope.matches?.(path) !== false) paths.push(path);
      return paths.length < MAX_CANDIDATES;
    },
  });
  if (status !== "invalid-pattern") return { paths, status };
  throw new ToolError("VALIDATION_ERROR", "That pattern cannot be searched for. Give a few words of one line.");
}
