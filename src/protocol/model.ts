import type { Json, JsonSchema } from "./json.ts";
import type { Message, ToolSpec } from "./messages.ts";

export const RUNTIMES = ["embedded", "ollama", "llama-server", "openai"] as const;
export type RuntimeName = (typeof RUNTIMES)[number];

export interface Sampling {
  temperature?: number;
  topP?: number;
  topK?: number;
  minP?: number;
  presencePenalty?: number;
  frequencyPenalty?: number;
  repeatPenalty?: number;
  seed?: number;
}

/** Which model to open and how. Whatever is left out is found or chosen. */
export interface ModelSettings {
  /** A GGUF file, a Hugging Face repository, or a name that the server knows. */
  model?: string;
  url?: string;
  runtime?: RuntimeName;
  contextSize?: number;
  sampling?: Sampling;
  think?: boolean;
}

export interface ModelInfo {
  name: string;
  runtime: RuntimeName | "scripted";
  url?: string;
  /** The window in effect, in tokens; absent when the server does not say. */
  contextSize?: number;
  digest?: string;
  /** How many weights it has, when the runtime says. */
  parameters?: number;
  templateHash?: string;
  /** The template shows tools to the model. Without that, a turn uses the prompted format. */
  nativeTools: boolean;
  /** The runtime continues a rendered prompt and returns the text untouched, so `prefill` works. */
  raw: boolean;
  /** Free text is guessed ahead and checked in batches, so a constraint would cost more than a rare retry does. */
  drafts?: boolean;
  /** What a request gets for each setting that it leaves out. */
  sampling: Sampling;
  think?: boolean;
}

/** Holds the reply to JSON that fits a schema, and ends it where that JSON ends. A help, never a guarantee. */
export interface Constraint {
  schema: JsonSchema;
  /**
   * The reply is free until it has written this, and its strings may then hold unescaped quotes, for the parser
   * to repair. A runtime that cannot start late leaves it all free.
   */
  after?: string;
}

export interface ModelRequest {
  messages: readonly Message[];
  /** How many leading messages hold nothing of the user's, so that their state may be kept on disk. */
  fixedMessages?: number;
  tools: readonly ToolSpec[];
  /** Raw text with which the reply begins; it is not streamed back. Needs `info.raw`. */
  prefill?: string;
  constraint?: Constraint;
  /** Phrases that the reply may well hold, in their usual order, for a runtime that drafts. They never change what is written. */
  likely?: readonly string[];
  /** Asks for the probability of each piece of free text. It is the model's own only at temperature 0. */
  probabilities?: boolean;
  think?: boolean;
  maxTokens?: number;
  stop?: readonly string[];
  sampling?: Sampling;
}

export interface Usage {
  /** Includes the cached ones. */
  promptTokens: number;
  /** Absent when the runtime does not say. */
  cachedTokens?: number;
  outputTokens: number;
}

export type FinishReason = "stop" | "length";

/** `sent` comes first and `finished` last. Only a runtime that is not `raw` gives `reasoning` and `call`. */
export type ModelEvent =
  | { type: "sent"; request: Json /** As rendered, without the prefill. */; prompt?: string }
  | { type: "text"; text: string; probability?: number }
  | { type: "reasoning"; text: string }
  | { type: "call"; name: string /** Whole, and as the server wrote it. */; arguments: string }
  /** The server's own parser refused what the model wrote: a fault of the model, not an outage. */
  | { type: "rejected"; reason: string }
  | { type: "finished"; reason: FinishReason; usage: Usage };

export interface Embeddings {
  vectors: number[][];
  tokens: number;
}

/** What else the server behind a model offers. */
export interface Upstream {
  models(): Promise<string[]>;
  /** Another of its models, which lasts as long as the first and is not disposed of by itself. */
  open(name: string): Promise<Model>;
  embed(request: { model: string; texts: string[]; dimensions?: number }, signal: AbortSignal): Promise<Embeddings>;
}

export interface Model extends AsyncDisposable {
  readonly info: ModelInfo;
  readonly upstream?: Upstream;
  /** The size of a request's prompt, where the runtime can count it without generating. */
  countTokens?(request: ModelRequest, signal: AbortSignal): Promise<number>;
  /**
   * One reply. Aborting throws the signal's reason; leaving the loop early also stops generation. Any other
   * failure is a CallwrightError, such as CONTEXT_OVERFLOW, or STREAM_CUT when the last frame never came.
   */
  generate(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent>;
}

/** How to get calls out of one model on one runtime. */
export interface ModelProfile {
  mode: "native" | "prompted";
  /** `late`: as soon as a call opens. `retry`: only for a forced call or a second attempt. */
  constraints: "late" | "retry" | "never";
  /** Tokens of reasoning after which the model must act or answer. */
  thinkingBudget: number;
  /** For `restraint`: a call begun with a lower probability than this was half meant as a refusal. */
  hesitation: number;
  /** The aids that this model gets, by name. */
  aids: readonly string[];
}
