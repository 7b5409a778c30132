import { keepPreviousData } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { useEffect } from "react";
import { useAction, useApi } from "../../lib/api.ts";
import { plural, printableLine } from "../../lib/format.ts";
import type { RunView } from "../../lib/use-run.ts";
import { Button, CopyButton } from "../../parts/buttons.tsx";
import { ChangedFiles } from "../../parts/changed-files.tsx";
import { ErrorNotice } from "../../parts/notice.tsx";
import { UndoResult, UndoRunButton } from "./undo.tsx";

export function WorkspacePane({ run }: { run: RunView }) {
  const { id, timeline, present } = run;
  const folder = timeline.state.started?.workspace;
  const queryKey = ["runs.files", id, present.status, timeline.changes, present.servers.length];
  const {
    data: files,
    error,
    refetch,
  } = useApi("runs.files", { id }, { queryKey, gcTime: 0, placeholderData: keepPreviousData });
  // An undo in a terminal is logged only at the run's next message.
  useEffect(() => {
    const reloadFiles = () => void refetch();
    addEventListener("focus", reloadFiles);
    return () => removeEventListener("focus", reloadFiles);
  }, [refetch]);

  if (!folder) return <p className="empty">This run has no workspace.</p>;
  return (
    <>
      <div className="row">
        <span className="grow small mono muted path">{printableLine(folder)}</span>
        <CopyButton text={folder} label="Copy the folder’s path" />
      </div>
      <RunningJobs run={run} />
      <ErrorNotice error={error} />
      {files && <UndoResult run={run} isRunUndone={files.undone} canRedo={files.canRedo} />}
      {files?.changed.length === 0 && !files.canRedo && <p className="empty">No files have changed.</p>}
      {files && files.changed.length > 0 && !files.undone && (
        <>
          <div className="row">
            <h2 className="grow">{plural(files.changed.length, "changed file")}</h2>
            <UndoRunButton run={run} />
          </div>
          <ChangedFiles files={files.changed} />
        </>
      )}
    </>
  );
}

function RunningJobs({ run: { id, present } }: { run: RunView }) {
  const stop = useAction("runs.stopServer");
  // The command of a call in progress is stopped with the request.
  const otherJobs = present.working ? [] : present.backgroundJobs;
  const jobs: { handle: number; command: string; url?: string }[] = [...present.servers, ...otherJobs];
  if (!jobs.length) return null;
  return (
    <>
      <h2>{otherJobs.length ? "Running commands" : "Running servers"}</h2>
      {jobs.map(({ handle, command, url }) => (
        <div key={url ?? handle} className="server row panel">
          <div className="grow">
            {url && (
              <a href={url} target="_blank" rel="noreferrer">
                {url}
              </a>
            )}
            <p className="small mono muted clip">{printableLine(command)}</p>
          </div>
          <Button
            icon={Square}
            busy={stop.isPending}
            aria-label={`Stop ${url ?? printableLine(command, 80)}`}
            onClick={() => stop.mutate({ id, server: handle })}
          >
            Stop
          </Button>
        </div>
      ))}
      <ErrorNotice error={stop.error} />
    </>
  );
}
