import { HTTPException } from "hono/http-exception";
import { CallwrightError, type FailureCode, messageOf } from "../protocol/errors.ts";
import { ServerRefusal } from "../runtimes/http.ts";

export interface Failure {
  status: number;
  code: FailureCode | "UNAUTHORIZED" | "FORBIDDEN" | "TOO_LARGE" | "CANCELLED";
  message: string;
}

const STATUSES: Partial<Record<FailureCode, number>> = {
  USAGE: 400,
  INVALID_SCHEMA: 400,
  UNSUPPORTED: 400,
  TEMPLATE_ERROR: 400,
  CONTEXT_OVERFLOW: 400,
  NOT_FOUND: 404,
  MODEL_NOT_FOUND: 404,
  BUSY: 429,
  SERVER_ERROR: 502,
  SERVER_UNREACHABLE: 502,
  SERVER_TIMEOUT: 504,
  STREAM_CUT: 502,
  NO_VALID_REPLY: 502,
};

/** Statuses of the model's server that tell a client what to do: change the request, or wait. */
const PASSED_ON = [400, 429, 503];

const GUARD_CODES: Record<number, Failure["code"]> = { 401: "UNAUTHORIZED", 403: "FORBIDDEN", 413: "TOO_LARGE" };

/** Nobody reads it but the log. The status is nginx's. */
export const CANCELLED: Failure = { status: 499, code: "CANCELLED", message: "The client hung up." };

export function failureOf(error: unknown): Failure {
  const message = messageOf(error);
  if (error instanceof ServerRefusal && PASSED_ON.includes(error.status))
    return { status: error.status, code: error.code, message };
  if (error instanceof CallwrightError) return { status: STATUSES[error.code] ?? 500, code: error.code, message };
  if (error instanceof HTTPException)
    return { status: error.status, code: GUARD_CODES[error.status] ?? "USAGE", message };
  if (error instanceof RangeError && message.includes("call stack"))
    return { status: 400, code: "USAGE", message: "The request is nested too deeply." };
  return { status: 500, code: "INTERNAL", message };
}

export function failureHeaders({ code }: Failure): Record<string, string> {
  if (code === "BUSY") return { "retry-after": "1" };
  // OpenAI's and Anthropic's clients would otherwise triple the attempts that have already failed.
  return code === "NO_VALID_REPLY" || code === "SERVER_TIMEOUT" ? { "x-should-retry": "false" } : {};
}

export function tooLarge(what: string, limit: number, unit = "bytes"): HTTPException {
  return new HTTPException(413, { message: `${what} may have at most ${limit.toLocaleString("en")} ${unit}.` });
}

export function unsupported(what: string, remedy = "Leave it out."): CallwrightError {
  return new CallwrightError("UNSUPPORTED", `${what} is not supported. ${remedy}`);
}
