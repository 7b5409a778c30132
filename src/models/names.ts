import { isAbsolute } from "node:path";

/** A model on Hugging Face. Both parts are safe to use in a path and in a URL. */
export interface HubName {
  /** `owner/name`. */
  repo: string;
  /** In upper case, such as Q4_K_M. */
  quant?: string;
}

const HUB_NAME =
  /^(?:hf:|(?:https:\/\/)?(?:hf|huggingface)\.co\/)?(\w[\w.-]{0,95}\/\w[\w.-]{0,95})(?::(\w[\w-]{0,31}))?$/i;

export function parseHubName(text: string): HubName | undefined {
  const [, repo, quant] = HUB_NAME.exec(text) ?? [];
  return repo ? { repo, quant: quant?.toUpperCase() } : undefined;
}

/** Only what looks like a path is a file, so that a file in the current folder cannot stand in for a named model. */
export function namesFile(model: string): boolean {
  return !namesHubOnly(model) && (/^[.~]|\.gguf$/i.test(model) || isAbsolute(model));
}

export function namesHubOnly(model: string): boolean {
  return /^(hf|https):/i.test(model);
}

export function formatHubName({ repo, quant }: HubName): string {
  return quant ? `${repo}:${quant}` : repo;
}

export function sameText(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** For a name that gives no quantisation, best first: about four bits a weight is the usual trade. */
const PREFERRED_QUANTS = ["Q4_K_M", "Q4_0", "UD-Q4_K_XL", "Q4_K_S", "MXFP4", "Q5_K_M", "Q6_K", "Q8_0"];

/** Failing the preferred quantisations, the smallest. */
export function preferred<T extends { quant: string; bytes: number }>(variants: T[]): T | undefined {
  const ranked = PREFERRED_QUANTS.flatMap((wanted) => variants.filter(({ quant }) => quant === wanted));
  return ranked[0] ?? variants.toSorted((a, b) => a.bytes - b.bytes)[0];
}

/** A projector for images, an importance matrix or a draft head: GGUF files that cannot answer a prompt. */
export function isCompanionFile(fileName: string): boolean {
  return /mmproj|^imatrix|\.imatrix\.|^mtp-/i.test(fileName);
}

/** The parts of a split model have one stem. Any other file is its own only part. */
export function partOf(path: string): { stem: string; index: number; count: number } {
  const [, stem = path, index = 1, count = 1] = /^(.*)-(\d{5})-of-(\d{5})\.gguf$/.exec(path) ?? [];
  return { stem, index: Number(index), count: Number(count) };
}
