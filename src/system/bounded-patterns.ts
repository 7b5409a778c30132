import { createContext, Script } from "node:vm";
import { setPatternMatcher } from "../schema/check.ts";
import { guardPatterns } from "../schema/validate.ts";
import { LinearPattern } from "./linear-pattern.ts";

// A schema's `pattern` may backtrack exponentially, and validation is synchronous. Only `vm` can interrupt a match.

const BACKTRACKING_TIMEOUT_MS = 15;
const RETRY_TIMEOUT_MS = 400;
/** The linear engine is an interpreter, and would exceed RETRY_TIMEOUT_MS on a longer value. */
const MAX_LINEAR_VALUE_LENGTH = 200_000;
const MAX_EXHAUSTED_PATTERNS = 256;

let isInstalled = false;
let sandbox: { script: Script; context: { work?: () => unknown } } | undefined;
/** By pattern source. Set only during a retry. */
let linearPatterns: Map<string, LinearPattern> | undefined;
/** The pattern that the backtracking engine is running. It stays set when a timeout interrupts the match. */
let activePattern: string | undefined;
/** Patterns that have exceeded RETRY_TIMEOUT_MS on the backtracking engine. They get no further retry. */
const exhaustedPatterns = new Set<string | undefined>();

/**
 * Limits the time of every validation that uses a pattern, for the whole process. One that exceeds
 * BACKTRACKING_TIMEOUT_MS is repeated on a linear-time engine. If that times out too, the value is rejected.
 */
export function boundPatterns(): void {
  if (isInstalled) return;
  isInstalled = true;
  setPatternMatcher(testPattern);
  guardPatterns(runValidation);
}

function testPattern(regExp: RegExp, value: string): boolean {
  const patterns = value.length <= MAX_LINEAR_VALUE_LENGTH ? linearPatterns : undefined;
  const linearResult = patterns?.getOrInsertComputed(regExp.source, () => new LinearPattern(regExp)).test(value);
  if (linearResult !== undefined) return linearResult;
  activePattern = regExp.source;
  const result = regExp.test(value);
  activePattern = undefined;
  return result;
}

function runValidation<T>(work: () => T): T {
  let outcome = runWithTimeout(work, BACKTRACKING_TIMEOUT_MS);
  if (!outcome && !exhaustedPatterns.has(activePattern)) {
    linearPatterns = new Map();
    try {
      outcome = runWithTimeout(work, RETRY_TIMEOUT_MS);
    } finally {
      linearPatterns = undefined;
    }
  }
  if (outcome) return outcome.result;
  if (exhaustedPatterns.size >= MAX_EXHAUSTED_PATTERNS) exhaustedPatterns.clear();
  if (activePattern !== undefined) exhaustedPatterns.add(activePattern);
  throw new Error("matching its patterns timed out.");
}

/** Returns undefined after a timeout. */
function runWithTimeout<T>(work: () => T, timeoutMs: number): { result: T } | undefined {
  sandbox ??= { script: new Script("work()"), context: createContext() };
  sandbox.context.work = work;
  activePattern = undefined;
  try {
    return { result: sandbox.script.runInContext(sandbox.context, { timeout: timeoutMs }) };
  } catch (error) {
    // The error comes from the other context, so it is not an instance of this context's Error.
    if (Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}
