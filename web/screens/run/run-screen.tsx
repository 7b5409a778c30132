import { PanelRight, Trash2 } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { useLocation } from "wouter";
import { useAction } from "../../lib/api.ts";
import { baseName, printableLine } from "../../lib/format.ts";
import { type RunView, useRun } from "../../lib/use-run.ts";
import { IconButton } from "../../parts/buttons.tsx";
import { ConfirmDialog } from "../../parts/dialog.tsx";
import { ErrorNotice } from "../../parts/notice.tsx";
import { Screen } from "../../parts/screen.tsx";
import { FollowUp } from "./follow-up.tsx";
import { type Pane, SidePane } from "./side-pane.tsx";
import { Transcript } from "./transcript.tsx";
import "./run.css";

/** As in run.css: any narrower, and the pane covers the conversation. */
const roomForPane = matchMedia("(width >= 1100px)");

export function RunScreen({ id }: { id: string }) {
  const { run, error } = useRun(id);
  if (run) return <Run run={run} />;
  return (
    <Screen title={error ? "Cannot show this run" : "Opening…"}>
      <div className="page">
        <ErrorNotice error={error} />
      </div>
    </Screen>
  );
}

function Run({ run }: { run: RunView }) {
  const { started } = run.timeline.state;
  const firstTab: Pane = { tab: started && !started.workspace ? "Inspector" : "Workspace" };
  const [pane, setPane] = useState<Pane | undefined>(roomForPane.matches ? firstTab : undefined);
  useEffect(() => {
    const makeRoom = () => roomForPane.matches || setPane(undefined);
    roomForPane.addEventListener("change", makeRoom);
    return () => roomForPane.removeEventListener("change", makeRoom);
  }, []);
  const inspect = useCallback((turn: number) => setPane({ tab: "Inspector", turn }), []);
  // A new request starts the transcript afresh, at its end.
  const latestRequest = run.timeline.items.findLast((item) => item.kind === "user");
  const title = run.timeline.items.find((item) => item.kind === "user")?.text ?? "Untitled";
  const facts = [
    started?.workspace && baseName(started.workspace),
    started?.agent,
    started && baseName(started.model.name),
  ];

  const actions = (
    <>
      <DeleteButton id={run.id} />
      <IconButton
        icon={PanelRight}
        label="Workspace and inspector"
        aria-expanded={Boolean(pane)}
        onClick={() => setPane(pane ? undefined : firstTab)}
      />
    </>
  );
  return (
    <Screen
      title={printableLine(title.slice(0, 200).replace(/\s+/g, " "), 120)}
      subtitle={printableLine(facts.filter(Boolean).join(" · "))}
      actions={actions}
    >
      <div className="run">
        <div className="conversation">
          <Transcript
            key={latestRequest?.seq}
            run={run}
            onInspect={inspect}
            onUndone={() => setPane({ tab: "Workspace" })}
          />
          {started?.workspace && <FollowUp run={run} />}
        </div>
        {pane && <SidePane run={run} pane={pane} onChange={setPane} />}
      </div>
    </Screen>
  );
}

function DeleteButton({ id }: { id: string }) {
  const [, navigate] = useLocation();
  const [asking, setAsking] = useState(false);
  const remove = useAction("runs.delete");
  return (
    <>
      <IconButton icon={Trash2} label="Delete this run" onClick={() => setAsking(true)} />
      {asking && (
        <ConfirmDialog
          danger
          title="Delete this run?"
          verb="Delete"
          action={remove}
          onClose={() => setAsking(false)}
          onConfirm={() =>
            remove.mutateAsync({ id }).then(
              () => navigate("/"),
              () => {},
            )
          }
        >
          <p>Your files stay as they are, but the run’s changes can no longer be undone.</p>
        </ConfirmDialog>
      )}
    </>
  );
}
