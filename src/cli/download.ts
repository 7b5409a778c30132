import { formatBytes } from "../models/bytes.ts";
import type { PullOptions } from "../models/pull.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { printableLine } from "../protocol/printable.ts";
import { confirm, hasTerminal } from "./person.ts";

type Prompts = Required<Pick<PullOptions, "confirmDownload" | "onProgress">>;
type Progress = Parameters<Prompts["onProgress"]>[0];

const BAR_CELLS = 20;
const CLEAR_LINE = "\r\x1b[K";

/** Asks before a download and shows its progress, on standard error. */
export function downloadPrompts({ yes, signal }: { yes?: boolean; signal?: AbortSignal }): Prompts {
  return {
    async confirmDownload({ name, bytes }) {
      const size = formatBytes(bytes);
      if (yes) {
        console.error(`Getting ${name} from Hugging Face (${size}).`);
        return true;
      }
      if (!hasTerminal())
        throw new CallwrightError("NEEDS_PERSON", `${name} must be downloaded first (${size}). Add --yes to agree.`);
      return confirm(`Download ${name} from Hugging Face (${size})?`, signal);
    },
    onProgress: process.stderr.isTTY
      ? inSteps(1000, drawBar)
      : inSteps(5, (progress) => console.error(describe(progress))),
  };
}

/** Shows a stage when it begins, and again each time that it has done another of its `steps`. */
function inSteps(steps: number, show: (progress: Progress) => void): (progress: Progress) => void {
  let shown = "";
  return (progress) => {
    const step = `${progress.stage} ${Math.floor((progress.done / progress.total) * steps)}`;
    if (step !== shown) show(progress);
    shown = step;
  };
}

function describe({ stage, done, total }: Progress): string {
  return total ? `${stage}: ${Math.floor((done / total) * 100)}% of ${formatBytes(total)}` : stage;
}

/** The cursor waits at the start of the line, so that an error overwrites the bar. A finished bar is erased. */
function drawBar(progress: Progress): void {
  const { done, total } = progress;
  const bar = total ? `${"█".repeat(Math.floor((done / total) * BAR_CELLS)).padEnd(BAR_CELLS, "░")} ` : "";
  const figures = total ? `${formatBytes(done)} of ${formatBytes(total)}  ` : "";
  const line = printableLine(`${bar}${figures}${progress.stage}`, (process.stderr.columns || 80) - 1);
  process.stderr.write(total && done === total ? CLEAR_LINE : `${CLEAR_LINE}${line}\r`);
}
