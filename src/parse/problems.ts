import type { Problem } from "../protocol/reading.ts";
import { MAX_CALLS, MAX_REPLY_LENGTH } from "./limits.ts";

/** Faults of a reply as a whole, or of where a call stands in it. */
export const PROBLEMS = {
  drafted: {
    code: "CALL_IN_REASONING",
    message: "The call is inside your reasoning, so it was not run. Finish reasoning, then write the call.",
  },
  unclear: {
    code: "AMBIGUOUS",
    message: "It is not clear whether this call is meant to run or is an example. To run it, send the call alone.",
  },
  endedEarly: {
    code: "AMBIGUOUS",
    message:
      "A closing tag comes after text that follows the call, so it is not clear where the call ends. Send the call alone.",
  },
  unopened: { code: "MALFORMED", message: "A call is closed that was never opened. Send the whole call." },
  tooBroken: {
    code: "LIMIT_EXCEEDED",
    message: "The reply has too many broken calls to be read. Send one call alone.",
  },
  tooMany: {
    code: "LIMIT_EXCEEDED",
    message: `The reply has more than ${MAX_CALLS} calls, so none was run. Make fewer at a time.`,
  },
  tooLong: {
    code: "LIMIT_EXCEEDED",
    message: `The reply is longer than ${MAX_REPLY_LENGTH} characters, so nothing in it was run.`,
  },
} satisfies Record<string, Problem>;
