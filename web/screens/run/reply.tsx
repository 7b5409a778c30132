import { Fragment, type MouseEvent, useState } from "react";
import type { ApprovalRequest, Decision } from "../../../src/protocol/tool.ts";
import { useAction } from "../../lib/api.ts";
import { printable, printableLine } from "../../lib/format.ts";
import { Button } from "../../parts/buttons.tsx";
import { ErrorNotice, Notice } from "../../parts/notice.tsx";

/** The form is about to go, and the keyboard's place would go with it. */
function returnToComposer(): void {
  document.querySelector<HTMLElement>(".composer textarea")?.focus();
}

export function ApprovalForm({ runId, request }: { runId: string; request: ApprovalRequest }) {
  const resume = useAction("runs.resume");
  const [reason, setReason] = useState("");
  const { patterns = [], needsPerson, command } = request.preview;
  const scope = patterns.map((pattern) => (command ? pattern : `${request.tool} ${pattern}`));
  function decide(decision: Decision) {
    resume.mutate({ id: runId, approval: { digest: request.digest, decision } });
    returnToComposer();
  }
  // The second half of a double click could land on the next request, unread.
  const allow = (verdict: "once" | "always") => (click: MouseEvent) => click.detail < 2 && decide({ verdict });

  return (
    <>
      {needsPerson && <Notice tone="warning">{printable(needsPerson)}</Notice>}
      <fieldset className="approval row wrap" aria-label="Approval" disabled={resume.isPending}>
        <Button className="primary" onClick={allow("once")}>
          Allow once
        </Button>
        {patterns.length > 0 && !needsPerson && (
          <Button onClick={allow("always")}>
            <span>
              Always allow{" "}
              {scope.map((pattern, index) => (
                <Fragment key={pattern}>
                  {index > 0 && " and "}
                  <code>{printableLine(pattern)}</code>
                </Fragment>
              ))}
            </span>
          </Button>
        )}
        <form className="row grow" action={() => decide({ verdict: "deny", reason: reason.trim() || undefined })}>
          <input
            className="grow"
            aria-label="Reason to deny"
            placeholder="Or say what to do instead"
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
          <Button type="submit">Deny</Button>
        </form>
      </fieldset>
      <ErrorNotice error={resume.error} />
    </>
  );
}

export function AnswerForm({ runId }: { runId: string }) {
  const resume = useAction("runs.resume");
  const [answer, setAnswer] = useState("");
  function send() {
    resume.mutate({ id: runId, answer });
    returnToComposer();
  }
  return (
    <>
      <form className="row" action={send}>
        <input
          required
          className="grow"
          aria-label="Your answer"
          placeholder="Your answer"
          value={answer}
          onChange={(event) => setAnswer(event.target.value)}
        />
        <Button type="submit" className="primary" busy={resume.isPending}>
          Answer
        </Button>
      </form>
      <ErrorNotice error={resume.error} />
    </>
  );
}
