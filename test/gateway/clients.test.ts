import { describe, expect, test } from "vitest";
import { CallwrightError } from "../../src/protocol/errors.ts";
import { tagged } from "../support/tools.ts";
import { CLIENTS } from "./clients.ts";
import { inProcess, overHttp, STOCK, stallingModel, tricklingModel } from "./harness.ts";

const OVERFLOW_SIGNS = {
  chat: { status: 400, code: "context_length_exceeded" },
  responses: { code: "context_length_exceeded" },
  messages: { status: 400, message: expect.stringContaining("prompt is too long") },
  ollama: { status_code: 400, message: expect.stringContaining("exceeds the context length") },
  ai: { statusCode: 400, message: expect.stringContaining("exceeds the context window") },
};

const cases = Object.keys(CLIENTS).flatMap((client) =>
  [overHttp, inProcess].flatMap((open) => [true, false].map((stream) => ({ client, open, way: open.name, stream }))),
);
const lookUp = (sku) => tagged("lookup_stock", { sku });
const stockCall = (sku) => ({ id: expect.stringMatching(/^\w{9}$/), name: "lookup_stock", arguments: { sku } });

describe.each(cases)("$client, $way, stream: $stream", ({ client, open, stream }) => {
  const ask = async (model, more) =>
    CLIENTS[client](await open({ model }), { question: "Stock?", tools: [STOCK], stream, ...more });

  test("gets reasoning, text and the calls that were in the text", async () => {
    const reply = await ask(
      tricklingModel([`<think>Two items.</think>Looking ☕.${lookUp("A-104")}${lookUp("B-200")}`]),
    );
    expect(reply).toEqual({
      reasoning: "Two items.",
      text: "Looking ☕.",
      calls: [stockCall("A-104"), stockCall("B-200")],
      ending: "calls",
      usage: [50, 7],
    });
    expect(reply.calls[0].id).not.toBe(reply.calls[1].id);
  });

  test("sends a result back and gets the answer", async () => {
    const model = tricklingModel(["There are 17."]);
    const past = { id: "abcdefghi", name: "lookup_stock", arguments: { sku: "A-104" }, result: "17" };
    expect(await ask(model, { past })).toMatchObject({ text: "There are 17.", calls: [], ending: "stop" });
    const [{ messages, tools }] = model.requests;
    expect(tools).toEqual([STOCK]);
    expect(messages).toMatchObject([
      { role: "system", content: "Be brief." },
      { role: "user", content: "Stock?" },
      { role: "assistant", content: "", calls: [{ name: past.name, arguments: past.arguments }] },
      { role: "tool", name: past.name, callId: messages[2].calls[0].id, content: "17" },
    ]);
  });

  test("gets the text once and only the corrected call", async () => {
    const reply = await ask(tricklingModel([`Looking.${lookUp("a104")}`, `Looking.${lookUp("A-104")}`]));
    expect(reply).toMatchObject({ text: "Looking.", calls: [stockCall("A-104")], usage: [50, 14] });
  });

  test("is told that the answer was cut off", async () => {
    expect(await ask(tricklingModel([{ text: "There a", finish: "length" }]))).toMatchObject({ ending: "length" });
  });

  test("gets an error that names the cause, and never a cut-off call", async () => {
    const cut = { text: `Looking.${lookUp("A-104").slice(0, -20)}`, finish: "length" };
    await expect(ask(tricklingModel(() => cut))).rejects.toMatchObject({
      message: expect.stringMatching(/no usable reply in 3 attempts.*cut off/),
    });
  });

  test("gets the overflow on which it compacts", async () => {
    const model = tricklingModel([new CallwrightError("CONTEXT_OVERFLOW", "The prompt has 9000 tokens.")]);
    await expect(ask(model)).rejects.toMatchObject(OVERFLOW_SIGNS[client]);
  });

  test.each(["", "So far "])("cancels generation by hanging up after %j", async (opening) => {
    const model = stallingModel(opening);
    const leave = new AbortController();
    const asked = ask(model, { signal: leave.signal });
    await model.begun;
    leave.abort();
    await expect(asked).rejects.toThrow();
    await model.cancelled;
  });
});
