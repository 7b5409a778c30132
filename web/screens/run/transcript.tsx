import { ArrowDown, Play } from "lucide-react";
import { memo, type PropsWithChildren, useDeferredValue, useEffect, useRef, useState } from "react";
import { useAction } from "../../lib/api.ts";
import { plural, printable } from "../../lib/format.ts";
import type { Item } from "../../lib/timeline.ts";
import type { RunView } from "../../lib/use-run.ts";
import { Button, IconButton, Spinner } from "../../parts/buttons.tsx";
import { Fold } from "../../parts/fold.tsx";
import { Markdown } from "../../parts/markdown.tsx";
import { ErrorNotice, Notice } from "../../parts/notice.tsx";
import type { Activity } from "./call-card.tsx";
import { AnswerForm } from "./reply.tsx";
import { StopView, SummaryList } from "./stop-view.tsx";
import { Reasoning, TurnView } from "./turn-view.tsx";
import { UndoRequestButton } from "./undo.tsx";

/** How many items are drawn at first, and added by each request for earlier ones. */
const PAGE = 30;
/** In pixels. */
const NEAR_END = 40;

interface TranscriptProps {
  run: RunView;
  onInspect(turn: number): void;
  onUndone(): void;
}

/** The style sheet reverses the scroller, so that it rests at its end and `scrollTop` counts from there. */
export function Transcript({ run, onInspect, onUndone }: TranscriptProps) {
  const { id, timeline, present } = run;
  const { items, state } = timeline;
  const scroller = useRef<HTMLDivElement>(null);
  // While the user reads further up, nothing is dropped from the top.
  const [heldFrom, holdFrom] = useState<number>();
  const from = heldFrom ?? Math.max(0, items.length - PAGE);
  const activity: Activity = { runId: id, ...present };
  const isPending = (item: Item) => item.kind === "turn" && item.calls.some(({ outcome }) => !outcome);

  return (
    <div className="transcript-frame">
      <section
        className="transcript"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        tabIndex={0}
        ref={scroller}
        onScroll={({ currentTarget }) => holdFrom(currentTarget.scrollTop < -NEAR_END ? from : undefined)}
      >
        <div className="column stack">
          {from > 0 && (
            <Button className="quiet" onClick={() => holdFrom(Math.max(0, from - PAGE))}>
              Show earlier ({plural(from, "entry", "entries")})
            </Button>
          )}
          {items.slice(from).map((item) => (
            <ItemView
              key={item.seq}
              item={item}
              activity={isPending(item) ? activity : undefined}
              onInspect={onInspect}
            >
              {item.kind === "stop" && item.stop.summary ? (
                <UndoRequestButton run={run} summary={item.stop.summary} onUndone={onUndone} />
              ) : undefined}
            </ItemView>
          ))}
          {present.status === "live" && !state.pending.length && !state.stop && <Writing run={run} />}
          {present.status === "waiting" && items.findLast(({ kind }) => kind !== "workspace")?.kind === "question" && (
            <AnswerForm runId={id} />
          )}
          {present.warnings.map((warning) => (
            <Notice key={warning} tone="warning">
              {printable(warning)}
            </Notice>
          ))}
          <ErrorNotice error={present.failure} />
          {canCarryOn(run) && <CarryOn run={run} />}
        </div>
      </section>
      {heldFrom !== undefined && (
        <IconButton
          icon={ArrowDown}
          label="Go to the latest"
          className="to-end"
          onClick={() => scroller.current?.scrollTo(0, 0)}
        />
      )}
    </div>
  );
}

interface ItemProps extends PropsWithChildren {
  item: Item;
  activity?: Activity;
  onInspect(turn: number): void;
}

const ItemView = memo(({ item, children, ...turn }: ItemProps) => {
  switch (item.kind) {
    case "user":
      return (
        <p className="user-message">
          <span className="hidden">You: </span>
          {item.text}
        </p>
      );
    case "turn":
      return <TurnView turn={item} {...turn} />;
    case "note":
      return (
        <Fold className="small muted" summary={<span className="clip">{item.summary}</span>}>
          <p className="aside">{printable(item.text)}</p>
        </Fold>
      );
    case "question":
      return <Notice tone="warning">{printable(item.text)}</Notice>;
    case "workspace":
      return <SummaryList lines={[item.line]} />;
    case "stop":
      return <StopView stop={item.stop}>{children}</StopView>;
  }
});

function Writing({ run }: { run: RunView }) {
  const { streaming, working } = run.present;
  const text = useDeferredValue(streaming?.text ?? "");
  return (
    <div className="stack">
      {streaming?.reasoning && <Reasoning text={streaming.reasoning} label={text ? "Reasoning" : "Reasoning…"} />}
      {text.trim() && <Markdown streaming text={text} />}
      <p className="row small muted">
        <Spinner /> {working ? "Working…" : "Working, in another program…"}
        <Elapsed since={run.timeline.updatedAt} />
      </p>
    </div>
  );
}

/** A call is not shown until it is whole, which on a slow machine can take minutes. */
function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const ticking = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(ticking);
  }, []);
  const seconds = Math.floor((now - since) / 1000);
  return seconds > 2 && <span>{seconds} s</span>;
}

function canCarryOn({ present, timeline: { state } }: RunView): boolean {
  if (present.working || !state.started?.workspace) return false;
  return present.status === "interrupted" || state.stop?.why === "cancelled" || state.stop?.why === "failed";
}

function CarryOn({ run }: { run: RunView }) {
  const resume = useAction("runs.resume");
  return (
    <>
      <div className="row">
        {run.present.status === "interrupted" && <span className="small muted">This run was interrupted.</span>}
        <Button icon={Play} busy={resume.isPending} onClick={() => resume.mutate({ id: run.id })}>
          Carry on
        </Button>
      </div>
      <ErrorNotice error={resume.error} />
    </>
  );
}
