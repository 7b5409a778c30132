import { aidsNamed } from "../aids/catalogue.ts";
import { knownEnd, type Until } from "../aids/known-end.ts";
import { createHost, type HostOptions, skipPending, toolsHash } from "../host/host.ts";
import type { Aid } from "../protocol/aid.ts";
import { CallwrightError, messageOf } from "../protocol/errors.ts";
import { type Fact, isWorkspaceEvent, type RunEvent, type Stop } from "../protocol/events.ts";
import type { Journal, RunLog } from "../protocol/journal.ts";
import { canonicalJson, defined } from "../protocol/json.ts";
import { DEFAULT_LIMITS } from "../protocol/limits.ts";
import type { Message, ToolChoice } from "../protocol/messages.ts";
import type { Model, ModelProfile } from "../protocol/model.ts";
import type { Decision } from "../protocol/tool.ts";
import { profileFor } from "../turn/plan.ts";
import { startClock } from "./clock.ts";
import { limit, loop } from "./loop.ts";
import { memoryJournal } from "./memory-journal.ts";
import { type RequestMonitor, summarizeRequest } from "./request-summary.ts";
import { newRunId, type Run, type RunResult, startRun } from "./run.ts";
import { openRunLog } from "./run-log.ts";
import { traceRun } from "./telemetry.ts";

type Started = Extract<Fact, { type: "run.started" }>;

export interface AgentOptions<Context> extends HostOptions<Context> {
  model: Model;
  instructions?: string;
  /** Stands in for `instructions` when an aid asks the model a question with no tools in sight. */
  plainInstructions?: string;
  profile?: Partial<ModelProfile>;
  /** No answer stands until this returns true. What it returns otherwise goes to the model. */
  until?: Until;
  /** Your own, heard before those of the model's profile. */
  aids?: readonly Aid[];
  /** Where runs are kept. By default the latest 100 stay in memory. */
  journal?: Journal;
  /** Written to the log with each run. */
  labels?: Pick<Started, "agent" | "workspace" | "settings">;
}

export interface RunOptions<Context> {
  /** The caller's own data for the tools, in place of the agent's. */
  context?: Context;
  signal?: AbortSignal;
  /** Hears each event as it happens, before the run goes on. */
  onEvent?(event: RunEvent): void;
}

export interface PromptOptions<Context> extends RunOptions<Context> {
  /** The id of an earlier run makes this a follow-up. */
  runId?: string;
  /** "required" and a name bind the first turn only. */
  toolChoice?: ToolChoice;
}

export interface ResumeOptions<Context> extends RunOptions<Context> {
  /** A person's decision on the request that has this digest. */
  approval?: { digest: string; decision: Decision };
  answer?: string;
}

export interface Agent<Context> {
  run(prompt: string, options?: PromptOptions<Context>): Run;
  /** Carries on a run that is waiting, or was cancelled or interrupted. */
  resume(runId: string, options?: ResumeOptions<Context>): Run;
}

export function createAgent<Context = undefined>(options: AgentOptions<Context>): Agent<Context> {
  return createMonitoredAgent(options);
}

