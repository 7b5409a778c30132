import type { Attempt, Check, Fact, LoggedEvent, Stop } from "../../src/protocol/events.ts";
import { printableLine } from "../../src/protocol/printable.ts";
import { type CallState, RunState } from "../../src/protocol/run-state.ts";
import { type CommandStatus, countFileChanges } from "../../src/protocol/summary.ts";
import {
  formatCommand,
  formatFileChanges,
  formatUndoTitle,
  type SummaryLine,
} from "../../src/protocol/summary-text.ts";
import { UndoState } from "./undo-state.ts";

export interface CallView extends CallState {
  /** The latest state of the command that it ran, which may have outlived it. */
  command?: CommandStatus;
  checks?: Check[];
  durationMs?: number;
  decidedBy?: Extract<Fact, { type: "approval.decided" }>["by"];
}

/** A turn of the model's with its retries, or the calls that an aid made. */
export interface Turn {
  kind: "turn";
  /** Counts the run's turns from 1. */
  number: number;
  attempts: (Attempt & { seq: number })[];
  aid?: string;
  content: string;
  reasoning?: string;
  calls: CallView[];
}

/** `seq` is that of the event which began the item. */
export type Item = { seq: number } & (
  | Turn
  | { kind: "user"; text: string }
  | { kind: "note"; summary: string; text: string }
  | { kind: "question"; text: string }
  | { kind: "workspace"; line: SummaryLine }
  | { kind: "stop"; stop: Stop }
);

/** A run's log as the things to draw. An item is replaced when it changes, so that only it is drawn again. */
export class Timeline {
  readonly state = new RunState();
  readonly items: Item[] = [];
  lastAttempt: Attempt | undefined;
  /** Counts the events after which the workspace's files may differ. */
  changes = 0;
  readonly undo = new UndoState();
  updatedAt = 0;
  #turns = 0;
  /** The index of the turn that has had attempts and no usable reply yet. */
  #unfinished: number | undefined;
  readonly #turnOfCall = new Map<string, number>();
  readonly #callIdsByCommand = new Map<string, string[]>();

  static from(events: LoggedEvent[]): Timeline {
    const timeline = new Timeline();
    for (const event of events) timeline.apply(event);
    return timeline;
  }

  get turns(): (Item & Turn)[] {
    return this.items.filter((item) => item.kind === "turn");
  }

  apply(event: LoggedEvent): void {
    this.state.apply(event);
    this.updatedAt = event.at;
    const { seq } = event;
    switch (event.type) {
      case "user.said":
        this.#add({ seq, kind: "user", text: event.text });
        break;
      case "turn.attempted":
        this.lastAttempt = event.attempt;
        this.#change(this.#openTurn(seq), ({ attempts }) => ({ attempts: [...attempts, { ...event.attempt, seq }] }));
        break;
      case "turn.finished":
        this.#finishTurn(seq, { content: event.content, reasoning: event.reasoning });
        break;
      case "aid.called":
        this.#finishTurn(seq, { aid: event.aid });
        break;
      case "aid.said":
        if (event.quiet) break;
        this.#add({ seq, kind: "note", summary: `Callwright prompted the model (${event.aid})`, text: event.text });
        break;
      case "approval.requested":
        this.#changeCall(event.request.callId, { decidedBy: undefined });
        break;
      case "approval.decided":
        this.#changeCall(event.callId, { decidedBy: event.by });
        break;
      case "question.asked":
        if (event.callId) this.#changeCall(event.callId);
        else this.#add({ seq, kind: "question", text: event.question });
        break;
      case "question.answered":
        if (event.callId) this.#changeCall(event.callId);
        else this.#add({ seq, kind: "user", text: event.answer });
        break;
      case "call.started":
        this.#changeCall(event.callId);
        break;
      case "call.settled":
        if (this.state.calls.get(event.callId)?.effect !== "read") {
          this.changes++;
          this.undo.undoneRequests.delete(this.state.task.number);
        }
        this.#changeCall(event.callId, { checks: event.checks, durationMs: event.durationMs });
        break;
      case "context.compacted":
        this.#add({
          seq,
          kind: "note",
          summary: "Room was made in the model’s context",
          text: `Results shortened: ${event.shrunk.length}. Messages removed: ${event.dropped.length}.${Object.values(
            event.summary ?? {},
          )
            .map((text) => `\n\n${text}`)
            .join("")}`,
        });
        break;
      case "command.updated": {
        const { command, callId } = event;
        const callIds = this.#callIdsByCommand.get(command.id) ?? [];
        if (callId) this.#callIdsByCommand.set(command.id, callIds.concat(callId));
        for (const id of callIds.concat(callId ?? [])) this.#changeCall(id, { command });
        if (!callId) this.changes++;
        // During a request, its summary reports this.
        if (this.state.stop) this.#add({ seq, kind: "workspace", line: formatCommand(command) });
        break;
      }
      case "sandbox.warned":
        if (this.state.stop)
          this.#add({ seq, kind: "workspace", line: { text: printableLine(event.text), isWarning: true } });
        break;
      case "undo.applied": {
        const { files, operation } = event;
        const restoredCount = countFileChanges(files);
        this.changes++;
        this.undo.apply(operation, restoredCount, this.state.task.number);
        const text = `${formatUndoTitle(operation)}. ${formatFileChanges(files).join("; ")}`;
        if (restoredCount) this.#add({ seq, kind: "workspace", line: { text } });
        break;
      }
      case "run.stopped":
        if (this.state.stop && event.why !== "waiting") this.#add({ seq, kind: "stop", stop: this.state.stop });
        break;
    }
  }

  #add(item: Item): void {
    this.#unfinished = undefined;
    this.items.push(item);
  }

  #openTurn(seq: number): number {
    this.#unfinished ??=
      this.items.push({ seq, kind: "turn", number: ++this.#turns, attempts: [], content: "", calls: [] }) - 1;
    return this.#unfinished;
  }

  #finishTurn(seq: number, said: Partial<Turn>): void {
    const index = this.#openTurn(seq);
    const calls = this.state.pending.map((state) => ({ ...state }));
    for (const { call } of calls) this.#turnOfCall.set(call.id, index);
    this.#change(index, () => ({ ...said, calls }));
    this.#unfinished = undefined;
  }

  #changeCall(id: string, more?: Partial<CallView>): void {
    this.#change(this.#turnOfCall.get(id) ?? -1, ({ calls }) => ({
      calls: calls.map((view) => (view.call.id === id ? { ...view, ...this.state.calls.get(id), ...more } : view)),
    }));
  }

  #change(index: number, change: (turn: Turn) => Partial<Turn>): void {
    const item = this.items[index];
    if (item?.kind === "turn") this.items[index] = { ...item, ...change(item) };
  }
}

/** Of generation alone: reading the prompt is left out. */
export function tokensPerSecond({ usage, durationMs, firstTokenMs }: Attempt): number | undefined {
  const generatingMs = durationMs - firstTokenMs;
  return usage.outputTokens > 1 && generatingMs > 0 ? ((usage.outputTokens - 1) / generatingMs) * 1000 : undefined;
}
