import { open, stat } from "node:fs/promises";
import { availableParallelism, totalmem } from "node:os";
import type { Llama, LlamaContext, LlamaModel } from "node-llama-cpp";
import { formatBytes } from "../../models/bytes.ts";
import { CallwrightError, codeOf, messageOf } from "../../protocol/errors.ts";
import { shortHash } from "../raw.ts";
import { MAX_DEFAULT_CONTEXT } from "../sampling.ts";
import { hasSoundHeader } from "./header.ts";

export interface Engine {
  library: typeof import("node-llama-cpp");
  llama: Llama;
}

export interface Loaded extends Engine {
  model: LlamaModel;
  context: LlamaContext;
}

const MIN_DEFAULT_CONTEXT = 2048;
/** The library's memory estimate itself takes memory for each token. */
const MAX_ESTIMATED_CONTEXT = 2 ** 20;
/** On a smaller model, threads spend longer waiting for each other than working. */
const MIN_THREADED_BYTES = 10e6;
const SAMPLES = 64;
const SAMPLE_BYTES = 4096;

let engine: Promise<Engine> | undefined;
/** llama.cpp says why a load failed only in its log. */
let loggedCause: string | undefined;

async function startEngine(): Promise<Engine> {
  try {
    const library = await import("node-llama-cpp");
    const llama = await library.getLlama({
      build: "never",
      skipDownload: true,
      progressLogs: false,
      logLevel: library.LlamaLogLevel.error,
      logger: (_, message) => {
        loggedCause ??= message;
      },
    });
    // The library's default is at least four, and threads that share a core wait on each other.
    llama.maxThreads = Math.min(llama.cpuMathCores, availableParallelism());
    return { library, llama };
  } catch (cause) {
    throw new CallwrightError(
      "UNSUPPORTED",
      `The embedded runtime needs node-llama-cpp, which did not load (${firstLine(messageOf(cause))}). Install with optional dependencies, or name a server with --url.`,
      { cause },
    );
  }
}

function sharedEngine(): Promise<Engine> {
  engine ??= startEngine();
  return engine;
}

export async function freeGpuMemory(): Promise<number> {
  const { llama } = await sharedEngine();
  return llama.gpu ? (await llama.getVramState()).free : 0;
}

function firstLine(text: string): string {
  return text.trim().split("\n", 1).join().slice(0, 200);
}

export interface ModelFile {
  path: string;
  size: number;
  modified: number;
  /** Of samples from all over the file, since hashing gigabytes would delay every start. */
  digest: string;
}

export async function inspectFile(path: string): Promise<ModelFile> {
  try {
    const { size, mtimeMs } = await stat(path);
    await using file = await open(path);
    const samples = Buffer.alloc(SAMPLES * SAMPLE_BYTES);
    for (let index = 0; index < SAMPLES; index++)
      await file.read(samples, index * SAMPLE_BYTES, SAMPLE_BYTES, Math.floor((size * index) / SAMPLES));
    if (samples.toString("latin1", 0, 4) !== "GGUF") throw damaged(path, "it does not start as one");
    if (!hasSoundHeader(file.fd, size)) throw damaged(path, "its header is cut short or garbled");
    return { path, size, modified: mtimeMs, digest: shortHash(`${size} ${shortHash(samples)}`) };
  } catch (cause) {
    if (cause instanceof CallwrightError) throw cause;
    const why = codeOf(cause) === "ENOENT" ? "does not exist" : `cannot be read (${codeOf(cause)})`;
    throw new CallwrightError("MODEL_NOT_FOUND", `The model file ${path} ${why}. Name a GGUF file with --model.`, {
      cause,
    });
  }
}

function damaged(path: string, why: string): CallwrightError {
  return new CallwrightError("MODEL_DAMAGED", `${path} is not a usable GGUF file: ${why}. Download it again.`);
}

async function checkFit({ llama }: Engine, file: ModelFile): Promise<void> {
  const vram = await llama.getVramState();
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity) + vram.total - vram.unifiedSize;
  if (file.size > memory)
    throw new CallwrightError(
      "MODEL_TOO_LARGE",
      `${file.path} needs ${formatBytes(file.size)} and this machine has ${formatBytes(memory)}. Choose a smaller model.`,
    );
}

/** Loads a model on the best device, with the context asked for or else the largest that fits, up to its trained size. */
export async function load(file: ModelFile, contextSize: number | undefined, signal?: AbortSignal): Promise<Loaded> {
  const { library, llama } = await sharedEngine();
  await checkFit({ library, llama }, file);

  let model: LlamaModel | undefined;
  loggedCause = undefined;
  try {
    model = await llama.loadModel({
      modelPath: file.path,
      gpuLayers: contextSize ? { fitContext: { contextSize: Math.min(contextSize, MAX_ESTIMATED_CONTEXT) } } : "auto",
      // On a GPU the engine knows best; on a CPU it is always there, and faster.
      defaultContextFlashAttention: llama.gpu ? "auto" : true,
      loadSignal: signal,
    });
    const max = Math.min(model.trainContextSize, contextSize ?? MAX_DEFAULT_CONTEXT);
    const context = await model.createContext({
      contextSize: contextSize ? max : { min: Math.min(max, MIN_DEFAULT_CONTEXT), max },
      threads: file.size < MIN_THREADED_BYTES ? 1 : undefined,
      createSignal: signal,
    });
    return { library, llama, model, context };
  } catch (error) {
    await model?.dispose();
    signal?.throwIfAborted();
    const why = firstLine(loggedCause ?? messageOf(error));
    if (error instanceof library.InsufficientMemoryError || /allocat|out of memory|too large/i.test(why))
      throw new CallwrightError(
        "MODEL_TOO_LARGE",
        `${file.path} does not fit in memory with its context. Choose a smaller model, or a smaller --context.`,
        { cause: error },
      );
    throw damaged(file.path, why);
  }
}
