import { Play, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ModelRef } from "../../../src/app/action.ts";
import { Button } from "../../parts/buttons.tsx";
import { ModelSelect } from "../../parts/job-set-up.tsx";

interface JobControlsProps {
  /** Such as "the doctor". */
  name: string;
  running: boolean;
  onStart(model: ModelRef | undefined): void;
  onStop(): void;
  children?: ReactNode;
}

export function JobControls({ name, running, onStart, onStop, children }: JobControlsProps) {
  const [model, setModel] = useState<ModelRef | null>(null);
  return (
    <div className="row wrap">
      <ModelSelect label={`Model for ${name}`} value={model} onChange={setModel} />
      {children}
      <span className="grow" />
      <Button icon={running ? Square : Play} onClick={running ? onStop : () => onStart(model ?? undefined)}>
        {running ? "Stop" : "Run"} {name}
      </Button>
    </div>
  );
}
