import { posix } from "node:path";
import { parseGGUFQuantLabel } from "@huggingface/gguf";
import { CallwrightError } from "../protocol/errors.ts";
import { totalBytes } from "./bytes.ts";
import type { HubFile } from "./hub.ts";
import { DESCRIPTION_FILES, type ImportQuant } from "./import/import-llama.ts";
import { ENCODINGS } from "./import/quantize.ts";
import { isWeightsFile } from "./import/safetensors.ts";
import { type HubName, isCompanionFile, partOf, preferred } from "./names.ts";

/** Which of a repository's files make up a model. */
export type Plan = { files: HubFile[]; bytes: number } & (
  | { kind: "gguf"; quant: string }
  | { kind: "import"; quant: ImportQuant }
);

export function planFor(name: HubName, files: HubFile[]): Plan {
  const published = ggufPlans(files);
  const imports = importPlans(files);
  const plan = name.quant
    ? [...published, ...imports].find(({ quant }) => quant === name.quant)
    : (preferred(published) ?? preferred(imports));
  if (plan) return plan;

  const quants = [...new Set([...published, ...imports].map(({ quant }) => quant))];
  throw new CallwrightError(
    "MODEL_NOT_FOUND",
    quants.length
      ? `${name.repo} has no ${name.quant}. Choose one of ${quants.join(", ")}.`
      : `${name.repo} has neither a GGUF model nor safetensors with a tokenizer.json. Name another repository.`,
  );
}

/** The name under which a file is kept: never the hub's own folders, and nothing that a file system reads specially. */
export function localName(file: HubFile): string {
  return posix.basename(file.path).replaceAll(/^\.|[^\w.-]/g, "_");
}

/** Where two models have the same quantisation, the one with the plainer name comes first. */
function ggufPlans(files: HubFile[]): Plan[] {
  const ggufs = files.filter((file) => file.path.endsWith(".gguf") && !isCompanionFile(localName(file)));
  return [...Map.groupBy(ggufs, ({ path }) => partOf(path).stem)]
    .filter(([, parts]) => parts.every(({ path }) => partOf(path).count === parts.length))
    .sort(([a], [b]) => a.length - b.length)
    .map(([stem, parts]) => ({
      kind: "gguf",
      quant: parseGGUFQuantLabel(stem) ?? "GGUF",
      files: parts,
      bytes: totalBytes(parts),
    }));
}

function importPlans(all: HubFile[]): Plan[] {
  const files = all.filter(({ path }) => DESCRIPTION_FILES.includes(path) || isWeightsFile(path));
  const paths = files.map(({ path }) => path);
  if (!paths.some(isWeightsFile) || !paths.includes("config.json") || !paths.includes("tokenizer.json")) return [];
  const quants = Object.keys(ENCODINGS) as ImportQuant[];
  return quants.map((quant) => ({ kind: "import", quant, files, bytes: totalBytes(files) }));
}

/** What a plan needs on disk at its peak. For an import that is an estimate, from weights of 16 bits. */
export function peakBytes(plan: Plan): number {
  if (plan.kind === "gguf") return plan.bytes;
  const { blockBytes, blockValues } = ENCODINGS[plan.quant];
  return plan.bytes + Math.ceil((plan.bytes / 2) * (blockBytes / blockValues) * 1.2);
}
