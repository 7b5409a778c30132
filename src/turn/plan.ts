import { fewTools } from "../aids/few-tools.ts";
import { AID_NAMES, HARMLESS_AIDS, hesitationOf, isMeasured, isSmall } from "../aids/names.ts";
import { ANSWER_OPENER, CALL_OPENER, callOpening, callPhrases, promptedMessages } from "../prompt/prompted.ts";
import type { Steer } from "../protocol/aid.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { defined, type JsonSchema } from "../protocol/json.ts";
import type { Message, ToolChoice, ToolSpec } from "../protocol/messages.ts";
import type { ModelInfo, ModelProfile, ModelRequest } from "../protocol/model.ts";
import type { Redo } from "../protocol/second-look.ts";
import { inlineRefs } from "../schema/wire.ts";

export interface TurnRequest
  extends Pick<ModelRequest, "messages" | "fixedMessages" | "think" | "maxTokens" | "stop" | "sampling"> {
  tools: readonly ToolSpec[];
  toolChoice?: ToolChoice;
  /** False keeps only a reply's first call. */
  parallelCalls?: boolean;
  /** An answer must be JSON that fits this. Calls are not affected. */
  responseSchema?: JsonSchema;
  steer?: Steer;
  profile?: Partial<ModelProfile>;
}

/** What a retry adds to the request. */
export interface Correction {
  messages: Message[];
  /** The reply must be a call to this tool. */
  force?: string;
  /** The reply must be an answer that fits the response schema. */
  answerOnly?: boolean;
  reply?: Steer["reply"];
  /** The tool was right and its arguments were not, which a constraint may cure without a word said. */
  onRails?: boolean;
  withoutThinking: boolean;
}

/** The bound stops a model that lists calls for ever. */
const MOST_CONSTRAINED_CALLS = 16;
const LONGEST_REMARK = 48;

/** A model that follows a prompted format needs the rails: at once, unless they would cost it its drafts. */
export function profileFor(info: ModelInfo, chosen: Partial<ModelProfile> = {}): ModelProfile {
  const mode = chosen.mode ?? (info.nativeTools && !(info.raw && isMeasured(info)) ? "native" : "prompted");
  const constraints = mode === "native" || info.drafts ? "retry" : "late";
  const aids = mode === "prompted" && isSmall(info) ? AID_NAMES : HARMLESS_AIDS;
  return { mode, constraints, aids, thinkingBudget: 2048, hesitation: hesitationOf(info), ...defined(chosen) };
}

/** The tools that a choice leaves open. Only these are shown, since runtimes ignore `tool_choice`. */
export function choosable(tools: readonly ToolSpec[], choice: ToolChoice): readonly ToolSpec[] {
  if (choice === "none") return [];
  if (choice === "auto") return tools;
  const open = choice === "required" ? tools : tools.filter((tool) => tool.name === choice.name);
  if (open.length) return open;
  const wanted = choice === "required" ? "a call" : `the tool ${JSON.stringify(choice.name)}`;
  throw new CallwrightError("USAGE", `The tool choice requires ${wanted}, but no such tool is offered.`);
}

/** Left open, an object tempts a small model to invent keys. */
function closed(schema: JsonSchema): JsonSchema {
  return schema.properties ? { additionalProperties: false, ...schema } : schema;
}

function callSchema(tools: readonly ToolSpec[]): JsonSchema {
  const calls = tools.map(({ name, parameters }) => ({
    type: "object",
    properties: { name: { type: "string", const: name }, arguments: closed(inlineRefs(parameters)) },
    required: ["name", "arguments"],
    additionalProperties: false,
  }));
  return calls.length === 1 ? { ...calls[0] } : { anyOf: calls };
}

/** The request for one attempt: the calling mode, the tools shown and the constraint. */
export function planAttempt(
  info: ModelInfo,
  turn: TurnRequest,
  profile: ModelProfile,
  correction?: Correction,
): ModelRequest {
  const { toolChoice = "auto", fixedMessages, responseSchema, maxTokens, stop, sampling } = turn;
  const open = correction?.answerOnly ? [] : choosable(turn.tools, toolChoice);
  const tools = profile.aids.includes("few-tools") && !correction?.force ? fewTools(open, turn.messages) : open;
  const prompted = profile.mode === "prompted";
  // Where the reply can simply be begun for the model, a scolding would only become its subject.
  const isSteerable =
    prompted && info.raw && profile.constraints !== "never" && toolChoice === "auto" && tools.length > 0;
  const onRails = isSteerable && profile.constraints === "retry" && correction?.onRails;
  const isSilent = onRails || (isSteerable && correction?.reply);
  const history = correction && !isSilent ? [...turn.messages, ...correction.messages] : turn.messages;
  const hasExamples = fixedMessages !== undefined && fixedMessages > 1;
  const style = hasExamples ? "signatures" : profile.aids.includes("outlines") ? "outline" : "json";
  const request: ModelRequest = {
    messages: prompted ? promptedMessages(history, tools, style) : history,
    fixedMessages:
      prompted && fixedMessages ? promptedMessages(history.slice(0, fixedMessages), tools).length : fixedMessages,
    tools: prompted ? [] : tools,
    ...(prompted && info.drafts && { likely: callPhrases(tools) }),
    think: correction?.withoutThinking ? false : turn.think,
    maxTokens,
    stop,
    sampling,
  };
  // Beside tools, a constraint on the answer would forbid every call.
  if (!tools.length && responseSchema) return { ...request, think: false, constraint: { schema: responseSchema } };
  if (!tools.length || profile.constraints === "never") return request;

  const listOf = (open: readonly ToolSpec[]): JsonSchema => ({
    type: "array",
    items: callSchema(open),
    minItems: 1,
    maxItems: turn.parallelCalls === false ? 1 : MOST_CONSTRAINED_CALLS,
  });
  if (toolChoice !== "auto" || (correction?.force && !onRails)) {
    const forced = correction?.force ? choosable(tools, { name: correction.force }) : tools;
    // A constraint from the first token leaves no room for reasoning.
    if (prompted && info.raw)
      return { ...request, think: false, prefill: CALL_OPENER, constraint: { schema: listOf(forced) } };
    return { ...request, think: false, constraint: { schema: callSchema(forced) } };
  }
  if (!isSteerable) return request;

  const reply = correction ? correction.reply : turn.steer?.reply;
  const wanted = turn.steer?.tools;
  const steered = wanted ? tools.filter(({ name }) => wanted.includes(name)) : tools;
  const [first, second] = steered;
  if (reply === "call" && first) {
    return { ...request, think: false, prefill: second ? CALL_OPENER : callOpening(first.name, turn.steer?.opening) };
  }
  const schema = listOf(first ? steered : tools);
  // An empty list is how some models decline, and forbidding it would force a call that was not meant.
  const isHeld = profile.constraints === "late" || correction || wanted;
  const constraint = isHeld ? { schema: { ...schema, minItems: 0 }, after: CALL_OPENER } : undefined;
  return reply === "answer"
    ? { ...request, think: false, prefill: ANSWER_OPENER, constraint }
    : { ...request, constraint };
}

/** The same prompt, with the reply begun as a second look wants it. */
export function resumed({ constraint: _, ...request }: ModelRequest, { opening, isRemark }: Redo): ModelRequest {
  const begun = { ...request, think: false, prefill: opening, probabilities: true };
  if (!isRemark) return begun;
  const maxTokens = Math.min(request.maxTokens ?? Infinity, LONGEST_REMARK);
  return { ...begun, maxTokens, stop: [...(request.stop ?? []), ". ", ", as", ", but", "\n", "<"] };
}
