import { ToolError } from "../protocol/errors.ts";

export function invalidArguments(faults: string[]): ToolError {
  return new ToolError("VALIDATION_ERROR", faults.join(" "));
}

/** Says that the call ran, lest the model take the failure as a reason to repeat a write. */
export function invalidResult(faults: string[]): ToolError {
  return new ToolError("INVALID_RESULT", `The call ran, but its result is invalid. ${faults.join(" ")}`);
}
