import { Plus, X } from "lucide-react";
import type { ModelRef } from "../../../src/app/action.ts";
import { useAction, useJob } from "../../lib/api.ts";
import { useKept } from "../../lib/use-kept.ts";
import { Button, IconButton } from "../../parts/buttons.tsx";
import { Composer } from "../../parts/composer.tsx";
import { ModelSelect, useJobSetUp } from "../../parts/job-set-up.tsx";
import { ErrorNotice } from "../../parts/notice.tsx";
import { Screen } from "../../parts/screen.tsx";
import { Lanes } from "./lanes.tsx";
import "./compare.css";

const [FEWEST, MOST] = [2, 6];

export function CompareScreen() {
  const [prompt, setPrompt] = useKept("compare prompt", "");
  const [models, setModels] = useKept<(ModelRef | null)[]>("compare models", [null, null]);
  const { agent, agentModel, workspace, controls } = useJobSetUp();
  const job = useJob("compare.state");
  const start = useAction("compare.start");
  const stop = useAction("compare.stop");
  const running = job?.status === "running";

  return (
    <Screen title="Compare" subtitle="One prompt on several models, or several times on one">
      <div className="page">
        <div className="column stack">
          <Composer
            label="A job for each model"
            value={prompt}
            onChange={setPrompt}
            onSend={() => workspace && start.mutate({ prompt, agent, workspace, models })}
            onStop={running ? () => stop.mutate({}) : undefined}
            busy={start.isPending}
          >
            {controls}
          </Composer>
          <div className="row wrap">
            {models.map((model, index) => (
              <span key={index} className="contender">
                <ModelSelect
                  label={`Model ${index + 1}`}
                  value={model}
                  agentModel={agentModel}
                  onChange={(model) => setModels(models.with(index, model))}
                />
                {models.length > FEWEST && (
                  <IconButton
                    icon={X}
                    label={`Remove model ${index + 1}`}
                    onClick={() => setModels(models.toSpliced(index, 1))}
                  />
                )}
              </span>
            ))}
            {models.length < MOST && (
              <Button icon={Plus} className="chip" onClick={() => setModels([...models, models.at(-1) ?? null])}>
                Add
              </Button>
            )}
          </div>
          <p className="small muted">
            Each works unasked in a throwaway copy of the folder, without its secrets, <code>.git</code> and dependency
            folders, and with no network or MCP servers. Your files are not touched.
          </p>
          <ErrorNotice error={start.error ?? job?.error} />
        </div>
        {job && job.status !== "failed" && <Lanes comparison={job.progress} running={running} />}
      </div>
    </Screen>
  );
}
