import { stat } from "node:fs/promises";
import { CallwrightError } from "../protocol/errors.ts";
import { folded } from "./cases/matching.ts";
import type { Case, Suite } from "./suite.ts";

const BUILT_IN = {
  acceptance: async () => (await import("./acceptance/suite.ts")).acceptanceSuite(),
  turns: async () => (await import("./turns/suite.ts")).turnsSuite(),
  workspace: async () => (await import("./workspace-suite.ts")).workspaceSuite(),
};

export type SuiteName = keyof typeof BUILT_IN;
export const SUITE_NAMES = Object.keys(BUILT_IN) as SuiteName[];

export function loadSuite(name: SuiteName): Promise<Suite> {
  return BUILT_IN[name]();
}

/** A YAML or JSON file of cases, or a folder in BFCL's layout. */
export async function loadCases(path: string, signal?: AbortSignal): Promise<Suite> {
  const entry = await stat(path).catch(() => undefined);
  if (entry?.isDirectory()) return (await import("./bfcl.ts")).loadBfcl(path);
  return (await import("./cases/case-file.ts")).loadCaseFile(path, signal);
}

/** The suite with only the cases whose id or kind contains one of these texts. Each text must find some. */
export function narrowed(suite: Suite, texts: readonly string[]): Suite {
  const finds = (text: string, { id, kind }: Case) => [id, kind].some((name) => folded(name).includes(folded(text)));
  const idle = texts.find((text) => !suite.cases.some((item) => finds(text, item)));
  if (idle === undefined)
    return { ...suite, cases: suite.cases.filter((item) => texts.some((text) => finds(text, item))) };
  const kinds = [...new Set(suite.cases.map(({ kind }) => kind))].join(", ");
  throw new CallwrightError("USAGE", `No case's id or kind contains "${idle}". The kinds are ${kinds}.`);
}
