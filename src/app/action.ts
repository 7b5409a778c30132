import { homedir } from "node:os";
import { resolve } from "node:path";
import * as z from "zod";
import { expandTilde } from "../config/home.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Awaitable } from "../protocol/json.ts";

/** One thing that the page can ask for. The page reads both types from here, so the two cannot drift apart. */
export type Action<Input = never, Output = unknown> = (input: Input) => Promise<Output>;

export function action<Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  perform: (input: z.output<z.ZodObject<Shape>>) => Awaitable<Output>,
): Action<z.input<z.ZodObject<Shape>>, Output> {
  const schema = z.strictObject(shape);
  return async (input) => {
    const parsed = schema.safeParse(input);
    if (!parsed.success) throw new CallwrightError("USAGE", z.prettifyError(parsed.error).replaceAll("\n", " "));
    return await perform(parsed.data as z.output<z.ZodObject<Shape>>);
  };
}

export const text = z.string().min(1);

/** The page has no current folder, so a path starts from the user's home. */
export const folder = text.transform((path) => resolve(homedir(), expandTilde(path)));

/** A model as the page names it. */
export const modelRef = z.strictObject({ model: text, url: text.optional() });
export type ModelRef = z.infer<typeof modelRef>;
