/** Why Callwright itself could not go on. */
export type FailureCode =
  | "USAGE"
  | "INVALID_SETTINGS"
  | "INVALID_SCHEMA"
  | "MODEL_NOT_FOUND"
  | "MODEL_DAMAGED"
  | "MODEL_TOO_LARGE"
  | "DOWNLOAD_FAILED"
  | "DISK_FULL"
  | "SERVER_UNREACHABLE"
  | "SERVER_TIMEOUT"
  | "SERVER_ERROR"
  | "TEMPLATE_ERROR"
  | "UNSUPPORTED"
  | "CONTEXT_OVERFLOW"
  | "STREAM_CUT"
  | "NO_VALID_REPLY"
  | "WORKSPACE_REFUSED"
  | "STORE_ERROR"
  | "NOT_FOUND"
  | "BUSY"
  | "NEEDS_PERSON"
  | "INTERNAL";

/** A failure for people to read: the message is one line that names the cause and the remedy. */
export class CallwrightError extends Error {
  override readonly name = "CallwrightError";
  readonly code: FailureCode;

  constructor(code: FailureCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Why one call failed. Models and programs depend on these codes. */
export type ErrorCode =
  | "UNKNOWN_TOOL"
  | "VALIDATION_ERROR"
  | "NOT_FOUND"
  | "NOT_AUTHORIZED"
  | "PRECONDITION_FAILED"
  | "LIMIT_EXCEEDED"
  | "RATE_LIMITED"
  | "APPROVAL_REQUIRED"
  | "APPROVAL_DENIED"
  | "CONFLICT"
  | "TIMEOUT"
  | "CANCELLED"
  | "SKIPPED"
  | "OUTCOME_UNKNOWN"
  | "POSTCONDITION_FAILED"
  | "INVALID_RESULT"
  | "TOOL_FAILED";

/** A failure for the model to read. Of anything else that a tool throws, the model sees only TOOL_FAILED. */
export class ToolError extends Error {
  override readonly name = "ToolError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
