import { expandTilde, homeFolder } from "../config/home.ts";
import { codeOf } from "../protocol/errors.ts";
import { printableLine } from "../protocol/printable.ts";
import { summarizeChanges } from "../sandbox/undo/file-changes.ts";
import { undoRun } from "../sandbox/undo/runs.ts";
import { explainWriteFailure } from "../system/home-files.ts";

export interface UndoFlags {
  workspace?: string;
  request?: string;
  all?: boolean;
  dryRun?: boolean;
}

const DONE = { added: "brought back", modified: "restored", deleted: "removed" };
const PLANNED = { added: "bring back", modified: "restore", deleted: "remove" };

/** Returns the exit code, which is 1 if something could not be restored. */
export async function undoCommand(run: string | undefined, flags: UndoFlags): Promise<number> {
  const { workspace = ".", all, dryRun } = flags;
  const request = flags.request === undefined || flags.request === "last" ? flags.request : Number(flags.request);
  const home = homeFolder();
  const report = await undoRun({ home, runId: run, workspace: expandTilde(workspace), all, dryRun, request }).catch(
    (error: unknown) => {
      throw codeOf(error) === "ERR_SQLITE_ERROR" ? explainWriteFailure(error, home) : error;
    },
  );
  const { runId, root, restored, left, undoId } = report;
  const isIncomplete = left.some(({ isOccupied }) => !isOccupied);
  const verbs = dryRun ? PLANNED : DONE;
  const formatRow = (verb: string, text: string) => `  ${verb.padEnd(12)}  ${printableLine(text)}`;
  const subject = `${report.request === undefined ? "" : `request ${report.request} of `}run ${runId}`;
  const command = `callwright undo ${runId}${report.request === undefined ? "" : ` --request ${report.request}`}`;
  const outcome = isIncomplete ? (restored.length > 0 ? "Partly undid" : "Could not undo") : "Undid";

  const lines = [
    `${dryRun ? "Would undo" : outcome} ${subject} in ${printableLine(root)}`,
    ...summarizeChanges(restored).map(({ path, kind }) => formatRow(verbs[kind], path)),
    ...left.map(({ path, why }) => formatRow(dryRun ? "leave" : "left", `${path}: ${why}`)),
  ];
  if (restored.length + left.length === 0) lines.push("There is nothing left to undo.");
  if (left.some(({ retryable }) => retryable)) lines.push(`To try again: ${command}`);
  if (left.some(({ forceable }) => forceable)) lines.push(`To restore those too: ${command} --all`);
  if (restored.length > 0 && !dryRun) lines.push(`To get back what this replaced: callwright undo ${undoId}`);
  console.log(lines.join("\n"));
  return isIncomplete && !dryRun ? 1 : 0;
}
