import { globSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { CallwrightError } from "../protocol/errors.ts";
import { tryLock } from "../system/lock.ts";
import { forgetChoice } from "./choice.ts";
import { formatHubName, type HubName, parseHubName, preferred, sameText } from "./names.ts";

// Each model is one folder, `models/OWNER+NAME+QUANT`. It is built in `….partial` and appears by a rename.

export interface StoredModel extends Required<HubName> {
  name: string;
  folder: string;
  bytes: number;
  /** The GGUF file, or its first part. Absent while the download is unfinished. */
  file?: string;
}

export type ReadyModel = Required<StoredModel>;

const FOLDER_NAME = /^([^+]+)\+([^+]+)\+([^+.]+)(\.partial)?$/;

export function modelsFolder(home: string): string {
  return resolve(home, "models");
}

export function modelFolder(home: string, { repo, quant }: Required<HubName>): string {
  return join(modelsFolder(home), `${repo.replace("/", "+")}+${quant}`);
}

/** The right to download or remove a repository's models. It ends with its process, however that ends. */
export function tryLockRepository(home: string, repo: string): Disposable | undefined {
  return tryLock(join(modelsFolder(home), ".locks", repo.replace("/", "+").toLowerCase()));
}

/** Finished and unfinished, by name. */
export function storedModels(home: string): StoredModel[] {
  return globSync("*+*+*", { cwd: modelsFolder(home) })
    .sort()
    .flatMap((entry) => {
      const [, owner, title, quant, partial] = FOLDER_NAME.exec(entry) ?? [];
      if (!quant) return [];
      const repo = `${owner}/${title}`;
      const folder = join(modelsFolder(home), entry);
      const paths = globSync("**/*.*", { cwd: folder }).map((path) => join(folder, path));
      // Another process may be renaming these.
      const bytes = paths.reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);
      const file = partial ? undefined : paths.sort().find((path) => path.endsWith(".gguf"));
      return [{ name: formatHubName({ repo, quant }), repo, quant, folder, bytes, file }];
    });
}

export function isReady(model: StoredModel): model is ReadyModel {
  return model.file !== undefined;
}

/** What a name may mean. Letter case is ignored, and the owner and quantisation may be left out. */
export function storedMatches(home: string, text: string): StoredModel[] {
  const hubName = parseHubName(text);
  const wanted = hubName ? formatHubName(hubName) : text;
  return storedModels(home).filter(({ name, repo }) =>
    [name, repo].some((form) => sameText(form, wanted) || sameText(form.slice(form.indexOf("/") + 1), wanted)),
  );
}

export function findStored(home: string, text: string): ReadyModel | undefined {
  const matches = storedMatches(home, text).filter(isReady);
  if (new Set(matches.map(({ repo }) => repo.toLowerCase())).size > 1) throw ambiguous(text, matches);
  return preferred(matches);
}

/** Removes a model or its unfinished download. Only what Callwright downloaded can be named. */
export async function removeStored(home: string, text: string): Promise<StoredModel> {
  const matches = storedMatches(home, text);
  const [model] = matches;
  if (!model)
    throw new CallwrightError("MODEL_NOT_FOUND", `No downloaded model is named ${text}. See \`callwright models\`.`);
  if (matches.some(({ name }) => !sameText(name, model.name))) throw ambiguous(text, matches);
  using lock = tryLockRepository(home, model.repo);
  if (!lock) throw new CallwrightError("BUSY", `${model.repo} is being downloaded. Stop that download first.`);
  for (const { folder } of matches) await rm(folder, { recursive: true, force: true });
  await forgetChoice(home, model.name);
  return model;
}

function ambiguous(text: string, matches: StoredModel[]): CallwrightError {
  const names = matches.map(({ name }) => name).join(", ");
  return new CallwrightError("USAGE", `${text} could mean several models. Name one of ${names}.`);
}
