import { CircleCheck, CircleDashed, CircleHelp, CircleMinus, CircleX, LoaderCircle, TriangleAlert } from "lucide-react";
import type { CheckId, CheckNode, Diagnosis } from "../../../src/doctor/diagnosis.ts";
import { useAction, useJob } from "../../lib/api.ts";
import { baseName, printable, printableLine } from "../../lib/format.ts";
import { Spinner } from "../../parts/buttons.tsx";
import { Section } from "../../parts/fields.tsx";
import { ErrorNotice, Notice } from "../../parts/notice.tsx";
import { JobControls } from "./job-controls.tsx";

const STATES = {
  pending: { icon: CircleDashed, tone: "muted" },
  running: { icon: LoaderCircle, tone: "accent spin" },
  passed: { icon: CircleCheck, tone: "good" },
  warned: { icon: TriangleAlert, tone: "warning" },
  failed: { icon: CircleX, tone: "bad" },
  unknown: { icon: CircleHelp, tone: "muted" },
  skipped: { icon: CircleMinus, tone: "muted" },
};

export function DoctorSection() {
  const job = useJob("doctor.state");
  const start = useAction("doctor.start");
  const stop = useAction("doctor.stop");
  const running = job?.status === "running";
  const tree = job?.result?.tree ?? (running ? job.progress : []);

  return (
    <Section title="Doctor" hint="Whether this exact model and server can call tools, and if not, which layer fails.">
      <JobControls
        name="the doctor"
        running={running}
        onStart={(model) => start.mutate({ model })}
        onStop={() => stop.mutate({})}
      />
      <ErrorNotice error={start.error ?? job?.error} />
      {running && !tree.length && (
        <p className="row small muted">
          <Spinner /> Loading the model…
        </p>
      )}
      <div className="stack" role="status">
        {job?.result && <Conclusion diagnosis={job.result} />}
      </div>
      {tree.length > 0 && (
        <div className="panel">
          <Branch tree={tree} lit={job?.result?.verdict?.check} />
        </div>
      )}
    </Section>
  );
}

function Conclusion({ diagnosis: { model, verdict, suspects, evidenceFolder } }: { diagnosis: Diagnosis }) {
  const name = printableLine(baseName(model?.name ?? "The model"));
  return (
    <>
      {verdict ? (
        <Notice tone={verdict.routes.includes("callwright") ? "bad" : "warning"}>
          <p>
            <strong>
              {name}: the fault is in the {verdict.layer}.
            </strong>{" "}
            {printable(verdict.summary)}
          </p>
          <p className="fix">{printable(verdict.fix)}</p>
        </Notice>
      ) : (
        <Notice tone="good">{name} is sound: no layer fails.</Notice>
      )}
      {suspects.map(({ what, setting }) => (
        <Notice key={what} tone="info">
          {printable(`Not ruled out: ${what}. ${setting}`)}
        </Notice>
      ))}
      {evidenceFolder && (
        <p className="small muted evidence">
          Files for a bug report: <code>{evidenceFolder}</code>
        </p>
      )}
    </>
  );
}

function Branch({ tree, parent, lit }: { tree: CheckNode[]; parent?: CheckId; lit?: CheckId }) {
  const nodes = tree.filter((node) => node.parent === parent);
  if (!nodes.length) return null;
  return (
    <ul className="tree">
      {nodes.map(({ id, title, state, routes, evidence }) => {
        const { icon: Icon, tone } = STATES[state];
        const differs = routes.bare && routes.callwright && routes.bare !== routes.callwright;
        return (
          <li key={id}>
            <div className={id === lit ? "node lit" : "node"} aria-current={id === lit || undefined}>
              <Icon className={tone} aria-hidden />
              <div className="grow">
                <p>{title}</p>
                {state !== "passed" &&
                  [...new Set(evidence)].map((line) => (
                    <p key={line} className="small muted evidence">
                      {printable(line)}
                    </p>
                  ))}
              </div>
              <span className={state === "passed" ? "hidden" : "small muted"}>
                {differs ? `${routes.bare} bare, ${routes.callwright} through Callwright` : state}
              </span>
            </div>
            <Branch tree={tree} parent={id} lit={lit} />
          </li>
        );
      })}
    </ul>
  );
}
