import { ToolError } from "../protocol/errors.ts";
import type { RunLog } from "../protocol/journal.ts";
import type { Tool } from "../protocol/tool.ts";
import type { ActiveCall } from "./active-call.ts";

/** Lets the model ask for a value that it lacks. The host runs this itself, since a run can wait for the answer. */
export const askUserTool: Tool = {
  name: "ask_user",
  description: "Ask the user for a value that you need and cannot find.",
  parameters: {
    type: "object",
    properties: { question: { type: "string", minLength: 1 } },
    required: ["question"],
    additionalProperties: false,
  },
  effect: "read",
  execute() {
    throw new ToolError("TOOL_FAILED", "Only the host can ask the user.");
  },
};

/** The question last put in each run. Parallel reads take turns, since a person answers one at a time. */
const lastQuestion = new WeakMap<RunLog, Promise<unknown>>();

/** The person's answer, or undefined when nobody is there. */
export function ask(call: ActiveCall, question: string): Promise<string | undefined> {
  const next = () => put(call, question);
  const answer = (lastQuestion.get(call.run) ?? Promise.resolve()).then(next, next);
  lastQuestion.set(call.run, answer);
  return answer;
}

async function put(call: ActiveCall, question: string): Promise<string | undefined> {
  const { host, run, id: callId } = call;
  await run.record({ type: "question.asked", question, callId });
  if (!host.ask) return undefined;
  const reply = await call.hook(
    (signal) => host.ask?.(question, signal),
    "TOOL_FAILED",
    "The user could not be asked.",
  );
  const answer = String(reply ?? "");
  await run.record({ type: "question.answered", answer, callId });
  return answer;
}
