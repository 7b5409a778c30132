import type { CheckNode, Diagnosis, DoctorProgress } from "../../doctor/diagnosis.ts";
import { action, modelRef } from "../action.ts";
import { Job } from "../job.ts";
import type { Services } from "../services.ts";

export function doctorActions({ home, store, openModel }: Services, resources: AsyncDisposableStack) {
  const job = resources.use(new Job<CheckNode[], Diagnosis>());

  return {
    "doctor.start": action({ model: modelRef.optional() }, ({ model }) =>
      job.start([], async (report, signal) => {
        const { diagnose, diagnoseOpening } = await import("../../doctor/diagnose.ts");
        const onProgress = ({ tree }: DoctorProgress) => report(tree);
        return await openModel([model], signal).then(
          (opened) => diagnose(opened, { home, store, signal, onProgress }),
          diagnoseOpening,
        );
      }),
    ),
    "doctor.state": action({}, () => job.state),
    "doctor.stop": action({}, () => job.stop()),
  };
}
