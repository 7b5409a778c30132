import type { Fact } from "../protocol/events.ts";
import type { ToolCall } from "../protocol/messages.ts";
import { outcomeText } from "../protocol/tool.ts";
import type { TraceLine } from "./report.ts";

const LONGEST_LINE = 4000;

export function callText(call: ToolCall): string {
  return `${call.name}(${JSON.stringify(call.arguments)})`;
}

/** A run as a short transcript, with the model's raw text. */
export function traceOf(facts: readonly Fact[]): TraceLine[] {
  return facts.flatMap(linesOf).map(([from, text]) => ({
    from,
    text: text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE).toWellFormed()}…` : text,
  }));
}

function linesOf(fact: Fact): [TraceLine["from"], string][] {
  const fromHost = (texts: string[]) => texts.map((text): ["host", string] => ["host", text]);
  switch (fact.type) {
    case "user.said":
      return [["user", fact.text]];
    case "turn.attempted": {
      const { raw, problems } = fact.attempt;
      return [["model", raw], ...fromHost(problems.map(({ code, message }) => `Refused (${code}): ${message}`))];
    }
    case "aid.called":
      return fromHost(fact.calls.map((call) => `${fact.aid}: ${callText(call)}`));
    case "aid.said":
      return fromHost([`${fact.aid}: ${fact.text}`]);
    case "call.settled":
      return fromHost([outcomeText(fact.outcome)]);
    case "run.stopped":
      return fromHost(fact.reason ? [`Stopped: ${fact.reason}`] : []);
    default:
      return [];
  }
}
