// Downloads and imports models from Hugging Face, smallest first: node bench/models.ts [OWNER/NAME…]
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseHubName } from "../src/models/names.ts";
import { pullModel } from "../src/models/pull.ts";
import { printTable } from "./measure.ts";

const DEFAULTS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-1.7B-Instruct"];

const rows: (string | number)[][] = [];
for (const text of process.argv.length > 2 ? process.argv.slice(2) : DEFAULTS) {
  const name = parseHubName(text);
  if (!name) throw new Error(`${text} is not a Hugging Face name.`);
  await using home = await mkdtempDisposable(join(tmpdir(), "callwright-bench-"));
  const stages = new Map<string, { started: number; ended: number; total: number }>();
  await pullModel(name, {
    home: home.path,
    confirmDownload: async () => true,
    onProgress({ stage, total }) {
      const now = performance.now();
      stages.getOrInsert(stage, { started: now, ended: now, total }).ended = now;
    },
  });
  const peakMb = process.resourceUsage().maxRSS / 1000;
  for (const [stage, { started, ended, total }] of stages)
    rows.push([stage, total / 1e6, (ended - started) / 1000, peakMb]);
}
printTable(["Stage", "MB written", "Seconds", "Peak memory so far, MB"], rows);
