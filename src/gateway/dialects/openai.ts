import * as z from "zod";
import type { JsonSchema } from "../../protocol/json.ts";
import { type Failure, unsupported } from "../failure.ts";
import { type Content, contentOf, partsOf } from "./content.ts";
import { text } from "./reading.ts";

// What Chat Completions and Responses share.

const TEXT_PARTS = ["text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal"];

export const parts = partsOf(
  z.object({
    type: z.string(),
    text,
    refusal: text,
    image_url: z.union([z.string(), z.object({ url: z.string() })]).nullish(),
  }),
);

export function readParts(given: z.output<typeof parts>): Content {
  return contentOf(
    given.map(({ type, text, refusal, image_url: image }) => {
      if (TEXT_PARTS.includes(type)) return { text: text ?? refusal ?? "" };
      if (image) return { image: typeof image === "string" ? image : image.url };
      throw unsupported(`Content of type ${type}`);
    }),
  );
}

export const formatType = z.enum(["text", "json_object", "json_schema"]);

export function answerSchema(type: z.output<typeof formatType> = "text", schema?: JsonSchema | null) {
  return type === "text" ? undefined : (schema ?? { type: "object" });
}

export function thinksAt(effort: string | null | undefined): boolean | undefined {
  return effort ? effort !== "none" && effort !== "minimal" : undefined;
}

export function openAiError({ status, code, message }: Failure) {
  const type = status === 429 ? "rate_limit_error" : status < 500 ? "invalid_request_error" : "server_error";
  if (code !== "CONTEXT_OVERFLOW") return { error: { message, type, param: null, code: code.toLowerCase() } };
  // Some clients look for the code, and others for these words.
  const overflow = `Your input exceeds the context window of this model. ${message}`;
  return { error: { message: overflow, type, param: null, code: "context_length_exceeded" } };
}
