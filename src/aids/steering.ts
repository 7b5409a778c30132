import type { Aid, Steer } from "../protocol/aid.ts";
import type { Task } from "../protocol/run-state.ts";
import { outcomeText } from "../protocol/tool.ts";
import { fileNamesIn } from "./file-names.ts";
import { hasActed, hasCalled, intentOf } from "./intent.ts";
import { foundNothing, isLong } from "./results.ts";

/** A small model rewrites a file of this length better than it edits one. */
const SHORT_FILE = 600;
const RUN: Steer = { reply: "call", tools: ["run_command"] };

/** Narrows the choice that a small model is worst at: whether to call a tool now, and which. */
export const steering: Aid = {
  name: "steering",
  steer({ task, started }) {
    if (!started?.workspace) return undefined;
    const { asks, changes, runs, movesFiles, isQuestion } = intentOf(task);
    const isFirstTurn = !task.spent.steps;
    if (isFirstTurn && movesFiles) return RUN;
    const isReadyToRun = !changes || (hasActed(task) && task.calls.at(-1)?.outcome?.ok);
    if (runs && isReadyToRun && !hasCalled(task, "run_command")) return RUN;
    const { call, outcome } = task.calls.at(-1) ?? {};
    if (asks && runs && call?.name === "run_command" && outcome?.ok && isReadyToRun) return { reply: "answer" };
    const hasReadShortFile = call?.name === "read_file" && outcome?.ok && outcome.content.length <= SHORT_FILE;
    if (changes && isFirstTurn) return { reply: "call", tools: hasReadShortFile && !runs ? ["write_file"] : undefined };
    return isQuestion ? steerQuestion(task) : undefined;
  },
};

/** A question is answered once something has been found, and is never a reason to write. */
function steerQuestion({ text, calls, spent }: Task): Steer {
  const [listing = ""] = calls.map(({ outcome }) => (outcome ? outcomeText(outcome) : ""));
  const namesLongFile = fileNamesIn(text).some((name) => isLong(name, listing));
  if (!spent.steps && namesLongFile) return { reply: "call", tools: ["search"] };
  const { call, outcome } = calls.at(-1) ?? {};
  const hasFound = call?.name !== "list_files" && outcome?.ok && !foundNothing(outcome.content);
  const isMissing = call?.name === "read_file" && outcome?.ok === false && !spent.steps;
  return hasFound || isMissing ? { reply: "answer" } : { tools: ["read_file", "list_files", "search", "run_command"] };
}
