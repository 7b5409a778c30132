import { useAction } from "../../lib/api.ts";
import { short } from "../../lib/format.ts";
import { tokensPerSecond } from "../../lib/timeline.ts";
import { useKept } from "../../lib/use-kept.ts";
import type { RunView } from "../../lib/use-run.ts";
import { Composer } from "../../parts/composer.tsx";
import { ErrorNotice } from "../../parts/notice.tsx";

export function FollowUp({ run }: { run: RunView }) {
  const { id, present } = run;
  const [draft, setDraft] = useKept(`draft ${id}`, "");
  const send = useAction("runs.send");
  const stop = useAction("runs.stop");
  return (
    <div className="follow-up column stack">
      <ErrorNotice error={send.error ?? stop.error} />
      <Composer
        label="Follow up"
        value={draft}
        onChange={setDraft}
        onSend={() => send.mutate({ id, prompt: draft }, { onSuccess: () => setDraft("") })}
        onStop={present.working ? () => stop.mutate({ id }) : undefined}
        busy={send.isPending}
        blocked={present.status === "live"}
      >
        <Meters run={run} />
      </Composer>
      <p className="hidden" role="status">
        {announcement(run)}
      </p>
    </div>
  );
}

function Meters({ run: { timeline } }: { run: RunView }) {
  const attempt = timeline.lastAttempt;
  if (!attempt?.usage.promptTokens) return null;
  const used = attempt.usage.promptTokens + attempt.usage.outputTokens;
  const size = timeline.state.started?.model.contextSize;
  const speed = tokensPerSecond(attempt);
  return (
    <span className="meters row small muted">
      {size && <meter aria-label="Context used" value={used} max={size} high={size * 0.8} optimum={0} />}
      <span>{size ? `${short(used)} of ${short(size)} tokens` : `${short(used)} tokens`}</span>
      {speed && <span>· {short(speed)} tokens/s</span>}
    </span>
  );
}

/** For a screen reader, which is told how a run stands and is spared each word as it streams. */
function announcement({ present, timeline: { state } }: RunView): string {
  if (present.status === "live") return "Working.";
  if (present.status === "waiting") return "Waiting for your reply, in the conversation above.";
  if (present.status === "interrupted") return "Interrupted.";
  if (state.stop?.why !== "answered") return "Stopped without an answer.";
  return state.stop.claims === "unverified" ? "Answered, but unverified." : "Answered.";
}
