import { createHash, type Hash } from "node:crypto";
import { statSync } from "node:fs";
import { type FileHandle, open, rename, rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { CallwrightError } from "../protocol/errors.ts";
import { type HubFile, HubInterruption, type HubRepository } from "./hub.ts";

export interface DownloadOptions {
  signal?: AbortSignal;
  onBytes(done: number): void;
}

/** The waits between attempts that brought no new bytes. */
const RETRY_MS = [250, 1000, 3000];
const BATCH_BYTES = 1 << 20;

/** How much of a file is here already, whole or in part. */
export function downloadedBytes(target: string): number {
  const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size;
  return sizeOf(target) ?? sizeOf(`${target}.part`) ?? 0;
}

/** Goes on from what an earlier attempt left. `target` exists only once its content has the right digest. */
export async function download(hub: HubRepository, file: HubFile, target: string, options: DownloadOptions) {
  if (statSync(target, { throwIfNoEntry: false })) return options.onBytes(file.bytes);
  const part = `${target}.part`;
  if ((await fill(hub, file, part, options)) === file.digest.hex) return rename(part, target);
  await rm(part);
  throw new CallwrightError(
    "DOWNLOAD_FAILED",
    `${file.path} arrived with the wrong digest and was discarded. Run the command again.`,
  );
}

/** Completes the part, and returns its digest. */
async function fill(hub: HubRepository, file: HubFile, part: string, options: DownloadOptions): Promise<string> {
  await using handle = await open(part, "a+");
  const hash = hashFor(file);
  let done = 0;
  const count = (bytes: Uint8Array) => {
    options.signal?.throwIfAborted();
    hash.update(bytes);
    done += bytes.length;
    options.onBytes(Math.min(done, file.bytes));
  };

  for await (const bytes of handle.createReadStream({ start: 0, autoClose: false, highWaterMark: BATCH_BYTES }))
    count(bytes);
  let failures = 0;
  while (done < file.bytes) {
    const before = done;
    try {
      await append(hub.read(file.path, done), handle, file.bytes - done, count);
      if (done < file.bytes) throw hub.interruption("the file ended early");
    } catch (error) {
      if (done > before) failures = 0;
      const wait = RETRY_MS[failures++];
      if (!(error instanceof HubInterruption) || wait === undefined) throw error;
      await sleep(wait, undefined, { signal: options.signal });
    }
  }
  await handle.sync();
  return hash.digest("hex");
}

/** Writes in batches, since a write for each packet costs more than the download. Stops past `limit` bytes. */
async function append(
  chunks: AsyncIterable<Uint8Array>,
  handle: FileHandle,
  limit: number,
  onWritten: (bytes: Uint8Array) => void,
): Promise<void> {
  const batch: Uint8Array[] = [];
  let received = 0;
  let written = 0;
  const flush = async () => {
    const bytes = Buffer.concat(batch.splice(0));
    written = received;
    await handle.appendFile(bytes);
    onWritten(bytes);
  };
  try {
    for await (const chunk of chunks) {
      batch.push(chunk);
      received += chunk.length;
      if (received > limit) break;
      if (received - written >= BATCH_BYTES) await flush();
    }
  } finally {
    await flush();
  }
}

function hashFor({ digest, bytes }: HubFile): Hash {
  return digest.kind === "sha256" ? createHash("sha256") : createHash("sha1").update(`blob ${bytes}\0`);
}
