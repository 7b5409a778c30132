import { ListChecks, Repeat } from "lucide-react";
import { useState } from "react";
import { type EvalResult, RATES, type Rate, type RateName } from "../../../src/evals/report.ts";
import { type Input, useAction, useJob } from "../../lib/api.ts";
import { baseName, duration, plural, printable, printableLine, short } from "../../lib/format.ts";
import { Code } from "../../parts/code.tsx";
import { Section } from "../../parts/fields.tsx";
import { Fold } from "../../parts/fold.tsx";
import { ChipSelect } from "../../parts/job-set-up.tsx";
import { ErrorNotice } from "../../parts/notice.tsx";
import { JobControls } from "./job-controls.tsx";

type Suite = Input<"eval.start">["suite"];

const SUITES: Record<Suite, string> = { acceptance: "Tool calls", turns: "Single turns", workspace: "Whole jobs" };
const REPEATS = [1, 3, 5];

export function EvalSection() {
  const job = useJob("eval.state");
  const start = useAction("eval.start");
  const stop = useAction("eval.stop");
  const [suite, setSuite] = useState<Suite>("acceptance");
  const [repeats, setRepeats] = useState(1);
  const running = job?.status === "running";

  return (
    <Section title="Eval" hint="How often a model gets it right. One that you stop carries on when you run it again.">
      <JobControls
        name="the eval"
        running={running}
        onStart={(model) => start.mutate({ model, suite, repeats })}
        onStop={() => stop.mutate({})}
      >
        <ChipSelect
          icon={ListChecks}
          aria-label="Suite"
          value={suite}
          onChange={({ target }) => setSuite(target.value as Suite)}
        >
          {Object.entries(SUITES).map(([name, label]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </ChipSelect>
        <ChipSelect
          icon={Repeat}
          aria-label="Repeats"
          value={repeats}
          onChange={({ target }) => setRepeats(Number(target.value))}
        >
          {REPEATS.map((count) => (
            <option key={count} value={count}>
              {count === 1 ? "Once" : `${count} times`}
            </option>
          ))}
        </ChipSelect>
      </JobControls>
      <ErrorNotice error={start.error ?? job?.error} />
      {running && (
        <label className="small muted">
          {job.progress.done} of {plural(job.progress.total, "trial")}
          <progress value={job.progress.done} max={job.progress.total || 1} />
        </label>
      )}
      {job?.result?.results.map((result) => (
        <Result key={result.label} result={result} />
      ))}
    </Section>
  );
}

function Result({ result }: { result: EvalResult }) {
  const { label, rates, kinds, tokens, seconds, trials } = result;
  const named = Object.entries(rates).map(([name, rate]): [string, Rate] => [RATES[name as RateName], rate]);
  const failures = trials.filter(({ faults }) => faults.length);
  return (
    <>
      <div className="panel stack">
        <div>
          <h3>{printableLine(baseName(label))}</h3>
          <p className="small muted">
            {plural(trials.length, "trial")}. On average a trial took {duration(seconds * 1000)} and wrote{" "}
            {short(tokens.generated)} tokens. The lines are 95% intervals.
          </p>
        </div>
        <Chart caption="Rates" rates={named} />
        <Chart caption="Passed, by kind of case" rates={Object.entries(kinds)} />
      </div>
      {failures.length > 0 && (
        <Fold className="card" summary={plural(failures.length, "failure")}>
          {failures.map(({ id, repeat, faults, trace = [] }) => (
            <Fold
              key={`${id} ${repeat}`}
              summary={<span className="clip">{printableLine(`${id}: ${faults[0]}`)}</span>}
            >
              <p className="small">{printable(faults.join(" "))}</p>
              <Code text={trace.map(({ from, text }) => `${from}: ${text}`).join("\n")} />
            </Fold>
          ))}
        </Fold>
      )}
    </>
  );
}

const percent = (share: number) => `${Math.round(share * 100)}%`;

/** A table with a bar in each row, so that it reads as well as it looks. */
function Chart({ caption, rates }: { caption: string; rates: [name: string, rate: Rate][] }) {
  return (
    <table className="chart small">
      <caption>{caption}</caption>
      <tbody>
        {rates.map(([name, { share, low, high, hits, total }]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>
              <div className="bar" role="img" aria-label={`Between ${percent(low)} and ${percent(high)}`}>
                <span className={name === RATES.falseCalls ? "bad" : "accent"} style={{ width: percent(share) }} />
                <span className="interval" style={{ left: percent(low), width: percent(high - low) }} />
              </div>
            </td>
            <td>{percent(share)}</td>
            <td className="muted">
              {hits}/{total}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
