import { join } from "node:path";
import { digestOf } from "../host/digest.ts";

/** Where the doctor keeps its copy of a run's prompts and replies. A program may choose an id, so it is no safe name. */
export function runEvidenceFolder(home: string, runId: string): string {
  return join(home, "doctor", `run-${digestOf(runId).slice(0, 12)}`);
}
