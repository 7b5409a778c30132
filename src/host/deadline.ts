import { ToolError } from "../protocol/errors.ts";
import type { Awaitable } from "../protocol/json.ts";

export interface Deadline {
  signal: AbortSignal;
  timeoutMs?: number;
  /** How long work that was told to stop may take to report what it did. Without this, it is left at once. */
  graceMs?: number;
}

/** A longer delay makes setTimeout fire at once. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

export function cancellation(): ToolError {
  return new ToolError("CANCELLED", "The run was stopped.");
}

/**
 * Runs other people's code, which may hang or throw anything. Whatever happens, this ends, and fails only with a
 * ToolError. A cause that is not one is kept out of the message, which the model reads.
 */
export async function supervise<T>(work: (signal: AbortSignal) => Awaitable<T>, deadline: Deadline): Promise<T> {
  const { signal, timeoutMs = MAX_DELAY_MS, graceMs } = deadline;
  const controller = new AbortController();
  const abandoned = Promise.withResolvers<never>();
  let stopped: ToolError | undefined;
  let timer = setTimeout(
    () => stop(new ToolError("TIMEOUT", `The tool did not finish within ${timeoutMs / 1000} s.`)),
    Math.min(timeoutMs, MAX_DELAY_MS),
  );

  function stop({ code, message }: ToolError): void {
    if (stopped) return;
    clearTimeout(timer);
    if (graceMs === undefined) {
      stopped = new ToolError(code, message);
      abandoned.reject(stopped);
    } else {
      // Even a request that aborts cleanly may have reached its server.
      stopped = new ToolError(code, `${message} The call may have taken effect; check before you repeat it.`);
      timer = setTimeout(abandoned.reject, graceMs, new ToolError("OUTCOME_UNKNOWN", stopped.message));
    }
    controller.abort(stopped);
  }

  const cancel = () => stop(cancellation());
  signal.addEventListener("abort", cancel);
  try {
    const result = Promise.race([Promise.try(work, controller.signal), abandoned.promise]);
    if (signal.aborted) cancel();
    return await result;
  } catch (cause) {
    if (cause instanceof ToolError) throw cause;
    throw new ToolError(stopped?.code ?? "TOOL_FAILED", stopped?.message ?? "The tool failed unexpectedly.", { cause });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
  }
}
