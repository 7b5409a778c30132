import { Redo2, Undo2 } from "lucide-react";
import { type PropsWithChildren, useState } from "react";
import { countFileChanges, type RequestSummary } from "../../../src/protocol/summary.ts";
import { formatFileChanges, formatUndoTitle } from "../../../src/protocol/summary-text.ts";
import { type Input, useAction, useApi } from "../../lib/api.ts";
import { plural, printableLine } from "../../lib/format.ts";
import type { RunView } from "../../lib/use-run.ts";
import { Button } from "../../parts/buttons.tsx";
import { ConfirmDialog } from "../../parts/dialog.tsx";
import { ErrorNotice, Notice } from "../../parts/notice.tsx";

type UndoInput = Input<"runs.undo">;

const isRunBusy = ({ present }: RunView) => present.working || present.status === "live";

interface UndoButtonProps extends PropsWithChildren {
  run: RunView;
  request?: number;
  label: string;
  title: string;
  onUndone?(): void;
}

function UndoButton({ run, request, label, title, onUndone, children }: UndoButtonProps) {
  const [isConfirming, setConfirming] = useState(false);
  const undo = useAction("runs.undo");
  const onSuccess = () => {
    setConfirming(false);
    onUndone?.();
  };
  return (
    <>
      <Button
        icon={Undo2}
        className={request ? "quiet" : undefined}
        disabled={isRunBusy(run)}
        onClick={() => setConfirming(true)}
      >
        {label}
      </Button>
      {isConfirming && (
        <ConfirmDialog
          title={title}
          verb="Undo"
          action={undo}
          onClose={() => setConfirming(false)}
          onConfirm={() => undo.mutate({ id: run.id, request }, { onSuccess })}
        >
          {children}
          <p>
            Its files go back to how they were before it. Those that have changed since are left alone.
            {run.present.servers.length + run.present.backgroundJobs.length > 0 && " The run’s running commands stop."}
          </p>
        </ConfirmDialog>
      )}
    </>
  );
}

export function UndoRunButton({ run }: { run: RunView }) {
  return <UndoButton run={run} label="Undo" title="Undo this run’s changes?" />;
}

export function UndoRequestButton({
  run,
  summary,
  onUndone,
}: {
  run: RunView;
  summary: RequestSummary;
  onUndone(): void;
}) {
  const { request, files } = summary;
  if (!files || !countFileChanges(files) || run.timeline.undo.undoneRequests.has(request)) return null;
  return (
    <UndoButton
      run={run}
      request={request}
      label="Undo this request"
      title={`Undo request ${request}?`}
      onUndone={onUndone}
    >
      <ul className="path-list small">
        {formatFileChanges(files).map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </UndoButton>
  );
}

/** The outcome of the latest undo or redo. It is read from the log, so it can still be reversed after a reload. */
export function UndoResult({ run, isRunUndone, canRedo }: { run: RunView; isRunUndone: boolean; canRedo: boolean }) {
  const { id, timeline } = run;
  const { latest: lastUndo, overwriteUndoId } = timeline.undo;
  const [isConfirming, setConfirming] = useState(false);
  const reverse = useAction("runs.undo");
  const { reverses, request, restoredCount = 0, skipped = [], skippedCount = 0 } = lastUndo ?? {};
  const offersRedo = canRedo && !(reverses && skippedCount);

  return (
    <div className="stack" role="status">
      {(lastUndo || isRunUndone || canRedo || overwriteUndoId) && (
        <Notice tone={skippedCount ? "warning" : "info"}>
          <div className="stack">
            <p>
              {isRunUndone && !skippedCount
                ? "These changes have been undone."
                : `${formatUndoTitle(lastUndo)}${lastUndo ? `: ${plural(restoredCount, "file")} restored` : ""}.`}
            </p>
            {skippedCount > 0 && (
              <div>
                <p>Left as they are:</p>
                <ul>
                  {skipped.map(({ path, reason }) => (
                    <li key={path}>{printableLine(`${path}: ${reason}`)}</li>
                  ))}
                  {skippedCount > skipped.length && <li>{plural(skippedCount - skipped.length, "more path")}</li>}
                </ul>
              </div>
            )}
            <div className="undo-actions row">
              {lastUndo?.isForceable && (
                <Button disabled={isRunBusy(run)} onClick={() => setConfirming(true)}>
                  Restore those too
                </Button>
              )}
              {overwriteUndoId && (
                <Button disabled={isRunBusy(run)} onClick={() => reverse.mutate({ id, reverses: overwriteUndoId })}>
                  Put my versions back
                </Button>
              )}
              {offersRedo && (
                <Button
                  icon={Redo2}
                  busy={reverse.isPending}
                  disabled={isRunBusy(run)}
                  onClick={() => reverse.mutate({ id, redo: true })}
                >
                  Redo
                </Button>
              )}
            </div>
          </div>
        </Notice>
      )}
      <ErrorNotice error={reverse.error} />
      {isConfirming && (
        <OverwriteDialog input={{ id, reverses, request, all: true }} onClose={() => setConfirming(false)} />
      )}
    </div>
  );
}

function OverwriteDialog({ input, onClose }: { input: UndoInput; onClose(): void }) {
  const { data: preview, error } = useApi("runs.previewUndo", input, { gcTime: 0 });
  const undo = useAction("runs.undo");
  const { changes = [], count = 0 } = preview ?? {};
  return (
    <ConfirmDialog
      danger
      title="Overwrite these files?"
      verb="Overwrite"
      action={{ isPending: undo.isPending || (!preview && !error), error: error ?? undo.error }}
      onClose={onClose}
      onConfirm={() => preview && undo.mutate(input, { onSuccess: onClose })}
    >
      <ul className="path-list small">
        {changes.map(({ path, isDeleted }) => (
          <li key={path}>
            <span className="mono">{printableLine(path)}</span> will be {isDeleted ? "deleted" : "replaced"}
          </li>
        ))}
        {count > changes.length && <li>{plural(count - changes.length, "more path")}</li>}
      </ul>
      <p>They have changed since. Their current versions are saved first, and you can put them back afterwards.</p>
    </ConfirmDialog>
  );
}
