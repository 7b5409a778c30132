import { ScrollText, TriangleAlert } from "lucide-react";
import type { PropsWithChildren } from "react";
import type { Stop } from "../../../src/protocol/events.ts";
import { formatSummary, type SummaryLine } from "../../../src/protocol/summary-text.ts";
import { printable } from "../../lib/format.ts";
import { Notice } from "../../parts/notice.tsx";

/** `children` are actions on the request, shown beside its summary. */
export function StopView({ stop, children }: PropsWithChildren<{ stop: Stop }>) {
  const { why, claims, reason } = stop;
  return (
    <>
      {stop.summary && <SummaryList lines={formatSummary(stop)}>{children}</SummaryList>}
      {claims === "unverified" && (
        <Notice tone="warning">
          <strong>Unverified.</strong> This answer reports or promises something that the log does not show.
        </Notice>
      )}
      {why === "cancelled" && <p className="aside small muted">Stopped.</p>}
      {(why === "failed" || why === "limit") && (
        <Notice tone={why === "failed" ? "bad" : "warning"}>{printable(reason ?? why)}</Notice>
      )}
    </>
  );
}

export function SummaryList({ lines, children }: PropsWithChildren<{ lines: SummaryLine[] }>) {
  return (
    <div className="summary small">
      <ul aria-label="What the log shows">
        {lines.map(({ text, isWarning }, index) => (
          <li key={index} className={isWarning ? "warning" : "muted"}>
            {isWarning ? <TriangleAlert aria-hidden /> : <ScrollText aria-hidden />}
            {text}
          </li>
        ))}
      </ul>
      {children}
    </div>
  );
}
