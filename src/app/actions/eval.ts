import * as z from "zod";
import type { EvalProgress, EvalReport } from "../../evals/report.ts";
import { loadSuite, SUITE_NAMES } from "../../evals/suites.ts";
import { action, modelRef } from "../action.ts";
import { Job } from "../job.ts";
import type { Services } from "../services.ts";

export function evalActions({ home, store, openModel }: Services, resources: AsyncDisposableStack) {
  const job = resources.use(new Job<Pick<EvalProgress, "done" | "total">, EvalReport>());
  const input = { model: modelRef.optional(), suite: z.enum(SUITE_NAMES), repeats: z.int().min(1) };

  return {
    "eval.start": action(input, ({ model, suite: name, repeats }) =>
      job.start({ done: 0, total: 0 }, async (report, signal) => {
        const { runEval } = await import("../../evals/run-eval.ts");
        const suite = await loadSuite(name);
        report({ done: 0, total: suite.cases.length * repeats });
        const models = [() => openModel([model], signal)];
        const onProgress = ({ done, total }: EvalProgress) => report({ done, total });
        return await runEval({ suite, models, home, store, repeats, signal, onProgress });
      }),
    ),
    "eval.state": action({}, () => job.state),
    "eval.stop": action({}, () => job.stop()),
  };
}
