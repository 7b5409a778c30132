import { RotateCcw, ScanSearch } from "lucide-react";
import { printable, printableLine } from "../../lib/format.ts";
import type { Turn } from "../../lib/timeline.ts";
import { IconButton } from "../../parts/buttons.tsx";
import { Fold } from "../../parts/fold.tsx";
import { Markdown } from "../../parts/markdown.tsx";
import { type Activity, CallCard } from "./call-card.tsx";

interface TurnProps {
  turn: Turn;
  activity?: Activity;
  onInspect?(turn: number): void;
}

export function TurnView({ turn, activity, onInspect }: TurnProps) {
  const { number, attempts, reasoning, content, calls, aid } = turn;
  return (
    <div className="turn">
      <div className="stack grow">
        {attempts.map(({ seq, problems: [problem] }) =>
          problem ? (
            <p key={seq} className="row small muted" title={problem.message}>
              <RotateCcw className="warning" aria-hidden />
              <span className="clip">Reply refused: {printableLine(problem.message)}</span>
            </p>
          ) : null,
        )}
        {reasoning && <Reasoning text={reasoning} />}
        {content.trim() && <Markdown text={content} />}
        {calls.map((view) => (
          <CallCard key={view.call.id} view={view} activity={activity} byAid={Boolean(aid)} />
        ))}
      </div>
      {onInspect && <IconButton icon={ScanSearch} label={`Inspect turn ${number}`} onClick={() => onInspect(number)} />}
    </div>
  );
}

export function Reasoning({ text, label = "Reasoning" }: { text: string; label?: string }) {
  return (
    <Fold className="reasoning muted" summary={label}>
      <p>{printable(text.trim())}</p>
    </Fold>
  );
}
