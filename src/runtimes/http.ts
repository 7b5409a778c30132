import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { createParser } from "eventsource-parser";
import { CallwrightError, codeOf, type FailureCode, messageOf } from "../protocol/errors.ts";
import { isObject, type Json, type JsonObject, parseObject } from "../protocol/json.ts";
import { splitLines } from "../protocol/lines.ts";
import { type StallReport, Watchdog } from "./watchdog.ts";

const OVERFLOW = /context (length|size|window)|exceed_context_size|n_keep|prompt is too long/i;
const LOOKUP_TIMEOUT_MS = 15_000;
const MAX_REASON_LENGTH = 400;

/** The server answered, with an error. */
export class ServerRefusal extends CallwrightError {
  readonly status: number;
  /** In the server's own words. */
  readonly reason: string;

  constructor(url: string, status: number, reason: string) {
    const [code, remedy] = diagnose(status, reason);
    const brief = reason.replace(/\s+/g, " ").trim().slice(0, MAX_REASON_LENGTH).replace(/\.$/, "");
    super(code, `${url} answered ${status < 300 ? "with an error" : status}: ${brief || "no reason given"}. ${remedy}`);
    this.status = status;
    this.reason = reason;
  }
}

function diagnose(status: number, reason: string): [FailureCode, string] {
  if (status === 401 || status === 403) return ["SERVER_ERROR", "Set CALLWRIGHT_API_KEY to a key that it accepts."];
  if (OVERFLOW.test(reason)) return ["CONTEXT_OVERFLOW", "Shorten the prompt, or give the model a larger context."];
  if (/more system memory|out of memory/i.test(reason))
    return ["MODEL_TOO_LARGE", "Choose a smaller model, or a smaller --context."];
  if (status === 404 && /model/i.test(reason)) return ["MODEL_NOT_FOUND", "Name one of its models with --model."];
  if (status === 404 || (status >= 300 && status < 400)) return ["SERVER_ERROR", "Check --url and --runtime."];
  if (status === 429 || status === 503) return ["SERVER_ERROR", "Try again when it is ready."];
  return ["SERVER_ERROR", "Its log may say more."];
}

/** A model server. It uses `node:http` because `fetch` gives up after five minutes of silence. */
export class Server {
  /** As given, without a trailing slash. */
  readonly url: string;
  /** The same without `/v1`. Paths are relative to this. */
  readonly root: string;
  readonly isLoopback: boolean;
  readonly #key: string | undefined;
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #watchdog: Watchdog;

