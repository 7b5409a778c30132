import type { Steer } from "../protocol/aid.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Stop } from "../protocol/events.ts";
import type { RunLog } from "../protocol/journal.ts";
import type { Awaitable } from "../protocol/json.ts";
import type { Message, ToolSpec } from "../protocol/messages.ts";
import type { ModelProfile } from "../protocol/model.ts";
import { problemText } from "../turn/judge.ts";
import { type Turn, takeTurn } from "../turn/turn.ts";
import { isNearContextLimit, planCompaction } from "./context.ts";
import { type InterviewOptions, interview } from "./interview.ts";

/** Room for a large file, and an end to a reply that would never stop. */
const MOST_REPLY_TOKENS = 16_384;

export interface StepOptions extends InterviewOptions {
  profile?: Partial<ModelProfile>;
  /** What opens every prompt: the system message, and any examples. */
  preamble: readonly Message[];
  ask?(question: string, signal: AbortSignal): Awaitable<string>;
}

/** Gives the model one turn and records it. Returns a stop when no usable reply can be had. */
export async function step(run: RunLog, tools: readonly ToolSpec[], options: StepOptions): Promise<Stop | undefined> {
  const turn = await steeredTurn(run, tools, options);
  if (!turn.ok)
    return askForHelp(
      run,
      `The model gave no usable reply, even when corrected: ${problemText(turn.problems)}`,
      options,
    );
  const veto = options.aids.map((aid) => aid.veto?.(turn.calls, run.state)).find(Boolean);
  if (veto) return askForHelp(run, `The model's call was not run. ${veto}`, options);

  const { content, reasoning, calls, problems } = turn;
  if (!calls.length && turn.finish === "length") {
    const reason = "The answer was cut off by the token limit; ask for less at a time, or use a larger context.";
    return { why: "limit", claims: "unchecked", reason };
  }
  await run.record({ type: "turn.finished", content, ...(reasoning && { reasoning }), calls });
  if (problems.length) {
    await run.record({
      type: "aid.said",
      aid: "parser",
      text: `The rest of your reply was not run. ${problemText(problems)}`,
    });
  }
  return undefined;
}

/** Each aid may have the turn taken again, once. */
async function steeredTurn(
  run: RunLog,
  tools: readonly ToolSpec[],
  options: StepOptions,
): Promise<Omit<Turn, "usage">> {
  const interviewed = await interview(run, options);
  if (interviewed) return interviewed;
  const steers = options.aids.values().map((aid) => aid.steer?.(run.state));
  let turn = await turnThatFits(run, tools, options, steers.find(Boolean));
  const redone = turn.calls.length === 1 && (await interview(run, options, turn.calls[0]));
  if (redone) return redone;
  for (const aid of options.aids) {
    const steer = turn.calls.length ? aid.reconsider?.(turn.calls, run.state) : undefined;
    if (steer) turn = await turnThatFits(run, tools, options, steer);
  }
  return turn;
}

async function turnThatFits(
  run: RunLog,
  tools: readonly ToolSpec[],
  options: StepOptions,
  steer?: Steer,
): Promise<Turn> {
  const { model, profile, preamble, toolChoice = "auto" } = options;
  const { state } = run;
  // A choice that forced every turn would never let the model answer.
  const choice = toolChoice === "none" || !state.task.spent.steps ? toolChoice : "auto";
  let compaction = isNearContextLimit(state, model.info.contextSize) ? planCompaction(state, false) : undefined;
  for (;;) {
    if (compaction) await run.record(compaction);
    try {
      return await takeTurn(
        model,
        {
          messages: preamble.concat(state.messages),
          fixedMessages: preamble.length,
          tools,
          toolChoice: choice,
          steer,
          profile,
          maxTokens: MOST_REPLY_TOKENS,
        },
        {
          signal: run.signal,
          onText: (text) => run.stream({ type: "text.delta", text }),
          onReasoning: (text) => run.stream({ type: "reasoning.delta", text }),
          onAttempt: (attempt) => run.record({ type: "turn.attempted", attempt }),
        },
      );
    } catch (error) {
      const overflowed = error instanceof CallwrightError && error.code === "CONTEXT_OVERFLOW";
      compaction = overflowed ? planCompaction(state, true) : undefined;
      if (!compaction) throw error;
    }
  }
}

async function askForHelp(run: RunLog, why: string, { ask }: StepOptions): Promise<Stop | undefined> {
  const reason = why.replaceAll("\n", " ");
  if (ask) {
    const question = `${reason} What should it do?`;
    await run.record({ type: "question.asked", question });
    const answer = await ask(question, run.signal);
    run.signal.throwIfAborted();
    if (answer.trim()) return void (await run.record({ type: "question.answered", answer }));
  }
  return { why: "failed", claims: "unchecked", code: "NO_VALID_REPLY", reason };
}
