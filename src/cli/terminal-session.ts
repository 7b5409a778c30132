import type { RunOptions } from "../agent/agent.ts";
import type { Run, RunResult } from "../agent/run.ts";
import { loadAgent, untrustedWarnings } from "../config/agents.ts";
import { homeFolder } from "../config/home.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { RunEvent, StopReason } from "../protocol/events.ts";
import { printable, printableLine } from "../protocol/printable.ts";
import { RunState } from "../protocol/run-state.ts";
import { countFileChanges } from "../protocol/summary.ts";
import { listRequestChanges } from "../sandbox/undo/runs.ts";
import { mergeModelSettings } from "../session/open-model.ts";
import { openSession, type PastRun, type SessionOptions } from "../session/session.ts";
import { undoAndLog } from "../session/undo.ts";
import type { Store } from "../store/store.ts";
import { repairsText } from "./describe.ts";
import { type ModelFlags, modelSettingsOf } from "./flags.ts";
import { catchInterrupt } from "./interrupt.ts";
import { printAbovePrompt } from "./keyboard.ts";
import { openModelInTerminal } from "./model.ts";
import { approvalText, askApproval, askQuestion, confirm, hasTerminal } from "./person.ts";
import { note, terminalView } from "./view.ts";

export interface RunFlags extends ModelFlags {
  workspace?: string;
  agent?: string;
  readOnly?: boolean;
  allowNet?: string[];
  check?: string;
  keep?: boolean;
  json?: boolean;
}

/** A session whose runs are drawn in the terminal. Each gives its exit code. */
export interface TerminalSession extends AsyncDisposable {
  send(prompt: string): Promise<number>;
  resume(answer?: string): Promise<number>;
  /** Undoes the request with this 1-based number, by default the latest. */
  undoRequest(request?: number): Promise<void>;
  /** A line for each running command, with its address if it is a server. */
  describeRunningJobs(): string[];
  /** Resolves when all commands have ended, or `signal` aborts. */
  idle(signal: AbortSignal): Promise<void>;
}

const EXIT_CODES: Record<StopReason, number> = { answered: 0, failed: 1, limit: 1, waiting: 3, cancelled: 130 };

export async function openTerminalSession(store: Store, flags: RunFlags, past?: PastRun): Promise<TerminalSession> {
  const home = homeFolder();
  const agent = await loadAgent(past?.agent ?? flags.agent, {
    home,
    workspace: past?.workspace ?? flags.workspace,
  });
  const { profile } = agent;

  const state = past?.state ?? new RunState();
  const modelSettings = mergeModelSettings(profile, past?.settings.model, modelSettingsOf(flags));
  await using resources = new AsyncDisposableStack();
  using opening = catchInterrupt();
  const { yes, readOnly, allowNet, check } = flags;
  const { signal } = opening;
  const draw = terminalView(state);
  const model = async () => resources.use(await openModelInTerminal(modelSettings, { yes, signal }));
  const options = {
    home,
    store,
    profile,
    runId: past?.id,
    model,
    modelSettings,
    yes,
    readOnly,
    allowNet,
    check,
    signal,
    stopsJobs: !flags.keep,
    onIdleEvent: (event: RunEvent) => printAbovePrompt(() => draw(event)),
  };
  const session = resources.use(await openSession({ ...options, ...(hasTerminal() && personIn(state)) }));
  for (const warning of [...untrustedWarnings(agent), ...session.warnings]) note(warning);

  const onEvent = (event: RunEvent) => {
    draw(event);
    if (flags.json) console.log(JSON.stringify(event));
  };
  async function show(start: (options: RunOptions<undefined>) => Run): Promise<number> {
    using interrupt = catchInterrupt();
    const result = await start({ onEvent, signal: interrupt.signal });
    const hasStoppedJob = result.summary?.commands.some(
      ({ status, isBackground }) => status === "stopped" && isBackground,
    );
    if (hasStoppedJob && !flags.keep && result.why === "answered") note("--keep leaves a job's commands running.");
    if (result.why === "waiting") explainWait(result, state);
    if (result.answer !== undefined && !flags.json) printAnswer(result.answer);
    return EXIT_CODES[result.why];
  }

  async function undoRequest(request = state.task.number): Promise<void> {
    const task = state.tasks[request - 1];
    if (!task) throw new CallwrightError("USAGE", `There is no request ${request || "yet"} in this conversation.`);
    const root = session.workspace.root;
    if (!listRequestChanges(home, root, session.id, request).length) {
      const changing = state.tasks.findLast(({ stop }) => stop?.summary?.files && countFileChanges(stop.summary.files));
      const hint = changing
        ? ` The latest that changed files is request ${changing.number}: /undo ${changing.number}`
        : "";
      throw new CallwrightError("NOT_FOUND", `Request ${request} has no changes to undo.${hint}`);
    }
    const { report, events } = await undoAndLog(store, { home, workspace: root, runId: session.id, request });
    for (const event of events) draw(event);
    if (report.left.some(({ forceable }) => forceable))
      note(`To restore those too: callwright undo ${session.id} --request ${request} --all`);
    if (report.restored.length) note(`To get back what this replaced: callwright undo ${report.undoId}`);
  }

  const held = resources.move();
  return {
    send: (prompt) => show((options) => session.send(prompt, options)),
    resume: (answer) => show((options) => session.resume({ ...options, answer })),
    undoRequest,
    describeRunningJobs: () =>
      session.listRunningJobs().map(({ command, urls }) => [...urls.values(), command].join("  ")),
    idle: (signal) => session.sandbox.idle(signal),
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

function repairsOf(callId: string, state: RunState): string {
  const call = state.calls.get(callId)?.call;
  return call ? repairsText(call) : "";
}

function personIn(state: RunState): Pick<SessionOptions, "approve" | "ask" | "confirmChange"> {
  return {
    approve: (request, signal) => askApproval(request, repairsOf(request.callId, state), signal),
    ask: askQuestion,
    confirmChange: (server, changes) => confirm(`The MCP server ${server} has changed: ${changes.join(", ")}. Use it?`),
  };
}

function explainWait({ runId, approval, question = "" }: RunResult, state: RunState): void {
  const resume = `callwright runs resume ${runId}`;
  if (!approval) {
    console.error(`The model asks: ${printableLine(question)}\nReply with: ${resume} --answer TEXT`);
    return;
  }
  console.error(approvalText(approval, repairsOf(approval.callId, state)));
  console.error(
    `This needs approval. Run \`${resume}\` in a terminal${approval.preview.needsPerson ? "" : ", or with --yes"}.`,
  );
}

/** A terminal has already shown the answer as it streamed. A pipe gets its exact text. */
function printAnswer(answer: string): void {
  if (!process.stdout.isTTY) console.log(answer);
  else if (!process.stderr.isTTY) console.log(printable(answer));
}
