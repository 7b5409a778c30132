import { parentPort } from "node:worker_threads";
import type { DocumentKind } from "./documents.ts";

async function extractPdfText(bytes: Uint8Array): Promise<string> {
  const { extractText } = await import("unpdf");
  const { text: pages } = await extractText(bytes);
  return pages.join("\n\n");
}

async function extractDocxText(bytes: Uint8Array): Promise<string> {
  const { default: mammoth } = await import("mammoth");
  const { value } = await mammoth.extractRawText({ buffer: Buffer.from(bytes) });
  return value.replaceAll("\n\n", "\n");
}

// A failed conversion is an unhandled rejection, which ends this thread and reaches the parent as an error.
parentPort?.on("message", async ({ kind, bytes }: { kind: DocumentKind; bytes: Uint8Array }) => {
  parentPort?.postMessage(await (kind === "PDF" ? extractPdfText(bytes) : extractDocxText(bytes)));
});
