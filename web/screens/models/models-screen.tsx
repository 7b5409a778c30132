import { Screen } from "../../parts/screen.tsx";
import { DoctorSection } from "./doctor-section.tsx";
import { EvalSection } from "./eval-section.tsx";
import { ModelList } from "./model-list.tsx";
import "./models.css";

export function ModelsScreen() {
  return (
    <Screen title="Models" subtitle="What you have, whether it works, and how well">
      <div className="page">
        <ModelList />
        <DoctorSection />
        <EvalSection />
      </div>
    </Screen>
  );
}
