import type { Pins } from "../mcp/pins.ts";
import type { Artifacts, Grants, Journal } from "../protocol/journal.ts";
import type { ModelProfile } from "../protocol/model.ts";
import { Approvals } from "./approvals.ts";
import { FileArtifacts } from "./artifacts.ts";
import { Claims } from "./claims.ts";
import { Database } from "./database.ts";
import { SqliteJournal } from "./journal.ts";
import { Records } from "./records.ts";
import { Retention } from "./retention.ts";
import { Runs } from "./runs.ts";

/** Everything that Callwright remembers. Any number of processes may have it open. */
export interface Store extends Disposable {
  readonly journal: Journal;
  readonly artifacts: Artifacts;
  readonly runs: Runs;
  readonly approvals: Approvals;
  readonly modelProfiles: Records<ModelProfile>;
  grants(agent: string, workspace: string): Grants;
  pins(agent: string, workspace: string): Pins;
  /** Brings the store under its size cap. Call it after a run: it does nothing if it was done in the last hour. */
  prune(capBytes?: number): void;
}

export function openStore(home: string): Store {
  const resources = new DisposableStack();
  const database = resources.use(new Database(home));
  const claims = resources.use(new Claims(database));
  const journal = new SqliteJournal(database, claims);
  const artifacts = new FileArtifacts(home);
  const approvals = new Approvals(database);
  const retention = new Retention(database, claims, artifacts);
  return {
    journal,
    artifacts,
    runs: new Runs(database, claims, journal, retention),
    approvals,
    modelProfiles: new Records(database, "model-profile"),
    grants: (agent, workspace) => approvals.grants(agent, workspace),
    pins: (agent, workspace) => approvals.pins(agent, workspace),
    prune: (capBytes) => retention.prune(capBytes),
    [Symbol.dispose]: () => resources.dispose(),
  };
}
