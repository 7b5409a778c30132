import type { ModelInfo } from "../protocol/model.ts";
import {
  CHECKS,
  type CheckId,
  type CheckNode,
  type CheckState,
  LAYERS,
  type Route,
  type Verdict,
} from "./diagnosis.ts";
import { FAULTS, type FaultId, fixFor } from "./faults.ts";

/** One check's answer on one route. */
export type Finding = { check: CheckId; evidence: string } & (
  | { state: "passed" | "warned" | "unknown" }
  | { state: "failed"; fault: FaultId }
);

export type Failure = Extract<Finding, { state: "failed" }>;

export const passed = (check: CheckId, evidence: string): Finding => ({ check, state: "passed", evidence });
export const warned = (check: CheckId, evidence: string): Finding => ({ check, state: "warned", evidence });
export const unknown = (check: CheckId, evidence: string): Finding => ({ check, state: "unknown", evidence });
export const failed = (check: CheckId, fault: FaultId, evidence: string): Failure => ({
  check,
  state: "failed",
  fault,
  evidence,
});

export const isFailure = (finding: Finding): finding is Failure => finding.state === "failed";

const ORDER = Object.keys(CHECKS) as CheckId[];
const PARENTS: Partial<Record<CheckId, CheckId>> = { prompt: "call", raw: "call" };
const WORST_FIRST: CheckState[] = ["failed", "warned", "passed", "unknown"];

type Routed<Kind = Finding> = Kind & { route: Route };

const mainCheck = ({ check }: Finding) => PARENTS[check] ?? check;
const lineOf = ({ route, evidence }: Routed) => (route === "bare" ? `Bare: ${evidence}` : evidence);

/** Everything found so far, as a tree and as a verdict. */
export class Findings {
  readonly #all: Routed[] = [];

  add(route: Route, findings: readonly Finding[]): void {
    this.#all.push(...findings.map((finding) => ({ ...finding, route })));
  }

  /** While a check is `running`, those without a finding are pending; afterwards they were skipped. */
  tree(running?: CheckId): CheckNode[] {
    return ORDER.map((id) => {
      const own = this.#all.filter(({ check }) => check === id);
      const worst = WORST_FIRST.find((state) => own.some((finding) => finding.state === state));
      return {
        id,
        parent: PARENTS[id],
        title: CHECKS[id],
        state: id === running ? "running" : (worst ?? (running ? "pending" : "skipped")),
        routes: Object.fromEntries(own.map(({ route, state }) => [route, state])),
        evidence: own.map(lineOf),
      };
    });
  }

  /** The first check that failed decides. Where the routes disagree on its cause, the one nearer the request does. */
  verdict(runtime: ModelInfo["runtime"] | undefined): Verdict | null {
    const failures = this.#all.filter((finding): finding is Routed<Failure> => isFailure(finding));
    const step = (failure: Failure) => ORDER.indexOf(mainCheck(failure));
    const depth = ({ fault }: Failure) => LAYERS.indexOf(FAULTS[fault].layer);
    // A model whose prompt may have been cut has had no fair trial.
    const cramped = failures.filter(({ fault }) => fault === "contextTooSmall").map(({ route }) => route);
    const [first] = failures
      .filter(({ fault, route }) => FAULTS[fault].layer !== "model" || !cramped.includes(route))
      .sort((a, b) => step(a) - step(b) || depth(a) - depth(b));
    if (!first) return null;

    const same = failures.filter(({ fault }) => fault === first.fault);
    const routes = [...new Set(same.map(({ route }) => route))];
    const related = this.#all.filter((other) => mainCheck(other) === mainCheck(first) && routes.includes(other.route));
    const { layer, summary } = FAULTS[first.fault];
    const workaround = failures.some(({ route }) => route === "callwright")
      ? ""
      : " Callwright works around this, and does so for other clients through `callwright serve`.";
    return {
      layer,
      check: same.find(({ check }) => PARENTS[check] === mainCheck(first))?.check ?? first.check,
      routes,
      summary,
      evidence: related.map(lineOf),
      fix: fixFor(first.fault, runtime) + workaround,
    };
  }
}
