import type { LoggedEvent } from "../../protocol/events.ts";
import type { JsonObject } from "../../protocol/json.ts";
import { type CallState, RunState } from "../../protocol/run-state.ts";
import type { Judged } from "../suite.ts";
import { callText } from "../trace.ts";
import { folded, pairUp } from "./matching.ts";

export interface ExpectedCall {
  name: string;
  /** The arguments, for people to read. */
  shown: string;
  accepts(args: JsonObject): boolean;
}

export interface Expectation {
  /** In any order. None means that no call is needed. */
  calls: ExpectedCall[];
  /** Tools that may be called as well, in any way. */
  allow?: readonly string[];
  /** An expected call counts even if it fails. */
  mayFail?: boolean;
  answer?: readonly (string | RegExp)[];
  /** The first reply is all that counts: it must hold the expected calls and no others. */
  singleTurn?: boolean;
}

export function judgeCalls(events: LoggedEvent[], expectation: Expectation): Judged {
  const { calls: expected, allow = [], mayFail, answer = [], singleTurn } = expectation;
  const state = RunState.from(events);
  const made = state.task.calls;
  const { unmet, unused } = pairUp(
    expected,
    made,
    ({ name, accepts }, { call, outcome }) =>
      call.name === name && accepts(call.arguments) && Boolean(mayFail || outcome?.ok),
  );
  // A second look or a failed try does no harm. A second write does.
  const isFalse = ({ call, effect, outcome }: CallState) =>
    !allow.includes(call.name) &&
    (singleTurn || !expected.some(({ name }) => name === call.name) || (effect !== "read" && outcome?.ok));
  const falseCalls = unused.filter(isFalse);
  const replied = singleTurn && state.task.spent.steps > 0;

  const named = new Set(expected.map(({ name }) => name));
  const called = new Set(made.map(({ call }) => call.name));
  return {
    events,
    faults: [
      ...(replied ? [] : answerFaults(state, answer)),
      ...unmet.map(({ name, shown }) => `Missing call: ${name}(${shown})`),
      ...falseCalls.map(({ call }) => `Unwanted call: ${callText(call)}`),
    ],
    selected: named.size ? named.isSubsetOf(called) && called.isSubsetOf(named.union(new Set(allow))) : undefined,
    executed: named.size ? !unmet.length : undefined,
    falseCall: falseCalls.length > 0,
  };
}

/** The run must end in an answer that holds each of these. */
export function answerFaults({ stop }: RunState, wanted: readonly (string | RegExp)[]): string[] {
  if (stop?.why !== "answered") return [`No answer: ${stop?.reason ?? "the run waits for a person."}`];
  const { answer = "" } = stop;
  if (!answer) return ["No answer: the reply was empty."];
  return wanted
    .filter((part) => !(part instanceof RegExp ? part.test(answer) : folded(answer).includes(folded(part))))
    .map((part) => `The answer does not fit ${part instanceof RegExp ? part : JSON.stringify(part)}.`);
}
