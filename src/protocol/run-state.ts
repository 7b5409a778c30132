import { type Fact, isWorkspaceEvent, type ProposedCall, type Stop, type WorkspaceEvent } from "./events.ts";
import { canonicalJson } from "./json.ts";
import { MessageHistory, type MessageSource } from "./message-history.ts";
import type { Message, ToolCall, ToolMessage } from "./messages.ts";
import { formatClosingNote, formatCommandNote, formatUndoNote } from "./model-notes.ts";
import { type CommandStatus, countFileChanges, type FileChanges } from "./summary.ts";
import { type ApprovalRequest, type Decision, type Effect, type Outcome, outcomeText } from "./tool.ts";

export interface CallState {
  call: ProposedCall;
  /** The latest request, and the decision on that very digest. */
  approval?: { request: ApprovalRequest; decision?: Decision };
  question?: { text: string; answer?: string };
  /** Set once execution has begun. With no outcome after a restart, the outcome is unknown. */
  effect?: Effect;
  /** How many times execution has begun. */
  starts?: number;
  outcome?: Outcome;
  /** The key in `RunState.commands` of the command that it ran or waited for. */
  commandId?: string;
}

/** A request of the user's, and what has been done and spent on it. */
export interface Task {
  /** Counts the run's requests from 1. */
  number: number;
  text: string;
  /** The index in `messages` of the request itself, while it is the latest. */
  index: number;
  /** How it last stopped, unless it has been resumed since. */
  stop?: Stop;
  /** What the user replied when the host asked for help with it. */
  userReplies: string[];
  /** The commands and sandbox warnings that its summary reports. */
  commandIds: Set<string>;
  warnings: string[];
  calls: CallState[];
  /** How often each aid has stepped in. */
  aided: Map<string, number>;
  /** The model's latest reply to each aid's plain questions. */
  replies: Map<string, string>;
  /** Settled calls by `callKey`, since the last successful call that was not a read. */
  repeats: Map<string, number>;
  spent: { steps: number; calls: number; resultBytes: number; tokens: number; cost: number };
}

export function callKey(call: ToolCall): string {
  return canonicalJson([call.name, call.arguments]);
}

const encoder = new TextEncoder();

function createTask(number: number, text: string, index: number): Task {
  const spent = { steps: 0, calls: 0, resultBytes: 0, tokens: 0, cost: 0 };
  return {
    number,
    text,
    index,
    calls: [],
    userReplies: [],
    commandIds: new Set(),
    warnings: [],
    aided: new Map(),
    replies: new Map(),
    repeats: new Map(),
    spent,
  };
}

/** The fold of a run's log. Applying a fact costs the same however long the run is. */
export class RunState {
  started?: Extract<Fact, { type: "run.started" }>;
  stop?: Stop;
  readonly calls = new Map<string, CallState>();
  /** The latest turn's calls, in order, until all of them have settled. */
  pending: CallState[] = [];
  /** The latest of `tasks`. */
  task = createTask(0, "", 0);
  readonly tasks: Task[] = [];
  readonly commands = new Map<string, CommandStatus>();
  /** The undos and redos that changed a file. */
  readonly undos: { afterRequest: number; files: FileChanges }[] = [];
  /** The id of the latest record in the undo history that the log accounts for. */
  undoCursor = 0;
  /** The latest prompt's size as the runtime counted it, and how many of `messages` it held. */
  measured?: { tokens: number; messages: number };
  #heldRemarks: string[] = [];
  readonly #history = new MessageHistory();
  /** The workspace events that the model has not been told of. */
  #undoNotes: string[] = [];
  #commandNotes: string[] = [];
  /** What was logged since the latest stop, and so is in no summary yet. */
  #unsummarized: Pick<Task, "commandIds" | "warnings"> = { commandIds: new Set(), warnings: [] };
  readonly #memory = new Map<string, { value: string; callId: string }>();

  static from(facts: Iterable<Fact>): RunState {
    const state = new RunState();
    for (const fact of facts) state.apply(fact);
    return state;
  }

