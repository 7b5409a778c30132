import * as z from "zod";
import { CallwrightError } from "../../protocol/errors.ts";
import { isObject, type JsonSchema } from "../../protocol/json.ts";
import { unsupported } from "../failure.ts";

// A request's fields, in every dialect. Clients send null for what they leave out, and fields that we never read.

export const text = z.string().nullish();
export const flag = z.boolean().nullish();
export const number = z.number().nullish();
export const tokenLimit = z.int().positive().nullish();
export const jsonSchema = z.custom<JsonSchema>(isObject, "Expected a JSON Schema object");

/** The fields that `schema` knows. */
export function readBody<Schema extends z.ZodType>(schema: Schema, body: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  const [{ path = [], message = "" } = {}] = error.issues;
  throw new CallwrightError("USAGE", `${z.core.toDotPath(path) || "The request"}: ${message}.`);
}

/** Refuses, by its name, the first of these fields that is in use. */
export function refuseUsed(fields: Record<string, unknown>): void {
  for (const [name, isUsed] of Object.entries(fields)) if (isUsed) throw unsupported(`The field ${name}`);
}
