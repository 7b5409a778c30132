import { hash } from "node:crypto";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { join, posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CallwrightError, codeOf } from "../protocol/errors.ts";
import { explainWriteFailure } from "../system/home-files.ts";
import { totalBytes } from "./bytes.ts";
import { requireSpace } from "./disk.ts";
import { download, downloadedBytes } from "./download.ts";
import { type HubFile, HubRepository } from "./hub.ts";
import { prepareImport } from "./import/import-llama.ts";
import { isWeightsFile } from "./import/safetensors.ts";
import { formatHubName, type HubName } from "./names.ts";
import { localName, type Plan, peakBytes, planFor } from "./plan.ts";
import { rankedModel } from "./ranked.ts";
import { findStored, modelFolder, modelsFolder, type ReadyModel, storedMatches, tryLockRepository } from "./stored.ts";

export interface PullOptions {
  home: string;
  signal?: AbortSignal;
  /** Asked before anything is fetched. `bytes` leaves out what an earlier attempt has fetched. */
  confirmDownload(offer: { name: string; bytes: number }): Promise<boolean>;
  /** In bytes. `total` is 0 while there is nothing to count. */
  onProgress?(progress: { stage: string; done: number; total: number }): void;
}

interface Job extends PullOptions {
  hub: HubRepository;
  plan: Plan;
  repo: string;
  name: string;
  folder: string;
  partial: string;
  /** Inside `partial`, and named after the files' digests, so that two revisions are never mixed. */
  revision: string;
}

const LOCK_POLL_MS = 200;
const IMPORTED = "imported";

/** The model on disk: downloaded, and imported if it is not GGUF, unless it is there already. */
export async function pullModel(wanted: HubName, options: PullOptions): Promise<ReadyModel> {
  const { home, signal } = options;
  const stored = findStored(home, formatHubName(wanted));
  if (stored) return stored;
  try {
    await using hub = new HubRepository(wanted.repo, signal);
    const job = jobFor(wanted, planFor(wanted, await hub.list()), hub, options);
    await agree(job);
    using _lock = await lockRepository(job);
    if (!findStored(home, job.name)) await install(job);
    return findStored(home, job.name) as ReadyModel;
  } catch (error) {
    signal?.throwIfAborted();
    throw explainWriteFailure(error, modelsFolder(home));
  }
}

function jobFor(wanted: HubName, plan: Plan, hub: HubRepository, options: PullOptions): Job {
  // An unfinished download goes on even if its name is typed in another letter case.
  const { repo } = storedMatches(options.home, wanted.repo)[0] ?? wanted;
  const exact = { repo, quant: plan.quant };
  const folder = modelFolder(options.home, exact);
  const partial = `${folder}.partial`;
  const revision = hash("sha256", plan.files.map(({ digest }) => digest.hex).join()).slice(0, 16);
  return { ...options, hub, plan, repo, name: formatHubName(exact), folder, partial, revision };
}

function targetOf(job: Job, file: HubFile): string {
  return join(job.partial, job.revision, localName(file));
}

function fetchedBytes(job: Job): number {
  return job.plan.files.reduce((sum, file) => sum + downloadedBytes(targetOf(job, file)), 0);
}

async function agree(job: Job): Promise<void> {
  const { name, plan } = job;
  const fetched = fetchedBytes(job);
  await requireSpace(modelsFolder(job.home), name, peakBytes(plan) - fetched);
  if (fetched >= plan.bytes || (await job.confirmDownload({ name, bytes: plan.bytes - fetched }))) return;
  throw new CallwrightError(
    "DOWNLOAD_FAILED",
    `The download of ${name} was declined. Name another model with --model.`,
  );
}

async function lockRepository({ home, repo, signal, onProgress }: Job): Promise<Disposable> {
  for (;;) {
    const lock = tryLockRepository(home, repo);
    if (lock) return lock;
    onProgress?.({ stage: `Waiting for another download of ${repo}`, done: 0, total: 0 });
    await sleep(LOCK_POLL_MS, undefined, { signal });
  }
}

async function install(job: Job): Promise<void> {
  const { plan, partial, revision } = job;
  const discard = (path: string) => rm(path, { recursive: true, force: true });
  await mkdir(join(partial, revision), { recursive: true });
  for (const entry of await readdir(partial)) if (entry !== revision) await discard(join(partial, entry));
  try {
    const built = plan.kind === "import" ? await fetchAndImport(job, plan) : await fetchFiles(job, plan.files);
    // A folder whose model was deleted by hand may still be in the way.
    await discard(job.folder);
    await rename(built, job.folder);
  } catch (error) {
    const hopeless = codeOf(error) === "UNSUPPORTED" || codeOf(error) === "MODEL_DAMAGED";
    await discard(hopeless || fetchedBytes(job) === 0 ? partial : join(partial, IMPORTED));
    throw error;
  }
  await discard(partial);
}

/** Returns the folder that holds them. Progress goes on from the files in `after`. */
async function fetchFiles(job: Job, files: HubFile[], after: HubFile[] = []): Promise<string> {
  let finished = totalBytes(after);
  for (const file of files) {
    const onBytes = (bytes: number) =>
      job.onProgress?.({ stage: `Downloading ${job.name}`, done: finished + bytes, total: job.plan.bytes });
    await download(job.hub, file, targetOf(job, file), { signal: job.signal, onBytes });
    finished += file.bytes;
  }
  return join(job.partial, job.revision);
}

async function fetchAndImport(job: Job, { files, quant }: Extract<Plan, { kind: "import" }>): Promise<string> {
  const weights = files.filter(({ path }) => isWeightsFile(path));
  const descriptions = files.filter((file) => !weights.includes(file));
  const title = posix.basename(job.repo);
  const convert = await prepareImport(await fetchFiles(job, descriptions), {
    name: title,
    quant,
    sampling: rankedModel(job.repo)?.sampling,
    signal: job.signal,
    onProgress: (done, total) => job.onProgress?.({ stage: `Converting to ${quant}`, done, total }),
  });
  await fetchFiles(job, weights, descriptions);
  const built = join(job.partial, IMPORTED);
  await mkdir(built);
  await convert(join(built, `${title}-${quant}.gguf`));
  return built;
}
