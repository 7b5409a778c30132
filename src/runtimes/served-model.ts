import { CallwrightError } from "../protocol/errors.ts";

const MOST_NAMES_LISTED = 12;

export function listNames(names: readonly string[]): string {
  const more = names.length - MOST_NAMES_LISTED;
  return names.slice(0, MOST_NAMES_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** The model meant when none is named: the server's only one, or the only one that it has loaded. */
export function soleModel(url: string, names: readonly string[], loaded: readonly string[]): string {
  const [sole] = [names, loaded].find((candidates) => candidates.length === 1) ?? [];
  if (sole) return sole;
  const what = names.length > 0 ? `several models. Name one with --model: ${listNames(names)}` : "no model. Load one";
  throw new CallwrightError("MODEL_NOT_FOUND", `${url} serves ${what}.`);
}
