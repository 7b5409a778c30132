import * as z from "zod";
import type { Message, ToolSpec } from "../../protocol/messages.ts";
import type { Dialect } from "../dialect.ts";
import { unsupported } from "../failure.ts";
import { resultMessages } from "./content.ts";
import { pastArguments, toolSpec } from "./functions.ts";
import { answerSchema, formatType, openAiError, parts, readParts, thinksAt } from "./openai.ts";
import { flag, jsonSchema, number, readBody, refuseUsed, text, tokenLimit } from "./reading.ts";
import { type Declared, ResponseEvents, wholeResponse } from "./responses-reply.ts";
import { samplingFields, samplingOf } from "./sampling.ts";

/** Codex offers these unasked, so they are left out where any other built-in tool is refused. */
const IGNORED_TOOLS = /^(web_search|tool_search|image_generation|local_shell)/;
const FREE_TEXT = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };

const item = z.object({
  type: z.string().default("message"),
  role: z.enum(["system", "developer", "user", "assistant"]).default("user"),
  content: parts,
  summary: parts,
  output: parts,
  call_id: text,
  namespace: text,
  name: text,
  arguments: z.unknown().optional(),
  input: text,
});

const plainTool = z.object({
  type: z.string(),
  name: text,
  description: text,
  parameters: jsonSchema.nullish(),
  format: z.object({ syntax: text, definition: text }).nullish(),
});
const tool = plainTool.extend({ tools: z.array(plainTool).nullish() });

const request = samplingFields.extend({
  model: text,
  instructions: text,
  input: z.preprocess((input) => (typeof input === "string" ? [{ content: input }] : input), z.array(item).min(1)),
  tools: z.array(tool).nullish(),
  tool_choice: z
    .union([z.enum(["auto", "none", "required"]), z.object({ name: z.string(), namespace: text })])
    .nullish(),
  parallel_tool_calls: flag,
  text: z.object({ format: z.object({ type: formatType, schema: jsonSchema.nullish() }).nullish() }).nullish(),
  max_output_tokens: tokenLimit,
  reasoning: z.object({ effort: text }).nullish(),
  stream: flag,
  previous_response_id: text,
  conversation: z.unknown().optional(),
  prompt: z.unknown().optional(),
  background: flag,
  top_logprobs: number,
});

/** OpenAI's Responses, without stored state. */
export const responses: Dialect = {
  name: "responses",
  error: openAiError,
  read(body) {
    const given = readBody(request, body);
    const { previous_response_id, conversation, prompt, background, top_logprobs, instructions } = given;
    refuseUsed({ previous_response_id, conversation, prompt, background, top_logprobs });
    const offered = given.tools?.flatMap((tool) => readTool(tool)) ?? [];
    const declared = new Map(offered.map(({ spec, declared }) => [spec.name, declared]));
    const system: Message[] = instructions ? [{ role: "system", content: instructions }] : [];
    const choice = given.tool_choice ?? "auto";
    return {
      model: given.model,
      streamed: given.stream ?? false,
      request: {
        messages: [...system, ...given.input.flatMap(readItem)],
        tools: offered.map(({ spec }) => spec),
        toolChoice: typeof choice === "string" ? choice : { name: flatName(choice.name, choice.namespace) },
        parallelCalls: given.parallel_tool_calls ?? true,
        responseSchema: answerSchema(given.text?.format?.type, given.text?.format?.schema),
        maxTokens: given.max_output_tokens ?? undefined,
        think: thinksAt(given.reasoning?.effort),
        sampling: samplingOf(given),
      },
      whole: (turn, model) => wholeResponse(turn, model, declared),
      frames: (model) => new ResponseEvents(model, declared),
    };
  },
};

function flatName(name: string, namespace?: string | null): string {
  return namespace ? `${namespace.replace(/__$/, "")}__${name}` : name;
}

/** A model knows only functions: a namespace becomes a prefix, and a custom tool's free text one argument. */
function readTool(given: z.output<typeof tool>, namespace?: string): { spec: ToolSpec; declared: Declared }[] {
  const { type, name, format } = given;
  if (IGNORED_TOOLS.test(type)) return [];
  if (type === "namespace") return given.tools?.flatMap((inner) => readTool(inner, name ?? undefined)) ?? [];
  if (!name || (type !== "function" && type !== "custom"))
    throw unsupported(`A tool of type ${type}${name ? "" : " with no name"}`);
  const isCustom = type === "custom";
  const grammar = format?.definition ? `\nThe input follows this ${format.syntax} grammar:\n${format.definition}` : "";
  const spec = toolSpec({
    name: flatName(name, namespace),
    description: (given.description ?? "") + grammar,
    parameters: isCustom ? FREE_TEXT : given.parameters,
  });
  return [{ spec, declared: { name, namespace, isCustom } }];
}

function readItem(given: z.output<typeof item>): Message[] {
  const { type, role, call_id: id } = given;
  switch (type) {
    case "message": {
      const content = readParts(given.content);
      if (role === "user") return [{ role, ...content }];
      return [{ role: role === "assistant" ? role : "system", content: content.content }];
    }
    case "reasoning": {
      const reasoning = readParts(given.content.length ? given.content : given.summary).content;
      return [{ role: "assistant", content: "", reasoning }];
    }
    case "function_call":
    case "custom_tool_call": {
      const args = type === "function_call" ? pastArguments(given.arguments) : { input: given.input ?? "" };
      const call = { id: id ?? "", name: flatName(given.name ?? "", given.namespace), arguments: args };
      return [{ role: "assistant", content: "", calls: [call] }];
    }
    case "function_call_output":
    case "custom_tool_call_output":
      return resultMessages(id ?? "", readParts(given.output));
    default:
      if (IGNORED_TOOLS.test(type)) return [];
      throw unsupported(`An input item of type ${type}`, "The gateway stores nothing: send whole items.");
  }
}
