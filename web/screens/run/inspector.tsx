import { Check, ChevronLeft, ChevronRight, X } from "lucide-react";
import { memo } from "react";
import { useApi } from "../../lib/api.ts";
import { duration, json, printable, printableLine, short } from "../../lib/format.ts";
import { type Mark, markedPieces } from "../../lib/marks.ts";
import { type CallView, type Turn, tokensPerSecond } from "../../lib/timeline.ts";
import type { RunView } from "../../lib/use-run.ts";
import { CopyButton, IconButton } from "../../parts/buttons.tsx";
import { Code, Pre } from "../../parts/code.tsx";
import { Facts } from "../../parts/facts.tsx";
import { Fold } from "../../parts/fold.tsx";
import { ErrorNotice, Notice } from "../../parts/notice.tsx";
import { Result, repairKinds } from "./call-card.tsx";

interface InspectorProps {
  run: RunView;
  number: number | undefined;
  onChoose(turn: number): void;
}

export function Inspector({ run, number, onChoose }: InspectorProps) {
  const { turns } = run.timeline;
  const turn = turns[(number ?? turns.length) - 1];
  if (!turn) return <p className="empty">The model has not replied yet.</p>;
  const step = (by: number) => ({ disabled: !turns[turn.number - 1 + by], onClick: () => onChoose(turn.number + by) });
  return (
    <>
      <div className="row">
        <h2 className="grow" aria-live="polite">
          Turn {turn.number} of {turns.length}
        </h2>
        <IconButton icon={ChevronLeft} label="Previous turn" {...step(-1)} />
        <IconButton icon={ChevronRight} label="Next turn" {...step(1)} />
      </div>
      <TurnDetails runId={run.id} turn={turn} />
    </>
  );
}

const TurnDetails = memo(({ runId, turn: { attempts, calls, aid } }: { runId: string; turn: Turn }) => (
  <>
    {aid && <Notice tone="info">Callwright made these calls itself, through its aid “{aid}”.</Notice>}
    {attempts.map((attempt, index) => (
      <section key={attempt.seq} className="stack inspected">
        <h3>{attempts.length > 1 ? `Reply ${index + 1} of ${attempts.length}` : "Reply"}</h3>
        <AttemptDetails runId={runId} attempt={attempt} calls={index === attempts.length - 1 ? calls : []} />
      </section>
    ))}
    {calls.map((view) => (
      <CallDetails key={view.call.id} view={view} />
    ))}
  </>
));

interface AttemptProps {
  runId: string;
  attempt: Turn["attempts"][number];
  calls: CallView[];
}

function AttemptDetails({ runId, attempt, calls }: AttemptProps) {
  const { seq, raw, problems, usage, finish, firstTokenMs, durationMs } = attempt;
  const speed = tokensPerSecond(attempt);
  const marks: Mark[] = [
    ...calls.flatMap(({ call }) => call.repairs).map(({ span, kind }) => ({ span, label: kind, tone: "repair" })),
    ...problems.map(({ span, code }) => ({ span, label: code, tone: "problem" })),
  ];
  return (
    <>
      <Fold className="card" summary="Request">
        <Sent id={runId} seq={seq} part="request" />
      </Fold>
      <Fold className="card" summary="Rendered prompt">
        <Sent id={runId} seq={seq} part="prompt" />
      </Fold>
      <Fold open className="card" summary="Raw text">
        <Pre>
          {markedPieces(raw || "(empty)", marks).map(({ key, text, mark }) =>
            mark ? (
              <mark key={key} className={mark.tone} title={mark.label}>
                {printable(text)}
              </mark>
            ) : (
              printable(text)
            ),
          )}
        </Pre>
      </Fold>
      {problems.map(({ code, message }) => (
        <Notice key={message} tone="warning">
          {printable(`${code}: ${message}`)}
        </Notice>
      ))}
      <Facts
        facts={{
          "First token": duration(firstTokenMs),
          "Whole reply": duration(durationMs),
          Prompt: `${short(usage.promptTokens)} tokens${usage.cachedTokens ? `, ${short(usage.cachedTokens)} cached` : ""}`,
          Output: `${short(usage.outputTokens)} tokens${speed ? `, ${short(speed)} a second` : ""}`,
          Ending: finish === "stop" ? "complete" : "cut off",
        }}
      />
    </>
  );
}

function Sent({ part, ...attempt }: { id: string; seq: number; part: "request" | "prompt" }) {
  const { data, error } = useApi("runs.sent", attempt, { staleTime: "static" });
  if (!data) return <ErrorNotice error={error} />;
  const text = part === "request" ? json(data.request) : data.prompt;
  if (text === undefined)
    return <p className="small muted">This server renders the prompt itself, and does not show it.</p>;
  return (
    <div className="code-block">
      <Code text={text} />
      <CopyButton text={text} />
    </div>
  );
}

function CallDetails({ view: { call, checks = [], outcome, durationMs } }: { view: CallView }) {
  return (
    <section className="stack inspected">
      <h3>Call: {printableLine(call.name)}</h3>
      <Code text={json(call.arguments)} />
      <Facts
        facts={{
          Format: call.format,
          Repairs: repairKinds(call) || "none",
          Duration: durationMs === undefined ? "not finished" : duration(durationMs),
        }}
      />
      <ul className="row wrap" aria-label="Checks">
        {checks.map(({ name, passed }) => (
          <li key={name} className={`badge ${passed ? "good" : "bad"}`}>
            {passed ? <Check aria-hidden /> : <X aria-hidden />}
            {name}
            <span className="hidden">{passed ? ": passed" : ": failed"}</span>
          </li>
        ))}
      </ul>
      {outcome && (
        <Fold open className="card" summary="Result">
          <Result outcome={outcome} />
        </Fold>
      )}
    </section>
  );
}
