// `npm run worth -- MODEL.gguf [AID…]`: what each aid is worth, as the rows of the table in docs/aids.md.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Z_95 } from "../src/evals/rates.ts";
import { loadSuite } from "../src/evals/suites.ts";
import { openRuntime } from "../src/runtimes/open.ts";
import { profileFor } from "../src/turn/plan.ts";
import { ReplyCache } from "./worth/reply-cache.ts";
import { TRIALS, type Trial } from "./worth/trials.ts";

const [file, ...named] = process.argv.slice(2);
const cacheFolder = join(import.meta.dirname, "../.cache");
mkdirSync(cacheFolder, { recursive: true });
await using model = new ReplyCache(
  await openRuntime({ model: file }, { cacheFolder }),
  join(cacheFolder, "replies.jsonl"),
);

async function passes(
  { suite: name, ids = /./, step, absent = [], limit }: Trial,
  ...off: string[]
): Promise<boolean[]> {
  await using suite = await loadSuite(name);
  const usual = profileFor(model.info);
  const profile = { ...usual, aids: usual.aids.filter((aid) => ![...absent, ...off].includes(aid)) };
  const sample = suite.cases.filter(({ id }) => ids.test(id)).filter((_, at) => at % step === 0);
  return await Array.fromAsync(sample, async (item) => {
    const judged = await model.limited(limit, (signal) => item.run({ model, profile, signal }));
    return judged?.faults.length === 0;
  });
}

/** Agresti and Min's interval for the difference of two rates on the same cases, in percentage points. */
function gain(won: number, lost: number, cases: number): string {
  const [net, size] = [won - lost, cases + 2];
  const margin = Z_95 * Math.sqrt(won + lost + 1 - net ** 2 / size);
  const points = (share: number) => Math.round(100 * share).toLocaleString("en", { signDisplay: "exceptZero" });
  return `${points(net / cases)} (${points((net - margin) / size)} to ${points((net + margin) / size)})`;
}

for (const trial of TRIALS) {
  const aids = trial.aids.filter((aid) => !named.length || named.includes(aid));
  for (const aid of aids) {
    const without = await passes(trial, aid);
    // Second, since a reply that was broken off may just have been recorded again, and near ties can fall either way.
    const all = await passes(trial);
    const won = all.filter((passed, at) => passed && !without[at]).length;
    const lost = without.filter((passed, at) => passed && !all[at]).length;
    const counts = [all, without].map((side) => side.filter(Boolean).length);
    console.log(
      `| \`${aid}\` | ${all.length} ${trial.sample} | ${counts.join(" | ")} | ${gain(won, lost, all.length)} |`,
    );
  }
}
