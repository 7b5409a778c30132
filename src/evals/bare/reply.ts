import type { Attempt, ProposedCall } from "../../protocol/events.ts";
import { parseObject } from "../../protocol/json.ts";
import { newCallId } from "../../protocol/messages.ts";
import type { Model, ModelRequest } from "../../protocol/model.ts";

export interface BareReply {
  attempt: Attempt;
  content: string;
  calls: ProposedCall[];
}

/** One reply just as the runtime gives it: its text is not searched for calls, and its calls are not repaired. */
export async function bareReply(model: Model, request: ModelRequest, signal: AbortSignal): Promise<BareReply> {
  const began = performance.now();
  const attempt: Attempt = {
    request: null,
    raw: "",
    problems: [],
    finish: "stop",
    usage: { promptTokens: 0, outputTokens: 0 },
    firstTokenMs: 0,
    durationMs: 0,
  };
  const calls: ProposedCall[] = [];
  let content = "";
  for await (const event of model.generate(request, signal)) {
    attempt.durationMs = performance.now() - began;
    if (event.type !== "sent") attempt.firstTokenMs ||= attempt.durationMs;
    switch (event.type) {
      case "sent":
        attempt.request = event.request;
        attempt.prompt = event.prompt;
        break;
      case "text":
        content += event.text;
        attempt.raw += event.text;
        break;
      case "call": {
        const { name } = event;
        const args = parseObject(event.arguments || "{}");
        attempt.raw += `${attempt.raw && "\n"}${name}(${event.arguments})`;
        if (args) calls.push({ id: newCallId(), name, arguments: args, format: "native", repairs: [] });
        else attempt.problems.push({ code: "MALFORMED", message: `The arguments of ${name} are not a JSON object.` });
        break;
      }
      case "rejected":
        attempt.problems.push({ code: "MALFORMED", message: `The server's parser failed: ${event.reason}` });
        break;
      case "finished":
        attempt.finish = event.reason;
        attempt.usage = event.usage;
        break;
    }
  }
  return { attempt, content, calls };
}
