import type { AssistantMessage, Message, ToolCall, ToolSpec } from "../protocol/messages.ts";
import type { Conversation } from "./control-tokens.ts";
import { type Dialect, USUAL_DIALECT } from "./dialect.ts";

const tool: ToolSpec = {
  name: "probe_tool",
  description: "Looks something up.",
  parameters: {
    type: "object",
    properties: { probe_key: { type: "string", description: "What to look up.", pattern: "probe_pattern" } },
    required: ["probe_key"],
  },
};
const system: Message = { role: "system", content: "probe_system" };
const user: Message = { role: "user", content: "probe_user" };

function exchange(reply: Partial<AssistantMessage> = {}, count = 1): Message[] {
  const calls = Array.from(
    { length: count },
    (_, n): ToolCall => ({ id: `probeid0${n}`, name: tool.name, arguments: { probe_key: `probe_value${n}` } }),
  );
  const results = calls.map(
    ({ id, name }, n): Message => ({ role: "tool", callId: id, name, content: `probe_result${n}` }),
  );
  return [user, { role: "assistant", content: "", calls, ...reply }, ...results];
}

/** One call and its result. A template has native tools if it shows all of `shows` for this. */
export const TOOL_PROBE = {
  conversation: { messages: exchange(), tools: [tool] } satisfies Conversation,
  userText: user.content,
  argumentValue: "probe_value0",
  shows: ["Looks something up.", "probe_value0", "probe_result0"],
};

/** Learns a template's dialect by rendering small conversations and looking at what survives. */
export function probeTemplate(render: (conversation: Conversation, dialect: Dialect) => string): {
  dialect: Dialect;
  nativeTools: boolean;
} {
  const dialect = { ...USUAL_DIALECT };

  function attempt(messages: Message[], change: Partial<Dialect> = {}, tools = [tool]): string {
    try {
      return render({ messages, tools }, { ...dialect, ...change });
    } catch {
      return "";
    }
  }
  const shows = (prompt: string, ...texts: string[]) => texts.every((text) => prompt.includes(text));

  dialect.emptyToolList = attempt([user], {}, []) === "";
  dialect.systemRole = shows(attempt([system, user], {}, []), "probe_system");
  const forms = (["object", "string"] as const).flatMap((args) =>
    (["", null] as const).map((noContent) => ({ arguments: args, noContent })),
  );
  const form = forms.find((candidate) => shows(attempt(exchange(), candidate), ...TOOL_PROBE.shows));
  Object.assign(dialect, form);

  const reasoning = "probe_reasoning";
  const thoughtful = form
    ? exchange({ reasoning })
    : [user, { role: "assistant", content: "Yes.", reasoning } as const, user];
  dialect.reasoningField = ["reasoning_content", "thinking", "reasoning", "tool_plan"].find((reasoningField) =>
    shows(attempt(thoughtful, { reasoningField }), reasoning),
  );
  if (!form) return { dialect, nativeTools: false };

  const plain = attempt(exchange());
  dialect.systemRole &&= shows(attempt([system, ...exchange()]), "probe_system");
  dialect.schemas = shows(plain, "probe_pattern") ? "whole" : "basic";
  dialect.proseBesideCalls = shows(attempt(exchange({ content: "Looking.", reasoning })), "probe_value0");
  dialect.parallelCalls = shows(attempt(exchange({}, 2)), "probe_value0", "probe_value1", "probe_result1");
  dialect.userAfterResult = attempt([...exchange(), user]) !== "";
  const call = plain.slice(plain.indexOf("probe_user"), plain.indexOf("probe_value0"));
  dialect.namesInIds = shows(call, "probeid00") && !shows(call, tool.name);
  return { dialect, nativeTools: true };
}
