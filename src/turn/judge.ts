import { RESULT_OPENER } from "../prompt/prompted.ts";
import type { JsonSchema } from "../protocol/json.ts";
import type { Problem } from "../protocol/reading.ts";
import { validate } from "../schema/validate.ts";
import type { Reply } from "./attempt.ts";
import type { Correction, TurnRequest } from "./plan.ts";

const QUOTED_REPLY_LENGTH = 1500;
const NO_CALLS = /^\s*<tool_call>\s*\[\s*\]\s*(?:<\/tool_call>\s*)?$/;

/** What is wrong with a reply as a whole, beyond what the parser found in its calls. */
export function judge(reply: Reply, { toolChoice: choice = "auto", responseSchema }: TurnRequest): Reply {
  const refuse = (problem: Problem): Reply => ({ ...reply, calls: [], problems: [problem] });
  if (reply.redo) return refuse({ code: "DOUBTED", message: "A second look took the reply back." });
  if (choice === "auto" && NO_CALLS.test(reply.raw))
    return refuse({ code: "EMPTY_REPLY", message: "Answer in plain text." });
  const attempted = reply.calls.length > 0 || reply.problems.some(({ code }) => code !== "REPETITION");
  if (choice === "none" && attempted) {
    return refuse({ code: "WRONG_CHOICE", message: "No tool can be called now. Answer in plain text." });
  }
  if (typeof choice === "object" && (!attempted || reply.calls.some((call) => call.name !== choice.name))) {
    return refuse({ code: "WRONG_CHOICE", message: `Reply with a call to ${choice.name}.`, tool: choice.name });
  }
  if (attempted || reply.problems.length) return reply;
  if (choice === "required") return refuse({ code: "WRONG_CHOICE", message: "Reply with a tool call." });
  const problem = answerProblem(reply, responseSchema);
  return problem ? refuse(problem) : reply;
}

function inventsResult({ content }: Reply): boolean {
  return content.trimStart().startsWith(RESULT_OPENER);
}

function answerProblem(reply: Reply, schema?: JsonSchema): Problem | undefined {
  const { content, finish } = reply;
  if (!content.trim())
    return { code: "EMPTY_REPLY", message: "Your reply was empty. Call a tool, or answer in plain text." };
  if (inventsResult(reply)) {
    return { code: "MALFORMED", message: "Only the host writes results. Call a tool, or answer in plain text." };
  }
  const faults = schema && finish === "stop" ? jsonFaults(content, schema) : [];
  if (!faults.length) return undefined;
  return {
    code: "INVALID_ANSWER",
    message: `Answer with only JSON that fits ${JSON.stringify(schema)}. ${faults.join(" ")}`,
  };
}

function jsonFaults(text: string, schema: JsonSchema): string[] {
  try {
    return validate(schema, JSON.parse(text));
  } catch {
    return ["That was not JSON."];
  }
}

export function problemText(problems: readonly Problem[]): string {
  return [...new Set(problems.map((problem) => problem.message))].join("\n");
}

/**
 * Shows the model its failed reply and what to fix. A call is forced only to a tool that the model itself
 * chose, and only when its syntax failed or no attempt is left: forcing invents values that it may not have.
 */
export function correctionFor(reply: Reply, request: TurnRequest, isLastChance: boolean): Correction {
  const expected = request.messages.at(-1)?.role === "tool" ? "answer" : undefined;
  const [{ code, tool, span } = { code: "EMPTY_REPLY" }] = reply.problems;
  const failed = code === "REPETITION" || code === "EMPTY_REPLY" ? "" : reply.raw.slice(span?.[0] ?? 0);
  const quoted =
    failed.length > QUOTED_REPLY_LENGTH ? `${failed.slice(0, QUOTED_REPLY_LENGTH).toWellFormed()}…` : failed;
  const syntaxFailed = code === "MALFORMED" || code === "AMBIGUOUS";
  const mayForce =
    typeof request.toolChoice !== "object" && (syntaxFailed || (isLastChance && code === "VALIDATION_ERROR"));
  return {
    messages: [
      { role: "assistant", content: quoted || "…" },
      { role: "user", content: `Nothing was run. ${problemText(reply.problems)}` },
    ],
    reply: NO_CALLS.test(reply.raw) ? "answer" : inventsResult(reply) ? expected : undefined,
    onRails:
      reply.problems.every((problem) => ["MALFORMED", "VALIDATION_ERROR"].includes(problem.code) && problem.tool) &&
      !isLastChance,
    force: mayForce ? tool : undefined,
    answerOnly: code === "INVALID_ANSWER",
    withoutThinking: reply.reasoning !== "" && !reply.content.trim() && !tool,
  };
}
