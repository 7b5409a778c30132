// Each feature through each interface that reaches it, on a usual input and on one ten times its size.
// Usage: node bench/features.ts [--cpu] [--scale N] [WORD…]. docs/speed.md gives the method. It needs Linux.
import { mkdirSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { appClient } from "./features/app.ts";
import { cliClient } from "./features/cli.ts";
import type { Feature, Interface, Scene } from "./features/feature.ts";
import { gatewayClient } from "./features/gateway.ts";
import { buildProgram, timeInLibrary } from "./features/library.ts";
import { Processes } from "./features/processes.ts";
import { FEATURES } from "./features/table.ts";
import { type Clock, timeTrials } from "./features/trials.ts";
import { printHeader, printRow } from "./measure.ts";
import { modelServer } from "./model-server.ts";

const { values, positionals: wanted } = parseArgs({
  options: { cpu: { type: "boolean" }, scale: { type: "string", default: "1" } },
  allowPositionals: true,
});
const scale = Number(values.scale);
if (!Number.isInteger(scale) || scale < 1) throw new Error("--scale takes a whole number from 1.");
const clock: Clock = values.cpu ? "cpu" : "wall";

using base = mkdtempDisposableSync(join(tmpdir(), "callwright-bench-"));
const program = await buildProgram(base.path);
const filled = new Set<string>();

/** Features with the same fixture share its folders, since filling them takes longer than the trials. */
function foldersFor({ fixture }: Feature, size: number) {
  const folder = join(base.path, `${fixture.name}-${size}`);
  const folders = { home: join(folder, "home"), workspace: join(folder, "work") };
  if (!filled.has(folder)) {
    for (const path of Object.values(folders)) mkdirSync(path, { recursive: true });
    fixture(folders, size);
    filled.add(folder);
  }
  return folders;
}

async function time(feature: Feature, through: Interface, scene: Scene, processes: Processes): Promise<number> {
  if (through === "library") return await timeInLibrary(program, { feature: feature.name, scene, clock }, processes);
  await using client = await (through === "command line"
    ? cliClient(scene, processes)
    : through === "app"
      ? appClient(scene, processes)
      : gatewayClient(through, scene, processes));
  return await timeTrials(feature, client, scene, () => (clock === "cpu" ? processes.cpuMs() : performance.now()));
}

async function measure(feature: Feature, through: Interface, size: number) {
  await using server = await modelServer(feature.model?.(size) ?? (() => "Hello."));
  const scene = { ...foldersFor(feature, size), url: server.url, size };
  const processes = new Processes(scene);
  const ms = await time(feature, through, scene, processes);
  return { ms, megabytes: processes.peakMb };
}

const ms = clock === "cpu" ? "CPU ms" : "ms";
printHeader(["Feature", "Usual input", "Through", ms, `${ms} at 10×`, "Growth", "Peak MB", "MB at 10×"]);
for (const feature of FEATURES) {
  const { name, unit } = feature;
  const size = feature.size * scale;
  const isWanted = (through: Interface) =>
    wanted.every((word) => `${name} ${through}`.toLowerCase().includes(word.toLowerCase()));
  for (const [index, through] of feature.through.filter(isWanted).entries()) {
    const usual = await measure(feature, through, size);
    const large = unit ? await measure(feature, through, 10 * size) : undefined;
    const label = index === 0 ? [name, unit ? `${size.toLocaleString("en")} ${unit}` : ""] : ["", ""];
    const grown = large ? [large.ms, (large.ms / usual.ms).toFixed(1)] : ["", ""];
    printRow([...label, through, usual.ms, ...grown, usual.megabytes, large?.megabytes ?? ""]);
  }
}
console.log();
