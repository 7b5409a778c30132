import type { Journal } from "../protocol/journal.ts";
import type { Model, ModelInfo, ModelProfile } from "../protocol/model.ts";
import type { Report } from "./report.ts";

export interface GatewayOptions {
  /** Answers unless a request names another model of the same server. It stays the caller's to close. */
  model: Model;
  profile?(model: ModelInfo): Partial<ModelProfile> | undefined;
  /** Requests that may use the model at once. */
  concurrency?: number;
  /** Requests that may wait beyond those; more get 429. */
  queue?: number;
  /** A larger body gets 413. */
  maxBodyBytes?: number;
  /** What clients must send, as a bearer token or in `x-api-key`. */
  key?: string;
  /** When given, the Host header must be loopback or one of these. */
  hosts?: readonly string[];
  /** Keeps each turn, content included, as a run. */
  journal?: Journal;
  /** Told of each turn and each failure, without its content. */
  log?(report: Report): void;
}