/** `monitor` serves one run, so an agent that has one must not be given another run's id. */
export function createMonitoredAgent<Context>(
  options: AgentOptions<Context>,
  monitor?: RequestMonitor,
): Agent<Context> {
  const { model, instructions = "", journal = memoryJournal() } = options;
  const limits = { ...DEFAULT_LIMITS, ...defined(options.limits) };
  const aids = [
    ...(options.until ? [knownEnd(options.until)] : []),
    ...(options.aids ?? []),
    ...aidsNamed(profileFor(model.info, options.profile).aids),
  ];
  const shared = createHost(options);
  const hostFor = ({ context }: RunOptions<Context>) => (context === undefined ? shared : shared.withContext(context));

  function start(id: string, given: PromptOptions<Context>, open: (run: RunLog) => Promise<void>): Run {
    return startRun(id, async (emit, abandoned) => {
      using afterUnlock = new DisposableStack();
      using _claim = await journal.claim(id);
      afterUnlock.defer(() => monitor?.releaseLog());
      using clock = startClock(limits.seconds);
      const trace = traceRun();
      const signal = AbortSignal.any([abandoned, clock.signal, ...(given.signal ? [given.signal] : [])]);
      const run = await openRunLog(id, journal, signal, (event) => {
        if (!isWorkspaceEvent(event))
          clock.paused = event.type === "approval.requested" || event.type === "question.asked";
        trace(event, run.state);
        given.onEvent?.(event);
        emit(event);
      });
      await open(run);

      const system: Message[] = instructions ? [{ role: "system", content: instructions }] : [];
      const preamble = system.concat(aids.flatMap((aid) => aid.prime?.(run.state.started?.tools ?? []) ?? []));
      const outcome = await loop(run, {
        ...options,
        host: hostFor(given),
        aids,
        limits,
        hasCheck: Boolean(options.until),
        preamble,
        plainInstructions: options.plainInstructions ?? instructions,
        toolChoice: given.toolChoice,
      }).catch((error: unknown): Stop => {
        if (clock.signal.aborted) return limit(`The limit of ${limits.seconds} seconds was reached.`);
        if (signal.aborted) return { why: "cancelled", claims: "unchecked" };
        const code = error instanceof CallwrightError ? error.code : "INTERNAL";
        return { why: "failed", claims: "unchecked", code, reason: messageOf(error) };
      });
      const files = await monitor?.endRequest(run);
      const stop = { ...outcome, summary: summarizeRequest(run.state, files, monitor?.trackedTools) };
      const { answer } = stop;
      if (answer && files && aids.some((aid) => aid.contradictsFiles?.(answer, run.state, files)))
        stop.claims = "unverified";
      await run.record({ type: "run.stopped", ...stop });
      return resultOf(run, stop);
    });
  }

  async function recordSetUp(run: RunLog, given: RunOptions<Context>): Promise<void> {
    const tools = [...hostFor(given).offered(run.state)];
    const started: Started = {
      type: "run.started",
      model: model.info,
      instructions,
      tools,
      toolsHash: toolsHash(tools),
      ...options.labels,
    };
    if (!run.state.started || setUpKey(run.state.started) !== setUpKey(started)) await run.record(started);
  }

  return {
    run: (prompt, given = {}) =>
      start(given.runId ?? newRunId(), given, async (run) => {
        if (!prompt.trim()) throw new CallwrightError("USAGE", "The prompt is empty; say what you want done.");
        await skipPending(run, "The user sent a new message instead.");
        await recordSetUp(run, given);
        await monitor?.beginRequest(run, false);
        await run.record({ type: "user.said", text: prompt });
      }),
    resume: (runId, given = {}) =>
      start(runId, given, async (run) => {
        if (!run.state.messages.length) throw new CallwrightError("NOT_FOUND", `There is no run ${runId} to resume.`);
        await recordReply(run, given);
        await recordSetUp(run, given);
        await monitor?.beginRequest(run, true);
        const isAnswered = !run.state.pending.length && run.state.messages.at(-1)?.role === "assistant";
        if (run.state.hasUndeliveredNotes && !isAnswered) await run.record({ type: "notes.delivered" });
      }),
  };
}

function setUpKey({ model, instructions, toolsHash, settings }: Started): string {
  return canonicalJson([model, instructions, toolsHash, settings]);
}

function waitingOn({ state }: RunLog) {
  const open = state.pending.filter(({ outcome }) => !outcome);
  return {
    approval: open.find(({ approval }) => approval && !approval.decision)?.approval?.request,
    asking: open.find(({ question }) => question && question.answer === undefined),
  };
}

async function recordReply(run: RunLog, reply: Pick<ResumeOptions<unknown>, "approval" | "answer">): Promise<void> {
  const { approval, asking } = waitingOn(run);
  if (reply.approval) {
    if (approval?.digest !== reply.approval.digest) {
      throw new CallwrightError("USAGE", `Run ${run.id} is not waiting for that approval; look at what it asks now.`);
    }
    await run.record({ type: "approval.decided", callId: approval.callId, ...reply.approval, by: "person" });
  }
  if (reply.answer !== undefined) {
    if (!asking) throw new CallwrightError("USAGE", `Run ${run.id} has asked no question; send a follow-up instead.`);
    await run.record({ type: "question.answered", callId: asking.call.id, answer: reply.answer });
  }
}

function resultOf(run: RunLog, stop: Stop): RunResult {
  if (stop.why !== "waiting") return { runId: run.id, ...stop };
  const { approval, asking } = waitingOn(run);
  return { runId: run.id, ...stop, ...(approval ? { approval } : { question: asking?.question?.text }) };
}
