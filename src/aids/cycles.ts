import type { Aid } from "../protocol/aid.ts";
import { type CallState, callKey } from "../protocol/run-state.ts";
import { outcomeText } from "../protocol/tool.ts";

const LONGEST_CYCLE = 5;
const ROUNDS = 3;

/** What differs between two runs of the same thing without being progress: handles, durations, clock times. */
const VOLATILE =
  /\b(?:pid|process|handle|job|port|kill)\W{0,4}[a-z]?\d+|\b\d[\d.]{0,12} ?(?:ms|s|seconds)\b|duration\w{0,3}\W{1,3}[\d.]+|\d\d:\d\d:\d\d(?:\.\d+)?/gi;

const fingerprints = new WeakMap<CallState, string>();

function fingerprint(state: CallState): string {
  return fingerprints.getOrInsertComputed(state, ({ call, outcome }) =>
    `${callKey(call)}${outcome ? outcomeText(outcome) : ""}`.replace(VOLATILE, "#"),
  );
}

/** Notices the same calls getting the same results, round after round. Changing results are progress. */
export const cycles: Aid = {
  name: "cycles",
  afterResults({ task }) {
    const recent = task.calls.slice(-LONGEST_CYCLE * ROUNDS);
    const prints = recent.map(fingerprint);
    for (let length = 1; length * ROUNDS <= prints.length; length++) {
      const rounds = prints.slice(-length * ROUNDS);
      if (rounds.some((print, index) => print !== rounds[index % length])) continue;
      const names = recent
        .slice(-length)
        .map(({ call }) => call.name)
        .join(", ");
      return {
        tell: `You have repeated ${names} ${ROUNDS} times with the same result. Do something different, or give your final answer.`,
        otherwise: { stop: `The model kept repeating ${names} without progress.` },
      };
    }
    return undefined;
  },
};
