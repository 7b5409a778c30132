import type { LoggedEvent } from "../protocol/events.ts";
import type { Subject } from "./play.ts";

/** A case's log and its judgement. A finding is absent where the case gives no occasion for it. */
export interface Judged {
  events: LoggedEvent[];
  faults: string[];
  /** The tools called were the expected ones. */
  selected?: boolean;
  /** The expected effects came about, whatever the answer said. */
  executed?: boolean;
  falseCall?: boolean;
}

export interface Case {
  id: string;
  kind: string;
  run(subject: Subject): Promise<Judged>;
}

/** Disposing of a suite ends any servers that its tools need. */
export interface Suite extends AsyncDisposable {
  name: string;
  /** The data behind the cases. An eval resumes only while this is the same. */
  definition: unknown;
  cases: Case[];
}
