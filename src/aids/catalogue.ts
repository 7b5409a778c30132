import type { Aid } from "../protocol/aid.ts";
import { claims } from "./claims.ts";
import { commands } from "./commands.ts";
import { cycles } from "./cycles.ts";
import { examples } from "./examples.ts";
import { keepContent } from "./keep-content.ts";
import { lookups } from "./lookups.ts";
import { newFiles } from "./new-files.ts";
import { orientation } from "./orientation.ts";
import { plainAnswers } from "./plain-answers.ts";
import { removals } from "./removals.ts";
import { restate } from "./restate.ts";
import { rewrites } from "./rewrites.ts";
import { safeguards } from "./safeguards.ts";
import { steering } from "./steering.ts";
import { substitutions } from "./substitutions.ts";
import { sums } from "./sums.ts";
import { triage } from "./triage.ts";

/** In the order in which they are heard. */
const AIDS = [
  cycles,
  claims,
  examples,
  orientation,
  restate,
  triage,
  sums,
  removals,
  commands,
  lookups,
  substitutions,
  newFiles,
  rewrites,
  plainAnswers,
  steering,
  keepContent,
  safeguards,
];

export function aidsNamed(names: readonly string[]): Aid[] {
  return AIDS.filter(({ name }) => names.includes(name));
}
