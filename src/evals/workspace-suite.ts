import { mkdir, mkdtempDisposable, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { DEFAULT_AGENT } from "../protocol/agent-profile.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { RunState } from "../protocol/run-state.ts";
import type { Sandbox } from "../sandbox/commands/sandbox.ts";
import { instructionsFor } from "../session/instructions.ts";
import { openSession } from "../session/session.ts";
import { parseLine } from "../shell/parse-line.ts";
import { openStore } from "../store/store.ts";
import { answerFaults } from "./cases/judge.ts";
import { CASE_LIMITS, logOf, play, type Subject } from "./play.ts";
import type { Judged, Suite } from "./suite.ts";
import { CASUAL } from "./workspace/casual.ts";
import { CHANGES } from "./workspace/changes.ts";
import type { Job } from "./workspace/job.ts";
import { PROGRAMS } from "./workspace/programs.ts";
import { QUESTIONS } from "./workspace/questions.ts";

const JOBS = { question: QUESTIONS, change: CHANGES, program: PROGRAMS, casual: CASUAL };
const CHECK_TIMEOUT_MS = 30_000;
const MAX_CHECKED_BYTES = 2 ** 24;

export function workspaceSuite(): Suite {
  const cases = Object.entries(JOBS).flatMap(([kind, jobs]) =>
    jobs.map((job) => ({ id: job.id, kind, run: (subject: Subject) => runJob(job, subject) })),
  );
  return { name: "workspace", definition: JOBS, cases, async [Symbol.asyncDispose]() {} };
}

/** The job has a home of its own, so that it meets none of the user's approvals and leaves no run behind. */
async function runJob({ prompt, files = {}, expect }: Job, subject: Subject): Promise<Judged> {
  const { model, signal } = subject;
  await using folder = await mkdtempDisposable(join(await realpath(tmpdir()), "callwright-eval-"));
  const [home, workspace] = [join(folder.path, "home"), join(folder.path, "work")];
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(workspace, path)), { recursive: true });
    await writeFile(join(workspace, path), content);
  }
  using store = openStore(home);
  const modelProfile = subject.profile === "bare" ? undefined : subject.profile;
  const profile = { ...DEFAULT_AGENT, workspace, limits: CASE_LIMITS };
  await using session = await openSession({
    home,
    store,
    profile,
    modelProfile,
    model: async () => model,
    yes: true,
    signal,
  });
  const { sandbox, tools } = session;
  if (sandbox.unavailable)
    throw new CallwrightError("UNSUPPORTED", `The workspace suite needs the sandbox. ${sandbox.unavailable}`);

  const events = await (subject.profile === "bare"
    ? play(subject, { tools, prompt, instructions: instructionsFor(profile) })
    : logOf(signal, (onEvent) => session.send(prompt, { signal, onEvent })));
  const effectFaults = await fileFaults(workspace, { ...files, ...expect.files });
  if (expect.run) effectFaults.push(...(await commandFaults(sandbox, expect.run, signal)));
  return {
    events,
    faults: [...answerFaults(RunState.from(events), expect.answer ? [expect.answer] : []), ...effectFaults],
    executed: expect.files || expect.run ? !effectFaults.length : undefined,
  };
}

async function fileFaults(workspace: string, wanted: NonNullable<Job["expect"]["files"]>): Promise<string[]> {
  const faults: string[] = [];
  for (const [path, content] of Object.entries(wanted)) {
    const text = await textIn(workspace, path);
    if (text === undefined) {
      if (content !== null) faults.push(`${path} is missing.`);
    } else if (content === null) faults.push(`${path} is still there.`);
    else if (content instanceof RegExp ? !content.test(text) : content.trim() !== text.trim())
      faults.push(`${path} is not as it should be: ${JSON.stringify(text.slice(0, 200))}`);
  }
  return faults;
}

/** The model may have left a link to the user's files, or a pipe that never ends. Neither counts as the file. */
async function textIn(workspace: string, path: string): Promise<string | undefined> {
  const file = await realpath(join(workspace, path)).catch(() => "");
  if (!file.startsWith(workspace + sep)) return undefined;
  const entry = await stat(file);
  return entry.isFile() && entry.size <= MAX_CHECKED_BYTES ? readFile(file, "utf8") : "";
}

async function commandFaults(
  sandbox: Sandbox,
  [command, wanted]: [string, RegExp],
  signal: AbortSignal,
): Promise<string[]> {
  const job = await sandbox.run(command, parseLine(command), { signal, patienceMs: CHECK_TIMEOUT_MS, output() {} });
  signal.throwIfAborted();
  const { ended, status, cause } = job.state;
  const output = job.takeOutput();
  if (ended && !status && !cause && wanted.test(output)) return [];
  const how = ended ? `ended with status ${status}` : "did not end";
  return [`\`${command}\` ${how} and printed ${JSON.stringify(output.slice(-200))}; expected ${wanted}.`];
}
