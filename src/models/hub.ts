import { listFiles } from "@huggingface/hub";
import { EnvHttpProxyAgent } from "undici";
import { CallwrightError, messageOf } from "../protocol/errors.ts";

export interface HubFile {
  path: string;
  bytes: number;
  /** Large files have their SHA-256; the others have git's SHA-1 of the blob. */
  digest: { kind: "sha256" | "git"; hex: string };
}

/** A failure that another attempt may get past. */
export class HubInterruption extends CallwrightError {
  constructor(host: string, cause: unknown) {
    const reason = messageOf(cause instanceof Error && cause.cause ? cause.cause : cause) || messageOf(cause);
    const remedy = "Check the network, then run the command again: it goes on where it stopped.";
    super("DOWNLOAD_FAILED", `Cannot download from ${host} (${reason}). ${remedy}`, { cause });
  }
}

const STALL_MS = 60_000;

/** One repository on Hugging Face, or on the mirror that HF_ENDPOINT names. */
export class HubRepository implements AsyncDisposable {
  readonly #repo: string;
  readonly #signal?: AbortSignal;
  readonly #endpoint = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  readonly #token = process.env.HF_TOKEN?.trim();
  readonly #agent = new EnvHttpProxyAgent({ headersTimeout: STALL_MS, bodyTimeout: STALL_MS });

  constructor(repo: string, signal?: AbortSignal) {
    if (!/^https?:$/.test(URL.parse(this.#endpoint)?.protocol ?? ""))
      throw new CallwrightError("INVALID_SETTINGS", "HF_ENDPOINT must be an address that begins with https://.");
    if (/[^!-~]/.test(this.#token ?? ""))
      throw new CallwrightError("INVALID_SETTINGS", "HF_TOKEN holds characters that no token has. Set it again.");
    this.#repo = repo;
    this.#signal = signal;
  }

  async list(): Promise<HubFile[]> {
    const request = (url: string | URL | Request) => this.#request(String(url));
    const listing = listFiles({ repo: this.#repo, recursive: true, hubUrl: this.#endpoint, fetch: request });
    const entries = await Array.fromAsync(listing).catch((error: unknown) => this.#fail(error));
    // The hub shows the listing of a gated repository, with asterisks for its digests.
    if (entries.some(({ lfs }) => lfs?.oid.startsWith("*"))) throw this.#refusal(403);
    return entries
      .filter(({ type }) => type === "file")
      .map(({ path, size, lfs, oid = "" }) => ({
        path,
        bytes: size,
        digest: lfs ? { kind: "sha256", hex: lfs.oid } : { kind: "git", hex: oid },
      }));
  }

  /** A file's bytes from `start` on. */
  async *read(path: string, start: number): AsyncGenerator<Uint8Array> {
    const url = `${this.#endpoint}/${this.#repo}/resolve/main/${path.split("/").map(encodeURIComponent).join("/")}`;
    try {
      const response = await this.#request(url, start > 0 ? { range: `bytes=${start}-` } : {});
      // A mirror that ignores ranges sends the whole file.
      let skip = response.status === 206 ? 0 : start;
      for await (const chunk of response.body ?? []) {
        if (chunk.length > skip) yield chunk.subarray(skip);
        skip = Math.max(0, skip - chunk.length);
      }
    } catch (error) {
      this.#fail(error);
    }
  }

  interruption(cause: unknown): HubInterruption {
    return new HubInterruption(new URL(this.#endpoint).host, cause);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#agent.destroy();
  }

  async #request(url: string, headers: Record<string, string> = {}): Promise<Response> {
    // fetch drops the token when a redirect leaves the hub; a link to a next page must not carry it off either.
    const authorized = this.#token && new URL(url).origin === new URL(this.#endpoint).origin;
    const response = await fetch(url, {
      headers: { ...headers, ...(authorized && { authorization: `Bearer ${this.#token}` }) },
      signal: this.#signal,
      dispatcher: this.#agent,
    });
    if (response.ok) return response;
    await response.body?.cancel();
    throw this.#refusal(response.status);
  }

  #refusal(status: number): CallwrightError {
    if (status === 401 && this.#token)
      return new CallwrightError("DOWNLOAD_FAILED", "Hugging Face refused HF_TOKEN. Set a valid token, or unset it.");
    // Without a token, a repository that does not exist gives 401.
    if (![401, 403, 404].includes(status)) return this.interruption(`HTTP ${status}`);
    const remedy = "Check the name; a private or gated model needs HF_TOKEN.";
    return new CallwrightError("MODEL_NOT_FOUND", `The hub does not serve ${this.#repo} (HTTP ${status}). ${remedy}`);
  }

  #fail(error: unknown): never {
    this.#signal?.throwIfAborted();
    throw error instanceof CallwrightError ? error : this.interruption(error);
  }
}
