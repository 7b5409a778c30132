// An OpenAI-compatible server on loopback that answers at once. It parses no request, so it adds little to a time.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export type Reply = string | { name: string; arguments: object }[];

export type Author = (request: Buffer) => Reply;

const MODELS = JSON.stringify({ data: [{ id: "scripted", context_length: 262_144 }] });
const TOKEN_LENGTH = 4;

const frame = (chunk: object) => `data: ${JSON.stringify(chunk)}\n\n`;
const tokensOf = (text: string) => text.match(new RegExp(`.{1,${TOKEN_LENGTH}}`, "gsu")) ?? [];

function messageOf(reply: Reply) {
  if (typeof reply === "string") return { content: reply };
  const calls = reply.map((call, index) => ({
    index,
    id: `call${index}`,
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
  }));
  return { tool_calls: calls };
}

export async function modelServer(author: Author) {
  /** Text streams a token at a time. Its frames are kept, since a benchmark asks for the same reply many times. */
  const streams = new Map<Reply, string>();
  const streamOf = (reply: Reply) =>
    (typeof reply === "string" ? tokensOf(reply) : [reply])
      .map((part) => frame({ choices: [{ delta: messageOf(part) }] }))
      .join("");

  const server = createServer(async (request, response) => {
    if (request.url === "/v1/models") return response.end(MODELS);
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    const body = await buffer(request);
    const reply = author(body);
    const usage = { prompt_tokens: Math.ceil(body.length / TOKEN_LENGTH), completion_tokens: 1 };
    if (body.includes('"stream":false'))
      return response.end(JSON.stringify({ choices: [{ message: messageOf(reply), finish_reason: "stop" }], usage }));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(streams.getOrInsertComputed(reply, streamOf));
    return response.end(`${frame({ choices: [{ delta: {}, finish_reason: "stop" }], usage })}data: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}
