import { once } from "node:events";
import { createServer, get } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { calling, objectOf } from "../support/tools.ts";
import { CLIENTS } from "./clients.ts";
import { HELLO, inProcess, overHttp, STOCK, stallingModel } from "./harness.ts";

const CHAT = "/v1/chat/completions";
const model = scriptedModel(() => "Hi");
const withSchema = (parameters) => ({ ...HELLO, tools: [{ type: "function", function: { name: "x", parameters } }] });

describe("guards", () => {
  test.each([
    [{ host: "localhost:1" }, 200],
    [{ host: "[::1]:1" }, 200],
    [{ host: "Gateway.example" }, 200],
    [{ host: "localhost:1", origin: "http://localhost:1" }, 200],
    [{ host: "evil.example" }, 403],
    [{ host: "127.0.0.1.evil.example" }, 403],
    [{ origin: "https://evil.example" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
  ])("%j gets %i", async (headers, status) => {
    const { url } = await overHttp({ model, hosts: ["gateway.example"] });
    const [response] = await once(get(`${url}/v1/models`, { headers, agent: false }), "response");
    expect(response.resume().statusCode).toBe(status);
  });

  test("a key guards everything but the health check, with errors in each dialect", async () => {
    const { get, post } = await overHttp({ model, key: "secret" });
    const status = async (path, headers) => (await get(path, { headers })).status;
    expect(await status("/health")).toBe(200);
    expect(await status("/metrics")).toBe(401);
    expect(await status("/v1/models", { authorization: "Bearer wrong" })).toBe(401);
    expect(await status("/v1/models", { authorization: "Bearer secret" })).toBe(200);
    expect(await status("/v1/models", { "x-api-key": "secret" })).toBe(200);
    const refusals = [CHAT, "/v1/messages", "/api/chat"].map(async (path) => (await post(path, HELLO)).json());
    expect(await Promise.all(refusals)).toMatchObject([
      { error: { code: "unauthorized" } },
      { type: "error", error: { type: "authentication_error" } },
      { error: expect.stringContaining("key") },
    ]);
  });
});

describe("sizes", () => {
  test.each(["stated", "unstated"])("a large body of %s length gets 413", async (length) => {
    const { post } = await overHttp({ model, maxBodyBytes: 1000 });
    const text = JSON.stringify({ messages: [{ role: "user", content: "x".repeat(5000) }] });
    const body = length === "stated" ? text : new Blob([text]).stream();
    expect((await post(CHAT, null, { body, duplex: "half" })).status).toBe(413);
    expect((await post(CHAT, HELLO)).status).toBe(200);
  });

  const reused = { anyOf: Array(100).fill({ $ref: "#/$defs/a" }), $defs: { a: { description: "x".repeat(2000) } } };
  const tools = Array.from({ length: 10 }, (_, index) => ({ function: { name: `x${index}`, parameters: reused } }));
  test.each([
    ["a large schema", withSchema({ description: "x".repeat(1_000_001) })],
    ["schemas whose references make them large", { ...HELLO, tools }],
    ["too many messages", { messages: Array(20_001).fill(HELLO.messages[0]) }],
  ])("a request with %s gets 413", async (_, body) => {
    expect((await inProcess({ model }).post(CHAT, body)).status).toBe(413);
  });

  const nested = `${"[".repeat(100_000)}${"]".repeat(100_000)}`;
  test.each(["", "{", "[]", "null", JSON.stringify(withSchema({ properties: 0 })).replace("0", nested)])(
    "a body that is no request gets 400 (%#)",
    async (body) => {
      expect((await inProcess({ model }).post(CHAT, null, { body })).status).toBe(400);
    },
  );
});

describe("a client's schema", () => {
  test("fetches nothing", async () => {
    const visited = vi.fn((_, response) => response.end("{}"));
    const bait = createServer(visited).listen(0, "127.0.0.1");
    onTestFinished(() => void bait.close());
    await once(bait, "listening");
    const response = await inProcess({ model }).post(
      CHAT,
      withSchema({ $ref: `http://127.0.0.1:${bait.address().port}` }),
    );
    expect(await response.json()).toMatchObject({ error: { code: "invalid_schema" } });
    expect(visited).not.toHaveBeenCalled();
  });

  const doubling = Object.fromEntries(
    Array.from({ length: 40 }, (_, level) => {
      const next = level < 39 ? { $ref: `#/$defs/d${level + 1}` } : { type: "integer" };
      return [`d${level}`, { anyOf: [next, { ...next }] }];
    }),
  );
  test.each([
    ["a pattern that backtracks", objectOf({ a: { type: "string", pattern: "^(a+)+$" } })],
    ["references that double", { ...objectOf({ a: { $ref: "#/$defs/d0" } }), $defs: doubling }],
    ["a reference to itself", objectOf({ a: { $ref: "#/properties/a" } })],
  ])("cannot hang the process with %s", async (_, schema) => {
    const model = scriptedModel([calling("x", { a: `${"a".repeat(50)}!` }), "I cannot."]);
    const { choices } = await (await inProcess({ model }).post(CHAT, withSchema(schema))).json();
    expect(choices[0].message).toEqual({ role: "assistant", content: "I cannot.", refusal: null });
  });
});

test("requests wait their turn, get 429 when the queue is full, and free their place by leaving", async () => {
  const model = stallingModel();
  const { get, post } = inProcess({ model, concurrency: 1, queue: 1 });
  const waiting = (count) =>
    vi.waitFor(async () => expect(await (await get("/metrics")).text()).toContain(`waiting_requests ${count}`), 60_000);
  const first = post(CHAT, HELLO);
  await model.begun;
  const leave = new AbortController();
  const leaver = post(CHAT, HELLO, { signal: leave.signal });
  await waiting(1);

  const refused = await post(CHAT, HELLO);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "1"]);
  leave.abort();
  await expect(leaver).rejects.toThrow("aborted");
  const last = post(CHAT, HELLO);
  await waiting(1);
  expect(model.requests).toHaveLength(1);
  model.release();
  expect([(await first).status, (await last).status, model.requests.length]).toEqual([200, 200, 2]);
});

describe("a long wait", () => {
  const SIGNS = {
    chat: ": keep-alive",
    responses: "response.in_progress",
    messages: "event: ping",
    ollama: '"content":""',
  };

  test.each(Object.entries(SIGNS).flatMap((entry) => [true, false].map((stream) => [...entry, stream])))(
    "is covered for %s, whose client reads past %j (stream: %s)",
    async (client, sign, stream) => {
      vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
      onTestFinished(() => void vi.useRealTimers());
      const model = stallingModel("Now for ");
      const gateway = inProcess({ model });
      let copy: Response;
      const fetch = async (...request) => {
        const response = await gateway.fetch(...request);
        copy = response.clone();
        return response;
      };
      const asked = CLIENTS[client]({ ...gateway, fetch }, { question: "?", tools: [STOCK], stream });
      await model.begun;
      vi.advanceTimersByTime(250_000);
      model.release();
      expect((await asked).text).toBe("Now for the end");
      const wire = await copy.text();
      if (stream) expect(wire.split(sign).length).toBeGreaterThan(50);
      else expect(wire).toMatch(/^ \{/);
    },
  );
});
