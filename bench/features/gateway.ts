import assert from "node:assert/strict";
import type { Message, ToolCall } from "../../src/index.ts";
import type { Client, Conversation, Gateway, Scene } from "./feature.ts";
import type { Processes } from "./processes.ts";

interface Dialect {
  path: string;
  body(conversation: Conversation): object;
  /** Found in a reply that has a call. */
  called: string;
}

const callsOf = (message: Message) => (message.role === "assistant" && message.calls) || [];
const withText = ({ name, arguments: values }: ToolCall) => ({ name, arguments: JSON.stringify(values) });

const chatBody =
  (spell: (call: ToolCall) => object) =>
  ({ messages, tools }: Conversation) => ({
    tools: tools.map((tool) => ({ type: "function", function: tool })),
    messages: messages.map((message) => ({
      role: message.role,
      content: message.content,
      ...(message.role === "tool" && { tool_call_id: message.callId }),
      ...(message.role === "assistant" && {
        tool_calls: callsOf(message).map((call) => ({ id: call.id, type: "function", function: spell(call) })),
      }),
    })),
  });

const DIALECTS: Record<Gateway, Dialect> = {
  "gateway, Chat": { path: "/v1/chat/completions", body: chatBody(withText), called: '"tool_calls"' },
  "gateway, Ollama": { path: "/api/chat", body: chatBody((call) => call), called: '"tool_calls"' },
  "gateway, Responses": {
    path: "/v1/responses",
    called: '"function_call"',
    body: ({ messages, tools }) => ({
      tools: tools.map((tool) => ({ type: "function", ...tool })),
      input: messages.flatMap((message): object[] =>
        message.role === "tool"
          ? [{ type: "function_call_output", call_id: message.callId, output: message.content }]
          : [
              { role: message.role, content: message.content },
              ...callsOf(message).map((call) => ({ type: "function_call", call_id: call.id, ...withText(call) })),
            ],
      ),
    }),
  },
  "gateway, Messages": {
    path: "/v1/messages",
    called: '"tool_use"',
    body: ({ messages, tools }) => ({
      max_tokens: 100_000,
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
      messages: messages.map((message) =>
        message.role === "tool"
          ? { role: "user", content: [{ type: "tool_result", tool_use_id: message.callId, content: message.content }] }
          : {
              role: message.role,
              content: [
                { type: "text", text: message.content },
                ...callsOf(message).map(({ id, name, arguments: input }) => ({ type: "tool_use", id, name, input })),
              ],
            },
      ),
    }),
  },
};

/** `callwright serve`, asked for a streamed reply in one of its APIs. */
export async function gatewayClient(gateway: Gateway, { url }: Scene, processes: Processes): Promise<Client> {
  const server = await processes.serve(["serve", "--url", url]);
  const { path, body, called } = DIALECTS[gateway];
  return {
    async turn(conversation) {
      const request = JSON.stringify({ model: "scripted", stream: true, ...body(conversation) });
      const reply = await (await fetch(new URL(path, server.address), { method: "POST", body: request })).text();
      assert.ok(reply.includes(called), reply);
    },
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose](),
  };
}
