import * as z from "zod";
import { action, folder, modelRef, text } from "../action.ts";
import { type Comparison, compare, type Lane } from "../compare.ts";
import { Job } from "../job.ts";
import type { Services } from "../services.ts";

export function compareActions(services: Services, resources: AsyncDisposableStack) {
  const job = resources.use(new Job<Comparison, void>());
  const models = z.array(modelRef.nullable()).min(2).max(6);

  return {
    "compare.start": action(
      { prompt: text, agent: text.optional(), workspace: folder, models },
      ({ models, ...given }) => {
        const lanes = models.map((model): Lane => ({ model, status: "queued", events: [], files: [] }));
        const comparison = { ...given, lanes };
        job.start(comparison, (_report, signal) => compare(services, comparison, signal));
      },
    ),
    "compare.state": action({}, () => job.state),
    "compare.stop": action({}, () => job.stop()),
  };
}
