import { Bot, Cpu, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import type { ModelRef } from "../../src/app/action.ts";
import { useApi } from "../lib/api.ts";
import { baseName } from "../lib/format.ts";
import { useKept } from "../lib/use-kept.ts";
import { FolderButton } from "./folder-picker.tsx";

/** The agent and the folder for the next job. A folder that was not chosen is the agent's, or the last one used. */
export function useJobSetUp() {
  const [agent, setAgent] = useKept("agent", "default");
  const [chosenFolder, setFolder] = useKept<string | undefined>("folder", undefined);
  const { data: suggested } = useApi("folders.suggest", {});
  const usual = suggested?.recent[0] ?? suggested?.playground;
  const { data: agents = [] } = useApi(
    "agents.list",
    { workspace: chosenFolder ?? usual },
    { enabled: Boolean(usual) },
  );
  const { name = "default", settings = {}, source } = agents.find(({ name }) => name === agent) ?? {};
  const workspace = chosenFolder ?? (source === "home" ? settings.workspace : undefined) ?? usual;

  function chooseAgent(next: string) {
    setAgent(next);
    if (agents.find(({ name }) => name === next)?.settings.workspace) setFolder(undefined);
  }

  const controls = (
    <>
      <FolderButton value={workspace} onChange={setFolder} />
      <ChipSelect icon={Bot} aria-label="Agent" value={name} onChange={(event) => chooseAgent(event.target.value)}>
        {agents.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </ChipSelect>
    </>
  );
  return { agent: name, agentModel: settings.model ?? settings.url, workspace, controls };
}

/** The model that a job gets when neither it nor its agent names one. */
export function useDefaultModel() {
  // With no model at hand, the answer costs a look at the GPU and at the hub.
  const query = useApi("models.default", {}, { staleTime: 30_000 });
  return { ...query, name: query.data && "name" in query.data ? query.data.name : undefined };
}

interface ModelSelectProps {
  label: string;
  value: ModelRef | null;
  onChange(model: ModelRef | null): void;
  /** What null stands for, where that is not the default model. */
  agentModel?: string;
}

export function ModelSelect({ label, value, onChange, agentModel }: ModelSelectProps) {
  const { data: listed = [] } = useApi("models.list", {});
  const { name: defaultModel } = useDefaultModel();
  const usual = agentModel ?? defaultModel;
  const options = new Map<string, string>(value ? [[JSON.stringify(value), baseName(value.model)]] : []);
  for (const { name, url, where } of listed.filter(({ where }) => where !== "unfinished"))
    options.set(JSON.stringify({ model: name, url }), where === "disk" ? baseName(name) : `${name} (${where})`);
  return (
    <ChipSelect
      icon={Cpu}
      aria-label={label}
      value={JSON.stringify(value)}
      onChange={(event) => onChange(JSON.parse(event.target.value))}
    >
      <option value="null">{usual ? `${baseName(usual)} (default)` : "No model yet"}</option>
      {[...options].map(([key, name]) => (
        <option key={key} value={key}>
          {name}
        </option>
      ))}
    </ChipSelect>
  );
}

export function ChipSelect({ icon: Icon, ...select }: ComponentProps<"select"> & { icon: LucideIcon }) {
  return (
    <span className="chip-field">
      <Icon aria-hidden />
      <select {...select} />
    </span>
  );
}
