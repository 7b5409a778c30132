import type { Attempt, ProposedCall } from "../protocol/events.ts";
import type { Awaitable } from "../protocol/json.ts";
import { newCallId } from "../protocol/messages.ts";
import type { FinishReason, Model, Usage } from "../protocol/model.ts";
import type { ParsedCall, Problem } from "../protocol/reading.ts";
import { callKey } from "../protocol/run-state.ts";
import type { Redo } from "../protocol/second-look.ts";
import { boundPatterns } from "../system/bounded-patterns.ts";
import { attempt } from "./attempt.ts";
import { correctionFor, judge } from "./judge.ts";
import { planAttempt, profileFor, resumed, type TurnRequest } from "./plan.ts";
import { secondLookFor } from "./second-look.ts";

const MOST_ATTEMPTS = 3;
/** A redo goes on from text that is already evaluated, so it costs little. */
const MOST_REDOES = 6;

export interface TurnOptions {
  signal?: AbortSignal;
  /** Live text. It may include that of a first attempt which then failed. */
  onText?(text: string): void;
  onReasoning?(text: string): void;
  onAttempt?(attempt: Attempt): Awaitable<void>;
}

export interface Turn {
  /** False when every attempt failed; `problems` then says how the last one did. */
  ok: boolean;
  /** Of the last attempt alone. */
  content: string;
  reasoning: string;
  /** Whole, offered and valid against the original schema. */
  calls: ProposedCall[];
  /** Beside calls: what was wrong with the rest of the reply, which was left out. */
  problems: Problem[];
  finish: FinishReason;
  /** The last attempt's prompt, and the output of all. */
  usage: Usage;
}

/** One dependable turn of the model: an answer, valid calls, or a named failure after bounded retries. */
export async function takeTurn(model: Model, request: TurnRequest, options: TurnOptions = {}): Promise<Turn> {
  const { signal = new AbortController().signal } = options;
  const { tools } = request;
  boundPatterns();
  const profile = profileFor(model.info, request.profile);
  let hasSpoken = false;
  let outputTokens = 0;
  let planned = planAttempt(model.info, request, profile);
  let redo: Redo | undefined;
  let redoes = 0;
  const look = secondLookFor(model.info, request, profile);

  for (let count = 1; ; ) {
    // Text that has gone out cannot be taken back, so a retry's own waits until it proves to be the answer.
    const isHeld: boolean = hasSpoken || request.responseSchema !== undefined;
    const unjudged = await attempt(model, redo ? resumed(planned, redo) : { ...planned, probabilities: look && true }, {
      tools,
      look: redoes < MOST_REDOES ? look : undefined,
      signal,
      thinkingBudget: profile.thinkingBudget,
      onText(text) {
        if (isHeld) return;
        hasSpoken = true;
        options.onText?.(text);
      },
      onReasoning: (text) => options.onReasoning?.(text),
    });
    const reply = judge(unjudged, request);
    const { content, reasoning, calls, redo: wanted, ...record } = reply;
    const { problems, finish } = record;
    outputTokens += record.usage.outputTokens;
    await options.onAttempt?.(record);

    const wasRemark = redo?.isRemark;
    redo = wanted;
    if (redo) {
      redoes++;
      continue;
    }
    const ok = calls.length > 0 || !problems.length;
    if (!ok && count < MOST_ATTEMPTS) {
      planned = planAttempt(model.info, request, profile, correctionFor(reply, request, ++count === MOST_ATTEMPTS));
      continue;
    }
    if (ok && isHeld && !calls.length) options.onText?.(hasSpoken ? `\n\n${content}` : content);
    const proposed = propose(request.parallelCalls === false ? calls.slice(0, 1) : calls);
    return {
      ok,
      content,
      reasoning,
      calls: proposed,
      problems,
      finish: wasRemark ? "stop" : finish,
      usage: { ...record.usage, outputTokens },
    };
  }
}

/** A call written twice in a row is a stutter, and is proposed once. */
function propose(calls: readonly ParsedCall[]): ProposedCall[] {
  const proposed = calls.map(({ span: _, ...call }) => ({ id: newCallId(), ...call }));
  const keys = proposed.length > 1 ? proposed.map(callKey) : [];
  return proposed.filter((_, index) => index === 0 || keys[index] !== keys[index - 1]);
}
