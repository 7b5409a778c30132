import { CallwrightError } from "../protocol/errors.ts";
import { tooLarge } from "./failure.ts";

/** A request's JSON. Hono's own limit opens the body as a web stream even when its length is known, which is slow. */
export async function readJson(request: Request, maxBytes: number): Promise<unknown> {
  const length = request.headers.get("content-length");
  if (Number(length) > maxBytes) throw tooLarge("A request", maxBytes);
  const text = length === null ? await boundedText(request, maxBytes) : await request.text();
  try {
    return JSON.parse(text);
  } catch {
    throw new CallwrightError("USAGE", "The request's body is not JSON.");
  }
}

async function boundedText(request: Request, maxBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling would close the connection before the client could read the refusal.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge("A request", maxBytes);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
