import { type CSSProperties, type ReactNode, useMemo } from "react";
import type { Comparison, Lane } from "../../../src/app/compare.ts";
import { baseName, duration, short } from "../../lib/format.ts";
import { Timeline } from "../../lib/timeline.ts";
import { Spinner } from "../../parts/buttons.tsx";
import { ChangedFiles } from "../../parts/changed-files.tsx";
import { Facts } from "../../parts/facts.tsx";
import { ErrorNotice } from "../../parts/notice.tsx";
import { StopView } from "../run/stop-view.tsx";
import { TurnView } from "../run/turn-view.tsx";

/** A table, so that the same turn of every lane is on one row. */
export function Lanes({ comparison: { prompt, lanes }, running }: { comparison: Comparison; running: boolean }) {
  const columns = useMemo(
    () =>
      lanes.map((lane, index) => {
        const timeline = Timeline.from(lane.events);
        return { key: index, lane, timeline, turns: timeline.turns };
      }),
    [lanes],
  );
  const numbers = Array.from(
    { length: Math.max(...columns.map(({ turns }) => turns.length)) },
    (_, index) => index + 1,
  );
  const row = (title: string, cell: (column: (typeof columns)[number]) => ReactNode) => (
    <tr key={title}>
      <th scope="row">{title}</th>
      {columns.map((column) => (
        <td key={column.key}>
          <div className="stack">{cell(column)}</div>
        </td>
      ))}
    </tr>
  );

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section className="lanes" aria-label="Results" tabIndex={0}>
      <table style={{ "--lanes": lanes.length } as CSSProperties}>
        <caption className="hidden">{prompt}</caption>
        <thead>
          <tr>
            <td />
            {columns.map(({ key, lane, timeline }) => (
              <th key={key} scope="col">
                <div className="row">
                  <span className="grow clip">
                    {key + 1}. {baseName(timeline.state.started?.model.name ?? lane.model?.model ?? "Default model")}
                  </span>
                  <Outcome lane={lane} timeline={timeline} running={running} />
                </div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {row("Score", ({ lane, timeline }) => lane.events.length > 0 && <Facts facts={score(lane, timeline)} />)}
          {numbers.map((number) =>
            row(`Turn ${number}`, ({ lane, turns: { [number - 1]: turn } }) => {
              const status = lane.status === "running" ? "live" : "stopped";
              return turn && <TurnView turn={turn} activity={{ status, working: status === "live" }} />;
            }),
          )}
          {row("End", ({ lane, timeline: { state } }) => (
            <>
              <ErrorNotice error={lane.error} />
              {state.stop && <StopView stop={state.stop} />}
              <ChangedFiles folded files={lane.files} />
              {lane.status === "done" && !lane.files.length && <p className="small muted">No files changed.</p>}
            </>
          ))}
        </tbody>
      </table>
    </section>
  );
}

const OUTCOMES = {
  answered: ["good", "answered"],
  waiting: ["warning", "needed a person"],
  limit: ["warning", "hit a limit"],
  cancelled: ["muted", "stopped"],
  failed: ["bad", "failed"],
} as const;

function Outcome({ lane, timeline: { state }, running }: { lane: Lane; timeline: Timeline; running: boolean }) {
  if (lane.status === "queued") return <span className="badge muted">{running ? "queued" : "not run"}</span>;
  if (lane.status === "running") {
    return (
      <span className="badge accent">
        <Spinner /> {lane.events.length ? "working" : "loading"}
      </span>
    );
  }
  const why = state.stop?.why ?? (lane.error ? "failed" : "cancelled");
  const [tone, label] = state.stop?.claims === "unverified" ? ["warning", "unverified"] : OUTCOMES[why];
  return <span className={`badge ${tone}`}>{label}</span>;
}

function score({ events }: Lane, { turns }: Timeline) {
  const calls = turns.filter(({ aid }) => !aid).flatMap((turn) => turn.calls);
  const attempts = turns.flatMap((turn) => turn.attempts);
  const failed = calls.filter(({ outcome }) => outcome?.ok === false).length;
  return {
    Calls: failed ? `${calls.length}, ${failed} failed` : calls.length,
    Formats: [...new Set(calls.map(({ call }) => call.format))].join(", ") || "none",
    Repairs: calls.flatMap(({ call }) => call.repairs).length,
    Retries: turns.flatMap((turn) => turn.attempts.filter(({ aid }) => !aid).slice(1)).length,
    "Tokens out": short(attempts.reduce((sum, { usage }) => sum + usage.outputTokens, 0)),
    Time: duration((events.at(-1)?.at ?? 0) - (events[0]?.at ?? 0)),
  };
}
