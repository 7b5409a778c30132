// An OpenAI-compatible server that answers at once, for bench/gateway.ts. A word in the request chooses the reply.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const CALL = { index: 0, id: "c", type: "function", function: { name: "tool_0", arguments: '{"path":"a.txt"}' } };
const HEAD = { id: "r", created: 0, model: "stub" };
const USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
/** How many words each kind of text has, and the milliseconds after each. */
const TEXTS = Object.entries({ "#talk": [2, 10], "#linger": [100, 100] } as const);

const frame = (delta: object, reason: string | null = null) =>
  `data: ${JSON.stringify({ ...HEAD, choices: [{ index: 0, delta, finish_reason: reason }], usage: reason && USAGE })}\n\n`;

createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  const body = await buffer(request);
  response.setHeader("content-type", "application/json");
  if (request.url === "/v1/models") return response.end(JSON.stringify({ data: [{ id: "stub" }] }));
  if (request.url !== "/v1/chat/completions") return response.writeHead(404).end("{}");

  const [, [words, pause] = [0, 0]] = TEXTS.find(([cue]) => body.includes(cue)) ?? [];
  const message = { role: "assistant", ...(words ? { content: "word ".repeat(words) } : { tool_calls: [CALL] }) };
  const reason = words ? "stop" : "tool_calls";
  if (!body.includes('"stream":true') && !body.includes('"stream": true')) {
    if (words) await sleep(words * pause);
    return response.end(JSON.stringify({ ...HEAD, choices: [{ message, finish_reason: reason }], usage: USAGE }));
  }
  response.setHeader("content-type", "text/event-stream");
  for (let word = 0; word < words; word++) {
    response.write(frame({ content: "word " }));
    await sleep(pause);
  }
  return response.end(`${words ? "" : frame(message)}${frame({}, reason)}data: [DONE]\n\n`);
}).listen({ port: Number(process.argv[2]), host: "127.0.0.1", backlog: 2048 });
