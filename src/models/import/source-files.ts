import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import { CallwrightError, codeOf, messageOf } from "../../protocol/errors.ts";

export function damaged(file: string, fault: string): CallwrightError {
  return new CallwrightError("MODEL_DAMAGED", `The model's ${file} is damaged: ${fault}. Choose another model.`);
}

export function unsupported(feature: string): CallwrightError {
  return new CallwrightError(
    "UNSUPPORTED",
    `Cannot import a model with ${feature}. Name a repository that has it as GGUF, often called NAME-GGUF.`,
  );
}

/** Undefined when the model has no such file. */
export async function readText(folder: string, file: string): Promise<string | undefined> {
  try {
    return new TextDecoder().decode(await readFile(join(folder, file)));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** A missing file reads as an empty object, so the schema decides whether it is needed. */
export async function readJson<T>(folder: string, file: string, schema: z.ZodType<T>): Promise<T> {
  return parseJson((await readText(folder, file)) ?? "{}", file, schema);
}

export function parseJson<T>(text: string, file: string, schema: z.ZodType<T>): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw damaged(file, messageOf(error));
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw damaged(file, `"${result.error.issues[0]?.path.join(".")}" is missing or invalid`);
}