  constructor(address: string, key?: string, onStall?: (report: StallReport) => void) {
    const url = URL.parse(address.includes("://") ? address : `http://${address}`);
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search)
      throw new CallwrightError(
        "INVALID_SETTINGS",
        "The server's URL must look like http://localhost:11434, with no password or query. A key goes in CALLWRIGHT_API_KEY.",
      );
    if (key && !/^[ -~]+$/.test(key))
      throw new CallwrightError(
        "INVALID_SETTINGS",
        "CALLWRIGHT_API_KEY has a character that no key has. Set it again.",
      );
    this.url = url.origin + url.pathname.replace(/\/+$/, "");
    this.root = this.url.replace(/\/v1$/, "");
    this.isLoopback = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(url.hostname);
    this.#key = key;
    this.#watchdog = new Watchdog(this.url, onStall);
    this.#client = url.protocol === "https:" ? https : http;
    this.#agent = new this.#client.Agent({ keepAlive: true, proxyEnv: this.isLoopback ? undefined : process.env });
  }

  /** For metadata that needs no model, so it times out after LOOKUP_TIMEOUT_MS. */
  async get(path: string, signal?: AbortSignal): Promise<JsonObject> {
    const timeout = AbortSignal.timeout(LOOKUP_TIMEOUT_MS);
    try {
      return await this.#json(path, undefined, signal ? AbortSignal.any([signal, timeout]) : timeout);
    } catch (error) {
      throw timeout.aborted && error === timeout.reason ? this.#unreachable("no answer") : error;
    }
  }

  /** Like `get`, but undefined when the server has no such endpoint. */
  async find(path: string, signal?: AbortSignal): Promise<JsonObject | undefined> {
    try {
      return await this.get(path, signal);
    } catch (error) {
      if (error instanceof ServerRefusal && error.status !== 503) return undefined;
      throw error;
    }
  }

  async post(path: string, body: Json, signal?: AbortSignal): Promise<JsonObject> {
    const payload = JSON.stringify(body);
    using watched = this.#watchdog.watchRequest(Buffer.byteLength(payload), false, signal);
    return await this.#json(path, payload, watched.signal);
  }

  /** The objects of a streamed reply, whether they come as server-sent events or one on each line. */
  async *stream(path: string, body: Json, callerSignal: AbortSignal): AsyncGenerator<JsonObject> {
    const payload = JSON.stringify(body);
    const hasTools = isObject(body) && "tools" in body;
    using watched = this.#watchdog.watchRequest(Buffer.byteLength(payload), hasTools, callerSignal);
    const { signal } = watched;
    const response = await this.#send(path, payload, signal);
    const isEvents = response.headers["content-type"]?.includes("event-stream");
    try {
      for await (const frame of isEvents ? events(response) : splitLines(response)) {
        signal.throwIfAborted();
        if (frame.trim() === "" || frame === "[DONE]") continue;
        const parsed = this.#read(frame);
        watched.recordFrame(parsed);
        yield parsed;
      }
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof CallwrightError ? error : this.cutShort();
    }
  }

  cutShort(): CallwrightError {
    return new CallwrightError("STREAM_CUT", `${this.url} stopped in the middle of a reply. Its log may say why.`);
  }

  close(): void {
    this.#agent.destroy();
  }

  async #json(path: string, body: string | undefined, signal?: AbortSignal): Promise<JsonObject> {
    return this.#read(await this.#text(await this.#send(path, body, signal), signal));
  }

  async #text(response: IncomingMessage, signal?: AbortSignal): Promise<string> {
    try {
      return await text(response);
    } catch {
      signal?.throwIfAborted();
      throw this.cutShort();
    }
  }

  #read(frame: string): JsonObject {
    const value = parseObject(frame);
    if (!value) throw this.#refusal(200, `not a JSON object: ${frame}`);
    if (value.error) throw this.#refusal(200, frame);
    return value;
  }

  async #send(path: string, body: string | undefined, signal?: AbortSignal): Promise<IncomingMessage> {
    const { promise, resolve, reject } = Promise.withResolvers<IncomingMessage>();
    const headers = { "content-type": "application/json", ...(this.#key && { authorization: `Bearer ${this.#key}` }) };
    const options = { method: body === undefined ? "GET" : "POST", headers, agent: this.#agent, signal };
    const request = this.#client.request(this.root + path, options, resolve).on("error", reject);
    request.end(body);

    let response: IncomingMessage;
    try {
      response = await promise;
    } catch (error) {
      signal?.throwIfAborted();
      // The server may close an idle connection just as it is used again.
      if (request.reusedSocket && codeOf(error) === "ECONNRESET") return this.#send(path, body, signal);
      throw this.#unreachable(codeOf(error) ?? messageOf(error));
    }
    const { statusCode = 0 } = response;
    if (statusCode >= 300) throw this.#refusal(statusCode, await this.#text(response, signal));
    return response.setEncoding("utf8");
  }

  #refusal(status: number, body: string): ServerRefusal {
    const { error, message } = parseObject(body) ?? {};
    const stated = isObject(error) ? error.message : (error ?? message);
    const reason = typeof stated === "string" ? stated : body;
    return new ServerRefusal(this.url, status, this.#key ? reason.replaceAll(this.#key, "[key]") : reason);
  }

  #unreachable(cause: string): CallwrightError {
    return new CallwrightError(
      "SERVER_UNREACHABLE",
      `Cannot reach ${this.url} (${cause}). Start the server, or correct --url.`,
    );
  }
}

async function* events(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  const ready: string[] = [];
  const parser = createParser({ onEvent: (event) => ready.push(event.data) });
  for await (const chunk of chunks) {
    parser.feed(chunk);
    yield* ready.splice(0);
  }
  // Some servers leave out the blank line after their last event.
  parser.feed("\n\n");
  yield* ready;
}
