import { CallwrightError } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/json.ts";
import { CHARACTERS_PER_TOKEN } from "../protocol/tokens.ts";
import { asObject, asObjects } from "./fields.ts";

// A hung server and a slow one are both silent, so each timeout allows for the slowest hardware in practical use.

/** Covers loading a model, or one batch of another client's prompt. */
const BASE_TIMEOUT_SECONDS = 600;
const MIN_PROMPT_TOKENS_PER_SECOND = 2;
const MAX_PROMPT_SECONDS = 6 * 3600;
/** Some chat APIs send nothing while the model generates a tool call. */
const BUFFERED_CALL_SECONDS = 1800;
const FIRST_REPORT_SECONDS = 15;
const REPORT_INTERVAL_SECONDS = 60;
const OUTPUT_FIELDS = ["response", "content", "thinking", "reasoning", "reasoning_content", "refusal", "tool_calls"];

export interface StallReport {
  /** One line for the user: the server, the time without output, and the timeout. */
  message: string;
  /** True if part of the response has already been streamed. */
  hasOutput: boolean;
}

export interface WatchedRequest extends Disposable {
  /** Aborted with SERVER_TIMEOUT, or with the reason of the caller's signal. */
  signal: AbortSignal;
  /** Restarts the timeout if `frame` contains generated output. Keep-alive frames do not count. */
  recordFrame(frame: JsonObject): void;
}

interface RequestState {
  idleSeconds: number;
  /** The part of `idleSeconds` that passed while the server may have been busy with earlier requests. */
  queuedSeconds: number;
  hasOutput: boolean;
}

/** Reports the requests to one server that produce no output, and aborts them after a timeout. */
export class Watchdog {
  readonly #url: string;
  readonly #onStall: ((report: StallReport) => void) | undefined;
  readonly #timeoutOverrideSeconds = readTimeoutOverride();
  /** In order of arrival. */
  readonly #requests = new Set<RequestState>();

  constructor(url: string, onStall?: (report: StallReport) => void) {
    this.#url = url;
    this.#onStall = onStall;
  }

  /** Watches a request with a body of `bodyBytes`, until the result is disposed of. */
  watchRequest(bodyBytes: number, mayBufferCalls: boolean, signal?: AbortSignal): WatchedRequest {
    const state: RequestState = { idleSeconds: 0, queuedSeconds: 0, hasOutput: false };
    const controller = new AbortController();
    const promptSeconds = Math.min(bodyBytes / CHARACTERS_PER_TOKEN / MIN_PROMPT_TOKENS_PER_SECOND, MAX_PROMPT_SECONDS);
    const idleTimeout = BASE_TIMEOUT_SECONDS + (mayBufferCalls ? BUFFERED_CALL_SECONDS : 0);
    // Counting ticks, unlike reading a clock, excludes the time for which this machine or process was suspended.
    const timer = setInterval(() => {
      const timeout = this.#timeoutOverrideSeconds ?? idleTimeout + (state.hasOutput ? 0 : promptSeconds);
      this.#checkRequest(state, timeout, controller);
    }, 1000).unref();
    this.#requests.add(state);
    return {
      signal: signal ? AbortSignal.any([signal, controller.signal]) : controller.signal,
      recordFrame(frame) {
        if (containsOutput(frame)) Object.assign(state, { idleSeconds: 0, queuedSeconds: 0, hasOutput: true });
      },
      [Symbol.dispose]: () => {
        clearInterval(timer);
        if (!controller.signal.aborted) this.#restartQueuedRequests(state);
        this.#requests.delete(state);
      },
    };
  }

  #checkRequest(state: RequestState, timeoutSeconds: number, controller: AbortController): void {
    const idleSeconds = ++state.idleSeconds;
    const isOldest = this.#requests.values().next().value === state;
    const remainingSeconds = timeoutSeconds + state.queuedSeconds - idleSeconds;
    const describeStall = () =>
      `${this.#url} has sent no ${state.hasOutput ? "further " : ""}output for ${formatDuration(idleSeconds)}`;
    // A server that answers one request at a time cannot start on this one before the earlier ones end.
    if (remainingSeconds <= 0 && (isOldest || state.hasOutput)) {
      const hint = "Restart the server. If it is only slow, set CALLWRIGHT_SERVER_TIMEOUT to more seconds.";
      controller.abort(new CallwrightError("SERVER_TIMEOUT", `Timed out: ${describeStall()}. ${hint}`));
    } else if (isOldest && (idleSeconds === FIRST_REPORT_SECONDS || idleSeconds % REPORT_INTERVAL_SECONDS === 0)) {
      const deadline = Number.isFinite(remainingSeconds) ? ` Timeout in ${formatDuration(remainingSeconds)}.` : "";
      this.#onStall?.({ message: `Still waiting: ${describeStall()}.${deadline}`, hasOutput: state.hasOutput });
    }
  }

  /** Gives the requests that arrived after `finished`, and have no output yet, their full timeout from now. */
  #restartQueuedRequests(finished: RequestState): void {
    let isLater = false;
    for (const state of this.#requests) {
      if (isLater && !state.hasOutput) state.queuedSeconds = state.idleSeconds;
      isLater ||= state === finished;
    }
  }
}

/** Reads a frame of Ollama's, llama-server's or the Chat Completions API. */
function containsOutput(frame: JsonObject): boolean {
  const [choice] = asObjects(frame.choices);
  const fields = asObject(choice?.delta ?? choice?.message ?? frame.message ?? frame);
  return OUTPUT_FIELDS.some((name) => Object(fields[name]).length > 0);
}

function readTimeoutOverride(): number | undefined {
  const text = process.env.CALLWRIGHT_SERVER_TIMEOUT?.trim();
  if (!text) return undefined;
  if (/^\d+$/.test(text)) return Number(text) || Infinity;
  throw new CallwrightError(
    "INVALID_SETTINGS",
    `CALLWRIGHT_SERVER_TIMEOUT must be a whole number of seconds, or 0 for no timeout, not ${JSON.stringify(text)}.`,
  );
}

function formatDuration(seconds: number): string {
  return seconds < 60 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}
