import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleEllipsis,
  CircleHelp,
  CircleMinus,
  CircleX,
  Hand,
  LoaderCircle,
  Wrench,
} from "lucide-react";
import type { Present } from "../../../src/app/follow.ts";
import type { ProposedCall } from "../../../src/protocol/events.ts";
import type { Outcome } from "../../../src/protocol/tool.ts";
import { duration, json, printable, printableLine } from "../../lib/format.ts";
import type { CallView } from "../../lib/timeline.ts";
import { Code } from "../../parts/code.tsx";
import { Diff, DiffCount } from "../../parts/diff.tsx";
import { Fold } from "../../parts/fold.tsx";
import { AnswerForm, ApprovalForm } from "./reply.tsx";
import "./call-card.css";

/** What is going on in the run now. Only a call that has not settled needs it. */
export interface Activity extends Pick<Present, "status" | "working" | "streaming"> {
  /** Absent where nobody can reply. */
  runId?: string;
}

const STATES = {
  queued: { label: "Queued", icon: CircleDashed, tone: "muted" },
  approval: { label: "Needs approval", icon: Hand, tone: "warning" },
  question: { label: "Needs an answer", icon: CircleHelp, tone: "warning" },
  running: { label: "Running", icon: LoaderCircle, tone: "accent spin" },
  background: { label: "Still running", icon: CircleEllipsis, tone: "warning" },
  killed: { label: "Stopped before it finished", icon: CircleMinus, tone: "warning" },
  interrupted: { label: "Outcome unknown", icon: CircleHelp, tone: "warning" },
  done: { label: "Done", icon: CircleCheck, tone: "good" },
  failed: { label: "Failed", icon: CircleX, tone: "bad" },
  denied: { label: "Denied", icon: Ban, tone: "muted" },
  skipped: { label: "Not run", icon: CircleMinus, tone: "muted" },
  stopped: { label: "Stopped", icon: CircleMinus, tone: "muted" },
};
type State = keyof typeof STATES;

const STATE_OF_ERROR: Record<string, State> = {
  APPROVAL_DENIED: "denied",
  SKIPPED: "skipped",
  CANCELLED: "stopped",
  OUTCOME_UNKNOWN: "interrupted",
};

const STATE_OF_COMMAND = { running: "background", stopped: "killed", unknown: "interrupted" } as const;

function stateOf({ outcome, approval, question, effect, command }: CallView, activity?: Activity): State {
  if (outcome?.ok && command && command.exitCode !== 0)
    return command.status === "exited" ? "failed" : STATE_OF_COMMAND[command.status];
  if (outcome) return outcome.ok ? "done" : (STATE_OF_ERROR[outcome.error.code] ?? "failed");
  if (question && question.answer === undefined) return "question";
  // While this app works on, a standing approval is about to decide.
  if (approval && !approval.decision) return activity?.working ? "queued" : "approval";
  if (!effect) return "queued";
  return activity?.status === "live" ? "running" : "interrupted";
}

function subjectOf({ arguments: args }: ProposedCall): string {
  const subject = args.command ?? args.pattern ?? args.path ?? Object.values(args)[0] ?? "";
  return printableLine(typeof subject === "string" ? subject : JSON.stringify(subject), 200);
}

export function repairKinds({ repairs }: ProposedCall): string {
  return [...new Set(repairs.map(({ kind }) => kind))].join(", ");
}

export function CallCard({ view, activity, byAid }: { view: CallView; activity?: Activity; byAid: boolean }) {
  const { call, approval, durationMs } = view;
  const state = stateOf(view, activity);
  const { label, icon: Icon, tone } = STATES[state];
  const needsPerson = state === "approval" || state === "question";
  const output = activity?.streaming?.output[call.id];
  const diff = approval?.request.preview.diff;

  const summary = (
    <>
      <Icon className={tone} aria-hidden />
      <strong>{printableLine(call.name)}</strong>
      <span className="grow clip mono muted">{subjectOf(call)}</span>
      {call.repairs.length > 0 && <span className="badge warning">repaired</span>}
      {byAid && <span className="badge">automatic</span>}
      {diff && state === "done" && <DiffCount diff={diff} />}
      <span className={state === "done" ? "hidden" : "small muted"}>{label}</span>
      {durationMs !== undefined && view.effect && <span className="small muted time">{duration(durationMs)}</span>}
    </>
  );
  return (
    <Fold
      className={`card call ${needsPerson ? "asking" : ""}`}
      summary={summary}
      open={needsPerson || Boolean(output)}
    >
      <Proposal view={view} />
      {output && <Code className="tail" text={output} />}
      {view.outcome && <Result outcome={view.outcome} />}
      <DecisionNote view={view} />
      {needsPerson && activity && <Reply view={view} activity={activity} />}
    </Fold>
  );
}

/** All that the call would do: its diff or its exact command, and every argument. */
function Proposal({ view: { call, approval, question } }: { view: CallView }) {
  const { diff, command, summary = "" } = approval?.request.preview ?? {};
  const args = <Code text={json(call.arguments)} />;
  if (question) return <p className="question">{printable(question.text)}</p>;
  return (
    <>
      {(diff || command) && <p className="small">{printableLine(summary)}</p>}
      {diff && <Diff diff={diff} title={printableLine(summary)} />}
      {command && <Code className="command" text={command} />}
      {diff || command ? (
        <Fold className="small muted" summary="Arguments">
          {args}
        </Fold>
      ) : (
        args
      )}
      {call.repairs.length > 0 && (
        <p className="row small warning">
          <Wrench aria-hidden /> The model’s text was repaired: {repairKinds(call)}
        </p>
      )}
    </>
  );
}

export function Result({ outcome }: { outcome: Outcome }) {
  if (outcome.ok) return <Code text={outcome.content || "(no output)"} />;
  const { error, detail } = outcome;
  return <Code className="failure" text={[`${error.code}: ${error.message}`, detail].filter(Boolean).join("\n")} />;
}

function DecisionNote({ view: { approval, decidedBy } }: { view: CallView }) {
  if (!approval?.decision) return null;
  const patterns = approval.request.preview.patterns?.join(" and ") ?? "";
  const verdict = { once: "Approved", always: `Always approved for ${patterns}`, deny: "Denied" };
  const decider = { person: "you", policy: "the run’s policy", grant: "a standing approval" };
  return (
    <p className="small muted">
      {printableLine(verdict[approval.decision.verdict])}, by {decider[decidedBy ?? "person"]}.
    </p>
  );
}

function Reply({ view: { approval, question }, activity: { runId, status } }: { view: CallView; activity: Activity }) {
  if (!runId) return null;
  if (status === "live") return <p className="small muted">Reply in the program that is running this.</p>;
  if (question) return <AnswerForm runId={runId} />;
  return approval && <ApprovalForm key={approval.request.digest} runId={runId} request={approval.request} />;
}
