import * as z from "zod";
import { isObject, type JsonObject } from "../../protocol/json.ts";
import type { ToolCall, ToolSpec } from "../../protocol/messages.ts";
import { jsonSchema, text } from "./reading.ts";

/** The arguments of a past call. Broken ones would make a template or a server fail on every later request. */
export function pastArguments(given: unknown): JsonObject {
  if (isObject(given)) return given;
  if (typeof given !== "string" || !given.trim()) return {};
  try {
    const value: unknown = JSON.parse(given);
    return isObject(value) ? value : { unreadable_arguments: given };
  } catch {
    return { unreadable_arguments: given };
  }
}

export const functionCall = z.object({
  id: text,
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});

export function pastCall({ id, function: call }: z.output<typeof functionCall>): ToolCall {
  return { id: id ?? "", name: call.name, arguments: pastArguments(call.arguments) };
}

export const functionTool = z.object({ name: z.string().min(1), description: text, parameters: jsonSchema.nullish() });

export function toolSpec({ name, description, parameters }: z.output<typeof functionTool>): ToolSpec {
  // Clients written in Go send null for an empty `required` or `properties`.
  const stated = Object.entries(parameters ?? { type: "object" }).filter(([, value]) => value !== null);
  return { name, description: description ?? "", parameters: Object.fromEntries(stated) };
}
