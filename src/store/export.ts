import { win32 } from "node:path";
import type { Fact, LoggedEvent, ProposedCall } from "../protocol/events.ts";
import type { CommandStatus, FileChanges, RequestSummary } from "../protocol/summary.ts";
import { redacted } from "./redact.ts";

/**
 * A run for someone else to read, one event at a time. Secrets are redacted; without `content`, only names, codes,
 * counts and times are left.
 */
export function* exportEvents(events: Iterable<LoggedEvent>, content: boolean): Generator<object> {
  for (const event of events)
    yield redacted(content ? event : { ...pick(event, "runId", "seq", "at", "type"), ...shareable(event) });
}

function pick<Value, Key extends keyof Value>(value: Value, ...keys: Key[]): Pick<Value, Key> {
  return Object.fromEntries(keys.map((key) => [key, value[key]])) as Pick<Value, Key>;
}

function shareableCall(call: ProposedCall): object {
  return { ...pick(call, "id", "name", "format"), repairs: call.repairs.map((repair) => pick(repair, "kind", "span")) };
}

function getShareableCommand(command: CommandStatus): object {
  return pick(command, "id", "status", "exitCode", "cause", "isBackground", "isCheck");
}

function getShareableFiles({ created, changed, deleted }: FileChanges): object {
  return { created: pick(created, "count"), changed: pick(changed, "count"), deleted: pick(deleted, "count") };
}

function getShareableSummary({ request, files, commands, calls, warnings }: RequestSummary): object {
  return {
    request,
    files: files && getShareableFiles(files),
    commands: commands.map(getShareableCommand),
    calls: calls.map((counts) => pick(counts, "tool", "succeeded", "failed")),
    warningCount: warnings.length,
  };
}

/** An allow-list, so that a field added to an event stays private until it is named here. */
function shareable(fact: Fact): object {
  switch (fact.type) {
    case "run.started":
      return {
        model: {
          // A model file's path names the user's folders. The Windows rules split at either slash.
          name: win32.basename(fact.model.name),
          ...pick(fact.model, "runtime", "contextSize", "digest", "templateHash", "nativeTools", "raw", "think"),
          sampling: Object.fromEntries(Object.entries(fact.model.sampling).filter(([, n]) => typeof n === "number")),
        },
        tools: fact.tools.map((tool) => pick(tool, "name")),
        toolsHash: fact.toolsHash,
      };
    case "turn.attempted":
      return {
        attempt: {
          ...pick(fact.attempt, "finish", "firstTokenMs", "durationMs"),
          usage: pick(fact.attempt.usage, "promptTokens", "cachedTokens", "outputTokens"),
          problems: fact.attempt.problems.map((problem) => pick(problem, "code", "tool", "span")),
        },
      };
    case "turn.finished":
      return { calls: fact.calls.map(shareableCall) };
    case "aid.called":
      return { aid: fact.aid, calls: fact.calls.map(shareableCall) };
    case "aid.said":
      return pick(fact, "aid");
    case "approval.requested":
      return { request: pick(fact.request, "callId", "tool") };
    case "approval.decided":
      return { ...pick(fact, "callId", "by"), decision: pick(fact.decision, "verdict") };
    case "question.asked":
    case "question.answered":
      return pick(fact, "callId");
    case "call.started":
      return pick(fact, "callId", "effect", "cost");
    case "call.settled":
      return {
        ...pick(fact, "callId", "durationMs"),
        outcome: fact.outcome.ok ? { ok: true } : { ok: false, error: pick(fact.outcome.error, "code") },
        checks: fact.checks.map((check) => pick(check, "name", "passed")),
      };
    case "context.compacted":
      return pick(fact, "shrunk", "dropped");
    case "command.updated":
      return { callId: fact.callId, command: getShareableCommand(fact.command) };
    case "undo.applied":
      return {
        files: getShareableFiles(fact.files),
        operation: fact.operation && pick(fact.operation, "request", "all", "skippedCount"),
      };
    case "run.stopped":
      return { ...pick(fact, "why", "claims", "code"), summary: fact.summary && getShareableSummary(fact.summary) };
    default:
      return {};
  }
}
