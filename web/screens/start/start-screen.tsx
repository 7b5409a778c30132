import { CircleCheck, Globe, Server, Terminal } from "lucide-react";
import { Link, useLocation } from "wouter";
import type { ModelRef } from "../../../src/app/action.ts";
import { call, useAction } from "../../lib/api.ts";
import { useKept } from "../../lib/use-kept.ts";
import { Composer } from "../../parts/composer.tsx";
import { DownloadOffer } from "../../parts/download.tsx";
import { ModelSelect, useDefaultModel, useJobSetUp } from "../../parts/job-set-up.tsx";
import { ErrorNotice, Notice } from "../../parts/notice.tsx";
import { Screen } from "../../parts/screen.tsx";
import "./start.css";

const PROMISE = "Nothing changes until you approve it, and file changes can be undone.";

const EXAMPLES = [
  {
    icon: Server,
    title: "A Go web service",
    folder: "go-hello",
    prompt: 'Write main.go, a Go server that imports net/http and answers "hello" at /hello on port 8090. Then run it.',
  },
  {
    icon: Terminal,
    title: "A script, run for you",
    folder: "primes",
    prompt: "Write primes.js, which prints the first 20 prime numbers, and run it with node.",
  },
  {
    icon: Globe,
    title: "A small web page",
    folder: "bakery",
    prompt: "Write index.html, a short page for a bakery with its opening hours.",
  },
];

export function StartScreen() {
  const [, navigate] = useLocation();
  const [draft, setDraft] = useKept("draft", "");
  const [model, setModel] = useKept<ModelRef | null>("model", null);
  const [check, setCheck] = useKept("check", "");
  const { agent, agentModel, workspace, controls } = useJobSetUp();
  const { data: fallback } = useDefaultModel();
  const start = useAction("runs.start");
  const lacking = !model && !agentModel && fallback && !("name" in fallback) ? fallback : undefined;
  const pendingJob = start.isPending ? start.variables : undefined;

  function begin(job: { prompt: string; workspace: string; check?: string }, onError?: () => void) {
    start.mutate({ ...job, agent, model: model ?? undefined }, { onSuccess: (id) => navigate(`/runs/${id}`), onError });
  }

  /** Clears the stored draft before the request, because this screen may be unmounted by the time it succeeds. */
  function sendDraft() {
    if (!workspace) return;
    setDraft("");
    setCheck("");
    begin({ prompt: draft, workspace, check: check.trim() || undefined }, () => {
      setDraft(draft);
      setCheck(check);
    });
  }

  return (
    <Screen title="New job">
      <div className="page">
        <div className="start stack">
          <h2>{lacking ? "First, a model" : "What shall we do?"}</h2>
          <DownloadOffer offer={lacking && "offer" in lacking ? lacking.offer : undefined} />
          {lacking && "fault" in lacking && (
            <Notice tone="warning">
              {lacking.fault} <Link href="/models">Choose a model</Link>
            </Notice>
          )}
          <Composer
            label="Describe a job"
            value={pendingJob?.prompt ?? draft}
            onChange={setDraft}
            onSend={sendDraft}
            busy={start.isPending}
            blocked={Boolean(lacking) || !workspace}
          >
            {controls}
            <ModelSelect label="Model" value={model} onChange={setModel} agentModel={agentModel} />
            <label
              className="chip-field"
              title="A command, such as npm test, that must succeed before the job counts as done"
            >
              <CircleCheck aria-hidden />
              <input
                aria-label="Check command"
                placeholder="Check (optional)"
                spellCheck={false}
                readOnly={start.isPending}
                value={pendingJob?.check ?? check}
                onChange={(event) => setCheck(event.target.value)}
              />
            </label>
          </Composer>
          <p className="small muted" role="status">
            {start.isPending ? "Loading the model…" : fallback ? PROMISE : "Looking for a model…"}
          </p>
          <ErrorNotice error={start.error} />
          <ul className="examples" aria-label="Examples, each in a new folder">
            {EXAMPLES.map(({ icon: Icon, title, folder, prompt }) => (
              <li key={folder}>
                <button
                  type="button"
                  className="panel"
                  disabled={Boolean(lacking) || start.isPending}
                  onClick={async () => begin({ prompt, workspace: await call("folders.fresh", { name: folder }) })}
                >
                  <Icon className="accent" aria-hidden />
                  <strong>{title}</strong>
                  <span className="small muted">{prompt}</span>
                </button>
              </li>
            ))}
          </ul>
        </div>
      </div>
    </Screen>
  );
}
