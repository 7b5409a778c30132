import { hash } from "node:crypto";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { LRUCache } from "lru-cache";
import { ToolError } from "../../protocol/errors.ts";

export type DocumentKind = "PDF" | "DOCX";

const MEMORY_LIMIT_MB = 1024;
const MAX_CACHED_CHARACTERS = 32e6;

/** Converted texts by the SHA-256 of the document, so that repeated searches convert each once. */
let textCache: LRUCache<string, string> | undefined;

export function documentKind(path: string, bytes: Buffer): DocumentKind | undefined {
  const start = bytes.toString("latin1", 0, 5);
  if (start === "%PDF-") return "PDF";
  return start.startsWith("PK") && /\.docx$/i.test(path) ? "DOCX" : undefined;
}

export async function documentText(kind: DocumentKind, bytes: Buffer, signal: AbortSignal): Promise<string> {
  await using converter = new DocumentConverter();
  return await converter.convert(kind, bytes, signal);
}

/**
 * Converts one document at a time in a worker thread, which can be terminated: a few kilobytes of either format can
 * unpack to gigabytes. The thread starts with the first conversion and serves the later ones.
 */
export class DocumentConverter implements AsyncDisposable {
  #worker: Worker | undefined;

  async convert(kind: DocumentKind, bytes: Buffer, signal: AbortSignal): Promise<string> {
    const { LRUCache } = await import("lru-cache");
    textCache ??= new LRUCache({ maxSize: MAX_CACHED_CHARACTERS, sizeCalculation: (text) => text.length + 1 });
    const digest = hash("sha256", bytes);
    const text = textCache.get(digest) ?? (await this.#convertInWorker(kind, bytes, signal));
    textCache.set(digest, text);
    return text;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #convertInWorker(kind: DocumentKind, bytes: Buffer, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    const maxRssBytes = process.memoryUsage.rss() + MEMORY_LIMIT_MB * 2 ** 20;
    this.#worker ??= startWorker();
    // The thread's own limit does not count buffers.
    const memoryLimit = new AbortController();
    using _monitor = setInterval(() => process.memoryUsage.rss() > maxRssBytes && memoryLimit.abort(), 50);
    try {
      this.#worker.postMessage({ kind, bytes });
      const [text] = await once(this.#worker, "message", { signal: AbortSignal.any([signal, memoryLimit.signal]) });
      return String(text);
    } catch (cause) {
      await this[Symbol.asyncDispose]();
      signal.throwIfAborted();
      throw new ToolError("TOOL_FAILED", `This ${kind} is damaged, locked or too large to read.`, { cause });
    }
  }
}

function startWorker(): Worker {
  const script = new URL(import.meta.url.replace(/documents(\.\w+)$/, "document-worker$1"));
  const worker = new Worker(script, {
    execArgv: [],
    // The libraries print warnings, and standard output belongs to the answer.
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: MEMORY_LIMIT_MB },
  });
  // An error between two conversions must not end the process.
  return worker.on("error", () => {});
}
