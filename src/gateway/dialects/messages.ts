import * as z from "zod";
import type { Message, ToolSpec } from "../../protocol/messages.ts";
import type { Dialect } from "../dialect.ts";
import { unsupported } from "../failure.ts";
import { type Content, contentOf, partsOf, resultMessages } from "./content.ts";
import { functionTool, pastArguments, toolSpec } from "./functions.ts";
import { anthropicError, messageEvents, wholeMessage } from "./messages-reply.ts";
import { flag, jsonSchema, readBody, text, tokenLimit } from "./reading.ts";
import { samplingFields, samplingOf, stopSequences } from "./sampling.ts";

const part = z.object({
  type: z.string(),
  text,
  source: z.union([z.object({ type: z.string(), media_type: text, data: text, url: text }), z.string()]).nullish(),
  tool_name: text,
});

const block = part.extend({
  thinking: text,
  id: text,
  name: text,
  input: z.unknown().optional(),
  tool_use_id: text,
  content: partsOf(part),
  is_error: flag,
});
type Block = z.output<typeof block>;

const tool = functionTool.extend({ type: text, input_schema: jsonSchema.nullish(), defer_loading: flag });
const format = z.object({ schema: jsonSchema }).nullish();

const request = samplingFields.extend({
  model: text,
  system: partsOf(part),
  messages: z.array(z.object({ role: z.enum(["user", "assistant", "system"]), content: partsOf(block) })).min(1),
  tools: z.array(tool).nullish(),
  tool_choice: z
    .object({ type: z.enum(["auto", "any", "tool", "none"]), name: text, disable_parallel_tool_use: flag })
    .nullish(),
  output_config: z.object({ format }).nullish(),
  output_format: format,
  max_tokens: tokenLimit,
  stop_sequences: stopSequences,
  thinking: z.object({ type: z.string(), budget_tokens: tokenLimit }).nullish(),
  stream: flag,
});

/** Anthropic's Messages. */
export const messages: Dialect = {
  name: "messages",
  error: anthropicError,
  read(body) {
    const given = readBody(request, body);
    // Counting tokens states no limit, and may end anywhere.
    if (given.max_tokens && given.messages.at(-1)?.role === "assistant")
      throw unsupported("A prefilled reply", "End with a message of the user's.");
    const { type: choice = "auto", name, disable_parallel_tool_use: oneCall } = given.tool_choice ?? {};
    const { type: thinking = "disabled", budget_tokens: thinkingBudget } = given.thinking ?? {};
    // Programs that did not ask for thinking take the first block for the answer.
    const showsThinking = thinking !== "disabled";
    const system: Message[] = given.system.length ? [{ role: "system", content: readParts(given.system).content }] : [];
    return {
      model: given.model,
      streamed: given.stream ?? false,
      request: {
        messages: [...system, ...given.messages.flatMap(({ role, content }) => READERS[role](content))],
        tools: loadedTools(given).map(readTool),
        toolChoice: choice === "tool" ? { name: name ?? "" } : choice === "any" ? "required" : choice,
        parallelCalls: !oneCall,
        responseSchema: (given.output_config?.format ?? given.output_format)?.schema,
        maxTokens: given.max_tokens ?? undefined,
        stop: given.stop_sequences,
        think: thinking === "adaptive" ? undefined : showsThinking,
        profile: thinkingBudget ? { thinkingBudget } : undefined,
        sampling: samplingOf(given),
      },
      whole: (turn, model) => wholeMessage(turn, model, showsThinking),
      frames: (model) => messageEvents(model, showsThinking),
    };
  },
};

/** A deferred tool stays out of the prompt until a result has referred to it. */
function loadedTools({ tools, messages }: z.output<typeof request>): z.output<typeof tool>[] {
  const resultParts = messages.flatMap(({ content }) => content.flatMap((block) => block.content));
  const referred = new Set(resultParts.map((part) => part.tool_name));
  return tools?.filter(({ name, defer_loading: isDeferred }) => !isDeferred || referred.has(name)) ?? [];
}

function readTool({ type, name, description, input_schema: parameters }: z.output<typeof tool>): ToolSpec {
  if (type && type !== "custom") throw unsupported(`The built-in tool ${type}`, "Offer tools with an input_schema.");
  return toolSpec({ name, description, parameters });
}

function readParts(parts: z.output<typeof part>[]): Content {
  return contentOf(
    parts.map(({ type, text, source, tool_name: toolName }) => {
      const { type: kind, media_type: mediaType, data, url } = (typeof source === "object" && source) || {};
      if (type === "text") return { text: text ?? "" };
      if (type === "tool_reference") return { text: `The tool ${toolName} is available.` };
      if (type === "document" && kind === "text") return { text: data ?? "" };
      if (type === "image" && kind !== "file") return { image: url ?? `data:${mediaType};base64,${data}` };
      throw unsupported(`Content of type ${type}`);
    }),
  );
}

const ofType = (blocks: Block[], type: string) => blocks.filter((block) => block.type === type);
const except = (blocks: Block[], ...types: string[]) => blocks.filter((block) => !types.includes(block.type));

const READERS: Record<"system" | "user" | "assistant", (blocks: Block[]) => Message[]> = {
  system: (blocks) => [{ role: "system", content: readParts(blocks).content }],

  user(blocks) {
    const results = ofType(blocks, "tool_result").flatMap((result) => {
      const { content, images } = readParts(result.content);
      return resultMessages(result.tool_use_id ?? "", {
        content: (result.is_error ? "Error: " : "") + content,
        images,
      });
    });
    const rest = except(blocks, "tool_result");
    return rest.length ? [...results, { role: "user", ...readParts(rest) }] : results;
  },

  assistant: (blocks) => [
    {
      role: "assistant",
      content: readParts(except(blocks, "tool_use", "thinking", "redacted_thinking")).content,
      reasoning: blocks.map((block) => block.thinking ?? "").join(""),
      calls: ofType(blocks, "tool_use").map(({ id, name, input }) => ({
        id: id ?? "",
        name: name ?? "",
        arguments: pastArguments(input),
      })),
    },
  ],
};
