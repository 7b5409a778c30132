import { Plus } from "lucide-react";
import { Link } from "wouter";
import { type Output, useApi } from "../../lib/api.ts";
import { baseName } from "../../lib/format.ts";
import { ErrorNotice } from "../../parts/notice.tsx";
import { Screen } from "../../parts/screen.tsx";
import { AgentEditor } from "./agent-editor.tsx";
import "./agents.css";

export type Agent = Output<"agents.list">[number];

/** No agent can have this name. */
const NEW = "-new";

export function AgentsScreen({ name }: { name?: string }) {
  const { data, error, isFetchedAfterMount } = useApi("agents.list", {});
  // The editor must not begin from what was read before the last save.
  const agents = isFetchedAfterMount ? data : undefined;
  const agent = agents?.find((agent) => agent.name === name);
  if (name === NEW) return <AgentEditor />;
  if (agent) return <AgentEditor key={agent.fault ?? agent.name} agent={agent} />;
  if (name && !agents && !error) return null;

  const add = (
    <Link className="button" href={`/agents/${NEW}`}>
      <Plus aria-hidden /> New agent
    </Link>
  );
  return (
    <Screen title="Agents" subtitle="A model, its instructions, and what it may touch" actions={add}>
      <div className="page">
        <div className="column stack">
          <ErrorNotice error={error ?? (name && agents ? `There is no agent “${name}”.` : null)} />
          <ul className="agents">
            {agents?.map((agent) => (
              <li key={agent.name}>
                <AgentCard agent={agent} />
              </li>
            ))}
          </ul>
        </div>
      </div>
    </Screen>
  );
}

function AgentCard({ agent: { name, source, settings, fault } }: { agent: Agent }) {
  const { model, workspace, instructions, permissions = {} } = settings;
  const traits = [
    model ? baseName(model) : "default model",
    workspace && baseName(workspace),
    permissions.write?.length === 0 && "read-only",
    Boolean(permissions.network?.length) && "network",
  ];
  return (
    <Link className="panel stack" href={`/agents/${name}`}>
      <span className="row">
        <strong className="clip">{name}</strong>
        {source === "built-in" && <span className="badge muted">built in</span>}
        {fault && <span className="badge bad">cannot be read</span>}
      </span>
      <span className="clip muted">{instructions || "No instructions of its own."}</span>
      <span className="small muted clip">{traits.filter(Boolean).join(" · ")}</span>
    </Link>
  );
}
