import { useAction, useApi } from "../../lib/api.ts";
import { printableLine } from "../../lib/format.ts";
import { Button } from "../../parts/buttons.tsx";
import { Section } from "../../parts/fields.tsx";
import { ErrorNotice } from "../../parts/notice.tsx";

export function StandingApprovals({ agent }: { agent: string }) {
  const { data: approvals } = useApi("approvals.list", { agent });
  const revoke = useAction("approvals.revoke");
  return (
    <Section title="Always allowed" hint="What you have approved for good. Revoking takes effect at once.">
      {approvals?.length === 0 && <p className="muted">Nothing.</p>}
      {approvals?.map(({ id, tool, pattern, workspace }) => (
        <div key={id} className="row">
          <div className="grow">
            <p className="mono">{printableLine(`${tool}: ${pattern}`)}</p>
            <p className="small muted clip">{printableLine(workspace)}</p>
          </div>
          <Button aria-label={`Revoke ${pattern}`} onClick={() => revoke.mutate({ id })}>
            Revoke
          </Button>
        </div>
      ))}
      <ErrorNotice error={revoke.error} />
    </Section>
  );
}
