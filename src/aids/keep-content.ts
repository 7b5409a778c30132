import type { Aid, Steer } from "../protocol/aid.ts";
import type { ToolCall } from "../protocol/messages.ts";
import type { RunState, Task } from "../protocol/run-state.ts";
import { intentOf } from "./intent.ts";
import { filledLines, wordsOf } from "./words.ts";

/** The lines of a file that was read, and the ones that this call would write in their place. */
function overwriteBy({ name, arguments: { path, content, append } }: ToolCall, { calls }: Task) {
  if (name !== "write_file" || append || typeof content !== "string") return undefined;
  const read = calls.findLast(({ call, outcome }) => call.arguments.path === path && outcome?.ok);
  if (read?.call.name !== "read_file" || !read.outcome?.ok) return undefined;
  return { before: filledLines(read.outcome.content), after: filledLines(content) };
}

function steerFor(calls: readonly ToolCall[], { task }: RunState): Steer | undefined {
  const { adds, discards } = intentOf(task);
  if (discards) return undefined;
  for (const { before, after } of calls.flatMap((call) => overwriteBy(call, task) ?? [])) {
    const isKept = before.length === 0 || before.some((line) => wordsOf(line).length && after.includes(line));
    if (adds && !isKept) return { reply: "call", tools: ["write_file"], opening: { append: true } };
    if (after.length * 2 < before.length || (after.length < before.length && !isKept))
      return { reply: "call", tools: ["edit_file"] };
  }
  return undefined;
}

/** Asked to change or add a line, a small model often writes that line alone over the whole file. */
export const keepContent: Aid = {
  name: "keep-content",
  reconsider: steerFor,
  veto: (calls, state) => steerFor(calls, state) && "It was about to write over most of a file that was to be kept.",
};
