import type { Aid, Question } from "../protocol/aid.ts";
import type { RunLog } from "../protocol/journal.ts";
import { newCallId, type ToolCall, type ToolChoice } from "../protocol/messages.ts";
import type { Model } from "../protocol/model.ts";
import { askPlainly } from "../turn/ask.ts";
import type { Turn } from "../turn/turn.ts";

export interface InterviewOptions {
  model: Model;
  aids: readonly Aid[];
  toolChoice?: ToolChoice;
  plainInstructions: string;
}

/** The turn of the first aid that can take it with plain questions. Each question is logged as an attempt. */
export async function interview(
  run: RunLog,
  options: InterviewOptions,
  proposed?: ToolCall,
): Promise<Omit<Turn, "usage"> | undefined> {
  const { model, aids, toolChoice = "auto", plainInstructions } = options;
  if (!model.info.raw || toolChoice !== "auto") return undefined;
  const askFor = (aid: Aid) => async (question: Question) => {
    const { attempt, text } = await askPlainly(model, plainInstructions, question, {
      signal: run.signal,
      onText: (text) => run.stream({ type: "text.delta", text }),
    });
    await run.record({ type: "turn.attempted", attempt: { aid: aid.name, ...attempt } });
    return text;
  };
  for (const aid of aids) {
    const move = await aid.interview?.(run.state, askFor(aid), proposed);
    if (!move) continue;
    const turn = { ok: true, content: "", reasoning: "", calls: [], problems: [], finish: "stop" as const };
    if (typeof move === "string") return { ...turn, content: move };
    if ("failure" in move) return { ...turn, ok: false, problems: [{ code: "DOUBTED", message: move.failure }] };
    return { ...turn, calls: [{ ...move, id: newCallId(), format: aid.name, repairs: [] }] };
  }
  return undefined;
}
