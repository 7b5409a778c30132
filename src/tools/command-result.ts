import { pathToFileURL } from "node:url";
import { ToolError } from "../protocol/errors.ts";
import type { JobRecord } from "../sandbox/commands/job-record.ts";
import { LIMITS } from "../sandbox/commands/runner/messages.ts";
import type { News } from "../sandbox/commands/sandbox.ts";

const CAUSES = {
  stopped: "was stopped",
  output: `was stopped for printing over ${LIMITS.outputBytesPerMinute >> 20} MB`,
  processes: `was stopped: commands ran over ${LIMITS.processes} processes`,
  time: `was stopped after ${LIMITS.minutesWithoutPort} minutes`,
  restart: "was stopped because the sandbox ended",
};
const OTHER_JOB_CHARACTERS = 500;
/** Programs report the sandbox's refusals in their own words. */
const HINTS = [
  [/\.git\/.*(?:Read-only file system)/, "This agent may read the user's repository, and may not change it."],
  [
    /^(?!.*\.git\/).*(?:Read-only file system|EROFS)/m,
    "That path is protected from commands. For a new file, try write_file.",
  ],
  [/resource busy/i, "A protected or secret file cannot be moved or removed, nor can a directory that holds one."],
  [/hash-path mismatch/, "Git shows commands placeholders for secret files. The repository itself is not damaged."],
  [/too large for defined data type|EOVERFLOW/, "That file belongs to another user or group. Try write_file."],
  [/can only add regular files/, "That file may hold secrets: add it to .gitignore."],
  [/address already in use|EADDRINUSE/i, "An earlier command may have the port: stop it with kill %1."],
  [
    /Failed to connect to localhost|ECONNREFUSED/,
    "No server listens there. If yours ended, fix it and start it again.",
  ],
] as const;

function ending({ state: { cause, status } }: JobRecord): string {
  return cause ? CAUSES[cause] : status ? `failed with exit code ${status}` : "ended with exit code 0";
}

function stillRunning({ handle, urls }: JobRecord): string {
  if (urls.size === 0) return `Still running, with no result yet. Run \`wait %${handle}\` or \`kill %${handle}\`.`;
  const ports = [...urls].map(([port, url]) => (url.endsWith(`:${port}`) ? port : `${port} (for the user: ${url})`));
  return `Server running on port ${ports.join(", ")}. To stop it, run \`kill %${handle}\`.`;
}

function notesOn(job: JobRecord, { ended, blockedHosts, rejections, notes: changeNotes }: News): string[] {
  const notes = ended
    .filter((other) => other !== job)
    .map((other) => `%${other.handle} ${ending(other)}.\n${other.takeOutput().slice(-OTHER_JOB_CHARACTERS)}`.trim());
  if (job.state.orphaned && !job.state.cause) notes.push("Processes that it left were ended. Use & to keep one.");
  notes.push(...rejections, ...changeNotes);
  if (blockedHosts.length > 0) {
    notes.push(`Blocked: no network access to ${blockedHosts.join(", ")}. Run the same command again to ask the user.`);
  }
  return notes;
}

/** They are shorter, and are what the other tools take. In the workspace /app, src/app/page.ts must stay as it is. */
export function withRelativePaths(text: string, root: string): string {
  const spellings = [pathToFileURL(root).href, root].map(RegExp.escape).join("|");
  return text.replace(new RegExp(String.raw`(?<![\p{L}\p{N}_./~)\]}-])(?:${spellings})/(?=\S)`, "gu"), "");
}

/** What the model reads of a job. A failure is thrown, so that it cannot pass for a success. */
export function resultOf(job: JobRecord, news: News, root: string): string {
  const { ended, status, cause } = job.state;
  const output = withRelativePaths(job.takeOutput(), root);
  const notes = notesOn(job, news);
  const lines = (...parts: string[]) => parts.filter(Boolean).join("\n");
  if (!status && !cause && news.rejections.length > 0) {
    const message = lines(
      "Some changes of commands did not reach the workspace. The others did.",
      output,
      ...notes,
      ended ? "" : stillRunning(job),
    );
    throw new ToolError(news.hasConflict ? "CONFLICT" : "TOOL_FAILED", message);
  }
  if (!ended && !status) return lines(stillRunning(job), output, ...notes);
  if (!status && !cause) return lines(output || (notes.length > 0 ? "" : "Done, with no output."), ...notes);
  const hints = HINTS.filter(([pattern]) => pattern.test(output)).map(([, hint]) => hint);
  const message = lines(`The command ${ending(job)}.`, output, ...hints, ...notes, ended ? "" : stillRunning(job));
  throw new ToolError(cause && cause !== "stopped" && cause !== "restart" ? "LIMIT_EXCEEDED" : "TOOL_FAILED", message);
}
