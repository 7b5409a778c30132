import type * as OpenTelemetry from "@opentelemetry/api";
import { redactSecrets } from "../host/redact.ts";
import type { LoggedEvent, RunEvent } from "../protocol/events.ts";
import type { RunState } from "../protocol/run-state.ts";

/** Where every copy of the API's version 1 keeps what the application has registered. */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");

interface Operation {
  name: "invoke_agent" | "chat" | "execute_tool";
  subject: string | undefined;
  durationMs: number;
  attributes: OpenTelemetry.Attributes;
  errorType?: string;
}

/**
 * A listener that turns one run's events into spans, after OpenTelemetry's GenAI conventions. Spans hold names, counts
 * and codes, never content. Without a registered tracer provider it does nothing, and the API is not even loaded.
 */
export function traceRun(): (event: RunEvent, state: RunState) => void {
  if (!Reflect.get(globalThis, REGISTRY)?.trace) return () => {};
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const { context, trace, SpanKind, SpanStatusCode }: typeof OpenTelemetry = require("@opentelemetry/api");
  const tracer = trace.getTracer("callwright");
  const caller = context.active();
  /** Lasts from a request, or a resume, to the next stop. */
  let invocation: OpenTelemetry.Span | undefined;

  /** An event reports work that has just ended, so its span is dated back by the duration. */
  function start({ name, subject, durationMs, attributes }: Operation, event: LoggedEvent): OpenTelemetry.Span {
    const options = {
      kind: name === "chat" ? SpanKind.CLIENT : SpanKind.INTERNAL,
      startTime: new Date(event.at - durationMs),
      attributes: { "gen_ai.operation.name": name, "gen_ai.conversation.id": event.runId, ...attributes },
    };
    const parent = invocation ? trace.setSpan(caller, invocation) : caller;
    return tracer.startSpan(subject ? `${name} ${subject}` : name, options, parent);
  }

  function end(span: OpenTelemetry.Span, event: LoggedEvent, errorType: string | undefined): void {
    if (errorType) span.setAttribute("error.type", errorType).setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(event.at));
  }

  return (event, state) => {
    if (!("seq" in event)) return;
    invocation ??= start(invocationOf(state), event);
    const operation = operationOf(event, state);
    if (operation) end(start(operation, event), event, operation.errorType);
    if (event.type !== "run.stopped") return;
    invocation.setAttributes({ "callwright.stop.why": event.why, "callwright.stop.claims": event.claims });
    end(invocation, event, event.why === "failed" || event.why === "limit" ? (event.code ?? event.why) : undefined);
    invocation = undefined;
  };
}

function modelAttributes({ started }: RunState) {
  return {
    "gen_ai.provider.name": started?.model.runtime,
    "gen_ai.request.model": started && redactSecrets(started.model.name),
  };
}

function invocationOf(state: RunState): Operation {
  const subject = state.started?.agent;
  const attributes = { ...modelAttributes(state), "gen_ai.agent.name": subject };
  return { name: "invoke_agent", subject, durationMs: 0, attributes };
}

function operationOf(event: LoggedEvent, state: RunState): Operation | undefined {
  if (event.type === "turn.attempted") {
    const { usage, finish, problems, durationMs } = event.attempt;
    const attributes = {
      ...modelAttributes(state),
      "gen_ai.usage.input_tokens": usage.promptTokens,
      "gen_ai.usage.cache_read.input_tokens": usage.cachedTokens,
      "gen_ai.usage.output_tokens": usage.outputTokens,
      "gen_ai.response.finish_reasons": [finish],
    };
    const subject = attributes["gen_ai.request.model"];
    return { name: "chat", subject, durationMs, attributes, errorType: problems[0]?.code };
  }
  if (event.type !== "call.settled") return undefined;
  const { callId, outcome, durationMs } = event;
  const subject = state.calls.get(callId)?.call.name;
  const attributes = { "gen_ai.tool.name": subject, "gen_ai.tool.call.id": callId, "gen_ai.tool.type": "function" };
  const errorType = outcome.ok ? undefined : outcome.error.code;
  return { name: "execute_tool", subject, durationMs, attributes, errorType };
}
