import type { StandardSchemaV1 } from "@standard-schema/spec";
import { CallwrightError, type ToolError } from "../protocol/errors.ts";
import type { JsonSchema } from "../protocol/json.ts";
import type { Effect, Tool } from "../protocol/tool.ts";
import { checkSchema } from "../schema/validate.ts";
import { invalidArguments, invalidResult } from "./invalid.ts";
import type { Infer } from "./schema-types.ts";
import { isStandard, parametersOf, type Schema } from "./tool-schema.ts";

export interface ToolDefinition<Parameters extends Schema, Context, Result>
  extends Omit<Tool<Context, Infer<Parameters>, Result>, "parameters" | "effect" | "resultSchema" | "decode"> {
  /** Zod or another Standard Schema, or plain JSON Schema. An argument that it does not declare is refused. */
  parameters: Parameters;
  /** `write` when absent. */
  effect?: Effect;
  resultSchema?: StandardSchemaV1<NoInfer<Result>> | JsonSchema;
}

const NAME = /^[A-Za-z_][\w-]{0,63}$/;
const EFFECTS: Effect[] = ["read", "write", "spend", "external"];

/** For a typed context, annotate the first stage that uses it: `authorize(args, call: CallContext<User>)`. */
export function defineTool<const Parameters extends Schema, Context = unknown, Result = unknown>(
  definition: ToolDefinition<Parameters, Context, Result>,
): Tool<Context, Infer<Parameters>, Result> {
  const { parameters, resultSchema, effect = "write", ...rest } = definition;
  const tool: Tool<Context, Infer<Parameters>, Result> = {
    ...rest,
    effect,
    parameters: parametersOf(parameters, `the parameters of ${rest.name}`),
  };
  const fault = faultIn(tool);
  if (fault) throw new CallwrightError("INVALID_SCHEMA", `The tool ${JSON.stringify(tool.name)} ${fault}.`);

  if (isStandard(parameters))
    tool.decode = (args) => parse(parameters as StandardSchemaV1<unknown, Infer<Parameters>>, args, invalidArguments);
  if (resultSchema && isStandard(resultSchema)) {
    const schema = resultSchema as StandardSchemaV1<Result>;
    tool.execute = async (args, call) => parse(schema, await definition.execute(args, call), invalidResult);
  } else if (resultSchema) {
    checkSchema(resultSchema, `the result of ${tool.name}`);
    tool.resultSchema = resultSchema;
  }
  return tool;
}

function faultIn({ name, description, effect, execute, cost = 0, limits = {} }: Tool): string | undefined {
  if (typeof name !== "string" || !NAME.test(name))
    return "needs a name of at most 64 letters, digits, _ and -, that begins with a letter or _";
  if (typeof description !== "string") return "needs a description";
  if (!EFFECTS.includes(effect)) return `needs an effect among ${EFFECTS.join(", ")}`;
  if (typeof execute !== "function") return "needs an execute function";
  if (!(cost >= 0)) return "needs a cost of 0 or more";
  const [limit] = Object.entries(limits).find(([, value]) => value !== undefined && !(value >= 1)) ?? [];
  return limit && `needs a limits.${limit} of 1 or more`;
}

async function parse<Output>(
  schema: StandardSchemaV1<unknown, Output>,
  value: unknown,
  refusal: (faults: string[]) => ToolError,
) {
  const result = await schema["~standard"].validate(value);
  if (!result.issues) return result.value;
  const faults = result.issues.map(({ path = [], message }) => {
    const keys = path.map((part) => String(typeof part === "object" ? part.key : part));
    return `${keys.length ? `${keys.join(".")}: ` : ""}${message.replace(/\.?$/, ".")}`;
  });
  throw refusal(faults);
}
