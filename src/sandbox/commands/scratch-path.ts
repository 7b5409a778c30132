import { hash } from "node:crypto";
import { join } from "node:path";

/** Where the files stay that a run's commands wrote outside the workspace. A program may choose `runId` freely. */
export function getScratchDirectory(home: string, runId: string): string {
  return join(home, "scratch", hash("sha256", runId).slice(0, 12));
}
