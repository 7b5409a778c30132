import type { Aid } from "../protocol/aid.ts";
import { hasActed, intentOf } from "./intent.ts";

const LONGEST_TASK = 600;

export function restated(task: string, isUnderWay: boolean): string {
  const { asks, isQuestion } = intentOf({ text: task });
  if (asks && !isQuestion && isUnderWay) return `If all is done, give what was asked for. The task was: ${task}`;
  if (isQuestion) return `Answer this: ${task}`;
  return isUnderWay ? `If all is done, say so. The task was: ${task}` : `Now do this: ${task}`;
}

/** A small model attends to what it read last, so the task follows each result. */
export const restate: Aid = {
  name: "restate",
  remind({ task, started }) {
    // Without the worked examples that show this form, a restated task is taken for a new one.
    if (!started?.workspace) return "Tell me the outcome in one sentence, unless another call is needed.";
    return task.text.length <= LONGEST_TASK ? restated(task.text, hasActed(task)) : undefined;
  },
};
