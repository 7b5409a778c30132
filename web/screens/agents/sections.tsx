import { useId } from "react";
import type { AgentSettings } from "../../../src/config/agent-file.ts";
import { DEFAULT_AGENT, type Permissions } from "../../../src/protocol/agent-profile.ts";
import { DEFAULT_LIMITS, type Limits } from "../../../src/protocol/limits.ts";
import { useApi } from "../../lib/api.ts";
import { Field, LinesField, NumberField, Section, TextField } from "../../parts/fields.tsx";
import { FolderButton } from "../../parts/folder-picker.tsx";

export interface FormProps {
  settings: AgentSettings;
  edit(settings: AgentSettings): void;
}

export function Basics({ settings, edit }: FormProps) {
  const { data: models = [] } = useApi("models.list", {});
  const list = useId();
  const { model, url, instructions = "", workspace, contextSize, sampling } = settings;
  function chooseModel(model?: string) {
    const known = models.find(({ name }) => name === model);
    edit(known ? { model, url: known.url, runtime: undefined } : { model });
  }

  return (
    <>
      <Section title="Job" hint="The instructions add to the built-in ones.">
        <Field label="Instructions">
          {(id) => (
            <textarea
              id={id}
              value={instructions}
              onChange={({ target }) => edit({ instructions: target.value || undefined })}
            />
          )}
        </Field>
        <div className="row bottom">
          <TextField
            label="Workspace"
            placeholder="Chosen for each job"
            value={workspace}
            onChange={(workspace) => edit({ workspace })}
          />
          <FolderButton label="Browse…" value={workspace} onChange={(workspace) => edit({ workspace })} />
        </div>
      </Section>
      <Section title="Model" hint="A listed model, a GGUF file, or a name that the server knows.">
        <div className="fields">
          <TextField label="Model" placeholder="The default" list={list} value={model} onChange={chooseModel} />
          <TextField label="Server address" placeholder="None" value={url} onChange={(url) => edit({ url })} />
          <NumberField
            label="Context size"
            placeholder="The most that fits"
            value={contextSize}
            onChange={(contextSize) => edit({ contextSize })}
          />
          <NumberField
            label="Temperature"
            placeholder="The model’s own"
            value={sampling?.temperature}
            onChange={(temperature) => edit({ sampling: { ...sampling, temperature } })}
          />
        </div>
        <datalist id={list}>
          {[...new Set(models.map(({ name }) => name))].map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </Section>
    </>
  );
}

const PERMISSIONS: [key: keyof Permissions, label: string, whenEmpty: string][] = [
  ["read", "Read paths", "Nothing"],
  ["write", "Write paths", "Nothing"],
  ["programs", "Programs", "None"],
  ["network", "Network hosts", "None without asking"],
];

export function PermissionFields({ settings: { permissions }, edit }: FormProps) {
  return (
    <Section
      title="Permissions"
      hint="One a line. ** is every path, and * is any program. A leading ! denies a pattern as written in .gitignore."
    >
      <div className="fields">
        {PERMISSIONS.map(([key, label, whenEmpty]) => (
          <LinesField
            key={key}
            label={label}
            placeholder={whenEmpty}
            value={permissions?.[key] ?? DEFAULT_AGENT.permissions[key]}
            onChange={(lines) => edit({ permissions: { ...permissions, [key]: lines } })}
          />
        ))}
      </div>
    </Section>
  );
}

export function ToolFields({ settings, edit }: FormProps) {
  const { data: all = [] } = useApi("agents.tools", {});
  const chosen = settings.tools ?? all;
  function toggle(tool: string) {
    const tools = chosen.includes(tool) ? chosen.filter((other) => other !== tool) : [...chosen, tool];
    edit({ tools: all.every((tool) => tools.includes(tool)) ? undefined : tools });
  }
  return (
    <Section title="Tools" hint="A small model chooses better among few.">
      <div className="fields narrow">
        {all.map((tool) => (
          <label key={tool} className="row mono">
            <input type="checkbox" checked={chosen.includes(tool)} onChange={() => toggle(tool)} />
            {tool}
          </label>
        ))}
      </div>
    </Section>
  );
}

const LIMITS: Record<keyof Limits, string> = {
  steps: "Turns",
  calls: "Calls",
  repeats: "Repeats of a call",
  seconds: "Seconds",
  tokens: "Tokens",
  resultBytes: "Bytes of results",
  cost: "Cost",
};

export function LimitFields({ settings: { limits }, edit }: FormProps) {
  return (
    <Section title="Limits" hint="What one request of yours may spend.">
      <div className="fields narrow">
        {(Object.keys(LIMITS) as (keyof Limits)[]).map((key) => (
          <NumberField
            key={key}
            label={LIMITS[key]}
            placeholder={DEFAULT_LIMITS[key].toLocaleString("en")}
            value={limits?.[key]}
            onChange={(value) => edit({ limits: { ...limits, [key]: value } })}
          />
        ))}
      </div>
    </Section>
  );
}
