import { Download } from "lucide-react";
import { useEffect } from "react";
import { queries, useAction, useJob } from "../lib/api.ts";
import { formatBytes } from "../lib/format.ts";
import { Button } from "./buttons.tsx";
import { ErrorNotice } from "./notice.tsx";

/** Asks before a download, and then shows how far it has come. */
export function DownloadOffer({ offer }: { offer?: { name: string; bytes: number } }) {
  const job = useJob("download.state");
  const start = useAction("download.start");
  const stop = useAction("download.stop");
  const status = job?.status;
  useEffect(() => {
    if (status === "done") queries.invalidateQueries();
  }, [status]);

  if (job?.status === "running") {
    const { stage, done, total } = job.progress;
    return (
      <div className="panel stack">
        <div className="row">
          <strong className="grow clip">{stage}</strong>
          {total > 0 && <span className="small muted">{`${formatBytes(done)} of ${formatBytes(total)}`}</span>}
          <Button busy={stop.isPending} onClick={() => stop.mutate({})}>
            Pause
          </Button>
        </div>
        <progress aria-label="Download" value={total ? done : undefined} max={total || undefined} />
      </div>
    );
  }
  if (!offer) return null;
  return (
    <div className="panel stack">
      <div className="row wrap">
        <div className="grow">
          <strong>{offer.name}</strong>
          <p className="small muted">Comes from Hugging Face once, and then runs on this machine.</p>
        </div>
        <Button icon={Download} className="primary" onClick={() => start.mutate({ model: offer.name })}>
          Download {formatBytes(offer.bytes)}
        </Button>
      </div>
      <ErrorNotice error={start.error ?? job?.error} />
    </div>
  );
}