  /** The conversation as the model sees it, without the system message. */
  get messages(): Message[] {
    return this.#history.messages;
  }

  /** Parallel to `messages`. */
  get messageSources(): readonly MessageSource[] {
    return this.#history.sources;
  }

  get hasUndeliveredNotes(): boolean {
    return this.#undoNotes.length + this.#commandNotes.length > 0;
  }

  /** A fact that a tool remembered. It lapses when the model loses sight of that call's result. */
  recall(key: string): string | undefined {
    return this.#memory.get(key)?.value;
  }

  apply(fact: Fact): void {
    if (isWorkspaceEvent(fact)) {
      this.#applyWorkspaceEvent(fact);
      return;
    }
    this.stop = undefined;
    if (fact.type === "turn.attempted" || fact.type === "call.started") this.task.stop = undefined;
    switch (fact.type) {
      case "run.started":
        this.started = fact;
        break;
      case "user.said":
        this.#beginRequest(fact.text);
        break;
      case "notes.delivered":
        for (const note of this.#takeNotes()) this.#remark(note);
        break;
      case "turn.attempted": {
        const { promptTokens, cachedTokens = 0, outputTokens } = fact.attempt.usage;
        this.task.spent.tokens += promptTokens - cachedTokens + outputTokens;
        if (fact.attempt.aid) this.task.replies.set(fact.attempt.aid, fact.attempt.raw);
        else if (promptTokens) this.measured = { tokens: promptTokens, messages: this.messages.length };
        break;
      }
      case "turn.finished":
        this.task.spent.steps++;
        this.#propose(fact.calls, fact.content, fact.reasoning);
        break;
      case "aid.called":
        this.#countAid(fact.aid);
        this.#propose(fact.calls, "");
        break;
      case "aid.said":
        this.#countAid(fact.aid);
        this.#remark(fact.text);
        break;
      case "approval.requested":
        this.#call(fact.request.callId).approval = { request: fact.request };
        break;
      case "approval.decided": {
        const { approval } = this.#call(fact.callId);
        if (approval?.request.digest === fact.digest) approval.decision = fact.decision;
        break;
      }
      case "question.asked":
        if (fact.callId) this.#call(fact.callId).question = { text: fact.question };
        break;
      case "question.answered": {
        const question = fact.callId && this.#call(fact.callId).question;
        if (question) question.answer = fact.answer;
        else {
          this.task.userReplies.push(fact.answer);
          this.#remark(fact.answer);
        }
        break;
      }
      case "call.started": {
        const state = this.#call(fact.callId);
        state.effect = fact.effect;
        state.starts = (state.starts ?? 0) + 1;
        this.task.spent.cost += fact.cost ?? 0;
        break;
      }
      case "call.settled":
        this.#settle(fact);
        break;
      case "context.compacted":
        this.#compact(fact);
        break;
      case "run.stopped": {
        const { why, answer, reason, code, summary } = fact;
        // Format 1, which has no summary, logged "verified" without a check.
        const claims = fact.claims === "verified" && !summary ? "unchecked" : fact.claims;
        this.stop = { why, claims, answer, reason, code, summary };
        this.task.stop = this.stop;
        this.#unsummarized = { commandIds: new Set(), warnings: [] };
        break;
      }
    }
  }

  #beginRequest(text: string): void {
    const { number, stop } = this.task;
    // The results of a waiting request's skipped calls already say what happened, and `text` may be the reply.
    const isClosed = stop
      ? stop.why === "answered" || stop.why === "waiting"
      : this.messages.at(-1)?.role === "assistant";
    if (number > 0 && !isClosed) this.#history.closeRequest(number, formatClosingNote(stop?.why));
    this.task = { ...createTask(number + 1, text, this.messages.length), ...structuredClone(this.#unsummarized) };
    this.tasks.push(this.task);
    this.#appendMessage({ role: "user", content: [...this.#takeNotes(), text].join("\n\n") });
  }

  #applyWorkspaceEvent(event: WorkspaceEvent): void {
    if (event.type === "undo.applied") {
      this.undoCursor = event.cursor;
      if (!countFileChanges(event.files)) return;
      this.undos.push({ afterRequest: this.task.number, files: event.files });
      this.#undoNotes.push(formatUndoNote(event.files));
    } else if (event.type === "sandbox.warned") {
      for (const { warnings } of [this.task, this.#unsummarized]) warnings.push(event.text);
    } else {
      const { command, callId } = event;
      const wasRunning = this.commands.get(command.id)?.status === "running";
      this.commands.set(command.id, command);
      for (const { commandIds } of [this.task, this.#unsummarized]) commandIds.add(command.id);
      if (callId) {
        this.#call(callId).commandId = command.id;
        // A command's result also reports the other jobs that have ended.
        this.#commandNotes = [];
      } else if (wasRunning) this.#commandNotes.push(formatCommandNote(command));
    }
  }

  #takeNotes(): string[] {
    return [...this.#undoNotes.splice(0), ...this.#commandNotes.splice(0)];
  }

  #appendMessage(message: Message): void {
    this.#history.append(message, { request: this.task.number });
  }

  #call(id: string): CallState {
    const state = this.calls.get(id);
    if (!state) throw new Error(`The log names a call that was never proposed: ${id}`);
    return state;
  }

  #countAid(aid: string): void {
    this.task.aided.set(aid, (this.task.aided.get(aid) ?? 0) + 1);
  }

  #propose(proposed: ProposedCall[], content: string, reasoning?: string): void {
    const calls = proposed.map(({ id, name, arguments: args }) => ({ id, name, arguments: args }));
    this.#appendMessage({
      role: "assistant",
      content,
      ...(reasoning && { reasoning }),
      ...(calls.length && { calls }),
    });
    this.pending = proposed.map((call) => ({ call }));
    for (const state of this.pending) this.calls.set(state.call.id, state);
    this.task.calls.push(...this.pending);
  }

  /** A user message after a result would break strict templates and make others drop the turn's reasoning. */
  #remark(text: string): void {
    const last = this.messages.at(-1);
    if (this.pending.length) this.#heldRemarks.push(text);
    else if (last && last.role !== "assistant") this.#history.appendToLastMessage(text);
    else this.#appendMessage({ role: "user", content: text });
  }

  #settle({ callId, outcome, remembered = {} }: Extract<Fact, { type: "call.settled" }>): void {
    const state = this.#call(callId);
    state.outcome = outcome;
    for (const [key, value] of Object.entries(remembered)) this.#memory.set(key, { value, callId });

    const { spent, repeats } = this.task;
    spent.calls++;
    spent.resultBytes += encoder.encode(outcomeText(outcome)).length;
    const key = callKey(state.call);
    const count = (repeats.get(key) ?? 0) + 1;
    if (outcome.ok && state.effect !== "read") repeats.clear();
    repeats.set(key, count);

    // Reads finish in any order, but most formats match results to calls by position.
    const results = this.pending.flatMap(({ call, outcome }): ToolMessage[] =>
      outcome ? [{ role: "tool", callId: call.id, name: call.name, content: outcomeText(outcome) }] : [],
    );
    if (results.length < this.pending.length) return;
    for (const result of results) this.#appendMessage(result);
    this.pending = [];
    for (const text of this.#heldRemarks.splice(0)) this.#remark(text);
  }

  #compact(compaction: Extract<Fact, { type: "context.compacted" }>): void {
    const removed = this.#history.compact(compaction, this.task);
    const removedCalls = removed.flatMap((message) => (message.role === "assistant" && message.calls) || []);
    const lostCallIds = new Set([...compaction.shrunk, ...removedCalls.map(({ id }) => id)]);
    this.measured = undefined;
    this.task.index = this.messageSources.findIndex(({ request }) => request === this.task.number);
    for (const [key, { callId }] of this.#memory) if (lostCallIds.has(callId)) this.#memory.delete(key);
  }
}
