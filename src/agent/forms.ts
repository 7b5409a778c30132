import { defineTool } from "../host/define-tool.ts";
import type { Infer } from "../host/schema-types.ts";
import type { Schema } from "../host/tool-schema.ts";
import { CallwrightError, ToolError } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Message, ToolSpec } from "../protocol/messages.ts";
import type { Model } from "../protocol/model.ts";
import { problemText } from "../turn/judge.ts";
import { takeTurn } from "../turn/turn.ts";

interface FormOptions {
  instructions?: string;
  signal?: AbortSignal;
}

/** One forced, constrained and validated call, which nothing executes. */
async function ask(model: Model, form: ToolSpec, task: string, text: string, options: FormOptions) {
  const messages: Message[] = [
    { role: "system", content: [task, options.instructions].filter(Boolean).join("\n\n") },
    { role: "user", content: text },
  ];
  const turn = await takeTurn(
    model,
    { messages, tools: [form], toolChoice: { name: form.name }, parallelCalls: false, sampling: { temperature: 0 } },
    { signal: options.signal },
  );
  const [call] = turn.calls;
  if (call) return call.arguments;
  throw new CallwrightError("NO_VALID_REPLY", `The model gave no valid reply: ${problemText(turn.problems)}`);
}

const NO_INTENT = "other";

/** The model picks one of a few described intents, or none. Your code decides what each one does. */
export async function route<const Intent extends string>(
  model: Model,
  text: string,
  intents: Record<Intent, string>,
  options: FormOptions = {},
): Promise<Intent | undefined> {
  const names = Object.keys(intents) as Intent[];
  const choices = { [NO_INTENT]: "anything else", ...intents };
  const list = [...new Set([...names, NO_INTENT] as const)].map((name) => `- ${name}: ${choices[name]}`);
  const form = {
    name: "classify",
    description: "Record the intent of the user's message.",
    parameters: {
      type: "object",
      properties: { intent: { type: "string", enum: Object.keys(choices) } },
      required: ["intent"],
      additionalProperties: false,
    },
  };
  const task = `Classify the user's message as one of these intents:\n${list.join("\n")}`;
  const { intent } = await ask(model, form, task, text, options);
  return names.find((name) => name === intent);
}

export type Draft<Form> =
  | { complete: true; values: Form }
  | {
      complete: false;
      values: JsonObject;
      missing: string[] /** What the schema's own code refused. */;
      problem?: string;
    };

/** The model drafts a form from the text, for a person to check and submit. It may leave any field empty. */
export async function fill<const Form extends Schema>(
  model: Model,
  text: string,
  schema: Form,
  options: FormOptions = {},
): Promise<Draft<Infer<Form>>> {
  const tool = defineTool({ name: "fill_form", description: "Fill in the form.", parameters: schema, execute() {} });
  // A required field would force the model to invent a value that the text lacks.
  const { required, ...parameters } = tool.parameters;
  const task = "Fill in the form from the user's message. Leave out every field that the message does not give.";
  const drafted = await ask(model, { name: tool.name, description: tool.description, parameters }, task, text, options);

  const values = Object.fromEntries(Object.entries(drafted).filter(([, value]) => value !== ""));
  const missing = (Array.isArray(required) ? required.map(String) : []).filter((key) => !Object.hasOwn(values, key));
  if (missing.length) return { complete: false, values, missing };
  try {
    return { complete: true, values: tool.decode ? await tool.decode(values) : (values as Infer<Form>) };
  } catch (error) {
    if (error instanceof ToolError) return { complete: false, values, missing, problem: error.message };
    throw error;
  }
}
