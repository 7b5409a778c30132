import { Copy, Trash2 } from "lucide-react";
import { type SubmitEvent, useState } from "react";
import { useLocation } from "wouter";
import type { AgentSettings } from "../../../src/config/agent-file.ts";
import { useAction } from "../../lib/api.ts";
import { Button } from "../../parts/buttons.tsx";
import { ConfirmDialog } from "../../parts/dialog.tsx";
import { Field, Section } from "../../parts/fields.tsx";
import { ErrorNotice } from "../../parts/notice.tsx";
import { Screen } from "../../parts/screen.tsx";
import type { Agent } from "./agents-screen.tsx";
import { McpServers } from "./mcp-servers.tsx";
import { Basics, LimitFields, PermissionFields, ToolFields } from "./sections.tsx";
import { StandingApprovals } from "./standing-approvals.tsx";

export function AgentEditor({ agent }: { agent?: Agent }) {
  const [, navigate] = useLocation();
  const [name, setName] = useState(agent?.name ?? "");
  // Only what was edited is saved, so the rest of the file stays as it is.
  const [edits, setEdits] = useState<AgentSettings>({});
  // `agent` is fetched again when the window regains focus. The form keeps the version that it began with.
  const [{ settings, version }] = useState({ settings: agent?.settings, version: agent?.version });
  const save = useAction(agent ? "agents.update" : "agents.create");
  const form = {
    settings: { ...settings, ...edits },
    edit: (more: AgentSettings) => setEdits((edits) => ({ ...edits, ...more })),
  };

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const changes = Object.fromEntries(Object.entries(edits).map(([key, value]) => [key, value ?? null]));
    save.mutate({ name, changes, ...(version && { version }) }, { onSuccess: () => navigate("/agents") });
  }

  return (
    <Screen title={agent?.name ?? "New agent"} subtitle={agent?.path} actions={agent && <AgentActions agent={agent} />}>
      {agent?.fault ? (
        <div className="page">
          <ErrorNotice error={agent.fault} />
        </div>
      ) : (
        <form className="screen" onSubmit={submit}>
          <div className="page">
            {!agent && (
              <Section title="Name" hint="Letters, digits, _ and -.">
                <Field label="Agent name">
                  {(id) => <input id={id} required value={name} onChange={(event) => setName(event.target.value)} />}
                </Field>
              </Section>
            )}
            <Basics {...form} />
            <PermissionFields {...form} />
            <ToolFields {...form} />
            <McpServers {...form} />
            <LimitFields {...form} />
            {agent && <StandingApprovals agent={agent.name} />}
          </div>
          <div className="save-bar row end">
            <div className="grow">
              <ErrorNotice error={save.error} />
            </div>
            <Button onClick={() => navigate("/agents")}>Cancel</Button>
            <Button type="submit" className="primary" busy={save.isPending}>
              Save
            </Button>
          </div>
        </form>
      )}
    </Screen>
  );
}

function AgentActions({ agent: { name, source } }: { agent: Agent }) {
  const [, navigate] = useLocation();
  const [asking, ask] = useState<"copy" | "delete">();
  const copy = useAction("agents.copy");
  const remove = useAction("agents.delete");
  const onClose = () => ask(undefined);

  function copyTo(fields: FormData) {
    const to = String(fields.get("to")).toLowerCase();
    copy.mutate({ name, to }, { onSuccess: () => navigate(`/agents/${to}`) });
  }

  return (
    <>
      <Button icon={Copy} className="quiet" onClick={() => ask("copy")}>
        Copy
      </Button>
      {source === "home" && (
        <Button icon={Trash2} className="quiet" onClick={() => ask("delete")}>
          Delete
        </Button>
      )}
      {asking === "copy" && (
        <ConfirmDialog title={`Copy ${name}`} verb="Copy" action={copy} onClose={onClose} onConfirm={copyTo}>
          <Field label="Name of the copy">
            {(id) => <input id={id} name="to" required defaultValue={`${name}-copy`} />}
          </Field>
        </ConfirmDialog>
      )}
      {asking === "delete" && (
        <ConfirmDialog
          danger
          title={`Delete ${name}?`}
          verb="Delete"
          action={remove}
          onClose={onClose}
          onConfirm={() => remove.mutate({ name }, { onSuccess: () => navigate("/agents") })}
        >
          <p>Its profile and its standing approvals go. Its runs stay in the history.</p>
        </ConfirmDialog>
      )}
    </>
  );
}
