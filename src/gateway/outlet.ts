import type { Frames } from "./dialect.ts";

const encoder = new TextEncoder();

/** Without these, Hono's adapter and nginx hold frames back. */
const UNBUFFERED = { "transfer-encoding": "chunked", "x-accel-buffering": "no" };

/**
 * The response to one request. It begins only when there is something to send, or the silence has lasted too long,
 * so that an early failure still gets its own status.
 */
export class Outlet implements Disposable {
  readonly #frames: Frames;
  readonly #respond: (response: Response) => void;
  readonly #left: AbortController;
  readonly #silence: NodeJS.Timeout;
  readonly #start: string;
  #stream: ReadableStreamDefaultController<Uint8Array> | undefined;

  /** `left` is aborted when the client stops reading. */
  constructor(frames: Frames, respond: (response: Response) => void, left: AbortController) {
    this.#frames = frames;
    this.#respond = respond;
    this.#left = left;
    this.#start = frames.start();
    this.#silence = setInterval(() => this.write(frames.keepAlive()), frames.patienceMs);
  }

  get hasBegun(): boolean {
    return this.#stream !== undefined;
  }

  write(text: string): void {
    if (!text || this.#left.signal.aborted) return;
    this.#silence.refresh();
    if (this.#stream) this.#stream.enqueue(encoder.encode(text));
    else this.#begin(text);
  }

  end(text: string): void {
    if (!this.#stream)
      this.#respond(new Response(this.#start + text, { headers: { "content-type": this.#frames.contentType } }));
    else if (!this.#left.signal.aborted) {
      this.write(text);
      this.#stream.close();
    }
  }

  [Symbol.dispose](): void {
    clearInterval(this.#silence);
    // A reader in this process expects what `fetch` gives it after an abort.
    if (this.#left.signal.aborted) this.#stream?.error(this.#left.signal.reason);
  }

  #begin(text: string): void {
    const start = (stream: ReadableStreamDefaultController<Uint8Array>) => {
      this.#stream = stream;
      stream.enqueue(encoder.encode(this.#start + text));
    };
    const body = new ReadableStream({ start, cancel: () => this.#left.abort() });
    this.#respond(new Response(body, { headers: { "content-type": this.#frames.contentType, ...UNBUFFERED } }));
  }
}
