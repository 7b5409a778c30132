import { X } from "lucide-react";
import type { RunView } from "../../lib/use-run.ts";
import { Button, IconButton } from "../../parts/buttons.tsx";
import { Inspector } from "./inspector.tsx";
import { WorkspacePane } from "./workspace-pane.tsx";

const TABS = ["Workspace", "Inspector"] as const;

export interface Pane {
  tab: (typeof TABS)[number];
  /** The number of the turn to inspect; the latest, when absent. */
  turn?: number;
}

export function SidePane({ run, pane, onChange }: { run: RunView; pane: Pane; onChange(pane?: Pane): void }) {
  return (
    <section className="side-pane" aria-label={pane.tab}>
      <div className="tabs">
        {TABS.map((tab) => (
          <Button
            key={tab}
            className="quiet"
            aria-pressed={tab === pane.tab}
            onClick={() => onChange({ ...pane, tab })}
          >
            {tab}
          </Button>
        ))}
        <span className="grow" />
        <IconButton icon={X} label="Close the pane" onClick={() => onChange(undefined)} />
      </div>
      <div className="pane-body stack">
        {pane.tab === "Workspace" ? (
          <WorkspacePane run={run} />
        ) : (
          <Inspector run={run} number={pane.turn} onChoose={(turn) => onChange({ ...pane, turn })} />
        )}
      </div>
    </section>
  );
}
