import { CallwrightError, messageOf } from "../protocol/errors.ts";
import type { Json, JsonSchema } from "../protocol/json.ts";
import { checkedSchema } from "./check.ts";
import { explain } from "./validate-messages.ts";

/** Runs `work` and returns its result, or throws when it takes too long. */
export type PatternGuard = <T>(work: () => T) => T;

let guard: PatternGuard = (work) => work();

/**
 * Puts every validation that may run a regular expression under `patternGuard`, for the whole process. Only the
 * platform can interrupt a catastrophic match: in Node, `vm` with a `timeout` does.
 */
export function guardPatterns(patternGuard: PatternGuard): void {
  guard = patternGuard;
}

/** Throws INVALID_SCHEMA unless values can be validated against `schema`. `what` is its owner, such as `tool "x"`. */
export function checkSchema(schema: unknown, what: string): void {
  const checked = checkedSchema(schema);
  if (typeof checked !== "string") return;
  throw new CallwrightError("INVALID_SCHEMA", `Invalid schema for ${what}: ${checked}`.replace(/\s+/g, " "));
}

/** What is wrong with the value, in sentences for a model. A value that cannot be checked is not valid. */
export function validate(schema: JsonSchema, value: Json): string[] {
  const checked = checkedSchema(schema);
  if (typeof checked === "string") return [`The value cannot be checked, because the schema is invalid: ${checked}`];
  const { validator, matches } = checked;
  const findErrors = () => (validator.is(value) ? [] : explain(validator.validate(value).errors, checked, value));
  try {
    return matches ? guard(findErrors) : findErrors();
  } catch (error) {
    return [`The value could not be checked against the schema: ${messageOf(error)}`];
  }
}
