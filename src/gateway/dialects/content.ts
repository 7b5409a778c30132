import * as z from "zod";
import type { Message } from "../../protocol/messages.ts";
import { unsupported } from "../failure.ts";

/** A list of parts, or a string that stands for one part of text. */
export function partsOf<Part extends z.ZodType>(part: Part) {
  const listed = (value: unknown) => (typeof value === "string" ? [{ type: "text", text: value }] : (value ?? []));
  return z.preprocess(listed, z.array(part));
}

export interface Content {
  content: string;
  images?: string[];
}

export function contentOf(parts: readonly ({ text: string } | { image: string })[]): Content {
  const [first] = parts;
  if (parts.length === 1 && first && "text" in first) return { content: first.text };
  const content = parts.flatMap((part) => ("text" in part ? [part.text] : [])).join("\n");
  const images = parts.flatMap((part) => ("image" in part ? [part.image] : []));
  if (images.some((url) => !url.startsWith("data:")))
    throw unsupported("An image at a URL", "The gateway fetches nothing: send its data.");
  return images.length ? { content, images } : { content };
}

/** Only a user's message can hold images, so those of a result follow it in one. */
export function resultMessages(callId: string, { content, images }: Content, name = ""): Message[] {
  const result: Message = { role: "tool", callId, name, content };
  return images ? [result, { role: "user", content: "The result's images:", images }] : [result];
}
