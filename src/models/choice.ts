import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { CallwrightError, codeOf, messageOf } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { RUNTIMES, type RuntimeName } from "../protocol/model.ts";
import { writePrivateFile } from "../system/home-files.ts";

/** The model for commands that name none. */
export interface Choice {
  /** A downloaded model's name, an absolute path, or a name that the server at `url` knows. */
  model: string;
  url?: string;
  runtime?: RuntimeName;
  /** Callwright picked it; the user did not name it. */
  automatic: boolean;
}

const VERSION = 1;

function choiceFile(home: string): string {
  return join(home, "model.json");
}

export async function readChoice(home: string): Promise<Choice | undefined> {
  try {
    return parseChoice(JSON.parse(new TextDecoder().decode(await readFile(choiceFile(home)))));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    const remedy = "Choose again with `callwright models use NAME`.";
    throw new CallwrightError("INVALID_SETTINGS", `Cannot read ${choiceFile(home)}: ${messageOf(error)}. ${remedy}`);
  }
}

/** By hand, because every run reads this file and a schema library takes longer to load than all the rest. */
function parseChoice(stored: unknown): Choice {
  const { version, model, url, runtime, automatic } = isObject(stored) ? stored : {};
  if (typeof version === "number" && version > VERSION) throw new Error("a newer Callwright wrote it");
  const known = RUNTIMES.find((name) => name === runtime);
  if (
    version !== VERSION ||
    typeof model !== "string" ||
    known !== runtime ||
    (url !== undefined && typeof url !== "string")
  )
    throw new Error("it does not name a model");
  return { model, url, runtime: known, automatic: automatic === true };
}

export async function writeChoice(home: string, choice: Choice): Promise<void> {
  await writePrivateFile(choiceFile(home), `${JSON.stringify({ version: VERSION, ...choice }, null, 2)}\n`);
}

/** Lets the next command pick afresh, if this model was the choice. */
export async function forgetChoice(home: string, model: string): Promise<void> {
  const choice = await readChoice(home).catch(() => undefined);
  if (choice?.model === model && !choice.url) await rm(choiceFile(home));
}

export function describeChoice({ model, url }: Choice): string {
  return url ? `${model} at ${url}` : model;
}
