import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { expandTilde } from "../config/home.ts";
import { namesFile } from "../models/names.ts";
import { type ModelSettings, RUNTIMES, type RuntimeName } from "../protocol/model.ts";

export interface ModelFlags {
  model?: string;
  url?: string;
  runtime?: RuntimeName;
  context?: number;
  temperature?: number;
  seed?: number;
  think?: boolean;
  yes?: boolean;
}

export function numberBetween(least: number, most: number, { whole = true } = {}): (text: string) => number {
  return (text) => {
    const value = text.trim() ? Number(text) : Number.NaN;
    if (value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${whole ? "whole " : ""}number from ${least} to ${most}.`);
  };
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function withServerFlags(command: Command): Command {
  return command
    .option("--url <url>", "a running server: Ollama, llama-server or any OpenAI-compatible one")
    .addOption(new Option("--runtime <name>", "probed when not named").choices(RUNTIMES));
}

export function withModelFlags(command: Command): Command {
  command
    .optionsGroup("Model:")
    .option("-m, --model <name>", "a GGUF file, a Hugging Face repository, or a server's model");
  return withServerFlags(command)
    .option("--context <tokens>", "context size (default: the most that fits, up to 32k)", numberBetween(256, 2 ** 22))
    .option("--temperature <number>", "default: the model's own", numberBetween(0, 2, { whole: false }))
    .option("--seed <number>", "makes sampling repeatable", numberBetween(0, 2 ** 31 - 1))
    .option("--think", "let the model reason first")
    .option("--no-think", "switch reasoning off")
    .optionsGroup("Options:");
}

/** A file gets its absolute path, since a profile or a run that stores it is taken up from any folder. */
export function namedModel({ model, url, runtime }: ModelFlags): Pick<ModelSettings, "model" | "url" | "runtime"> {
  const isFile = model && !url && (runtime ?? "embedded") === "embedded" && namesFile(model);
  return { model: isFile ? resolve(expandTilde(model)) : model, url, runtime };
}

export function modelSettingsOf(flags: ModelFlags): ModelSettings {
  const { context, temperature, seed, think } = flags;
  return { ...namedModel(flags), contextSize: context, sampling: { temperature, seed }, think };
}
