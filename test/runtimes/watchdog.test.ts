import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { failureHeaders, failureOf } from "../../src/gateway/failure.ts";
import { openRuntime } from "../../src/runtimes/open.ts";
import { serveRoutes } from "./mock-server.ts";
import { ask, lookupStock } from "./replies.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] }));
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

const advanceMinutes = (minutes) => vi.advanceTimersByTimeAsync(minutes * 60_000);
const writeFrame = (response, delta, finish_reason?) =>
  response.write(`data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`);
const writeHeaders = (response) => response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();

/** Opens a model on a server that sends only what the test writes. */
async function openSilentModel() {
  let received = Promise.withResolvers();
  const { url } = await serveRoutes({
    "/v1/models": { data: [{ id: "only" }] },
    "/v1/chat/completions": (_, response) => received.resolve(response),
  });
  const reports = [];
  const model = await openRuntime({ url, runtime: "openai" }, { onStall: ({ message }) => reports.push(message) });
  onTestFinished(() => model[Symbol.asyncDispose]());

  /** `outcome` resolves to the response's text, or to its error. */
  async function startRequest(request = ask("Hi")) {
    received = Promise.withResolvers();
    const firstText = Promise.withResolvers();
    const readText = async () => {
      let text = "";
      for await (const event of model.generate(request, new AbortController().signal))
        if (event.type === "text") {
          text += event.text;
          firstText.resolve();
        }
      return text;
    };
    const outcome = readText().catch((error) => error);
    const response = await received.promise;
    const sendText = () => {
      writeHeaders(response);
      writeFrame(response, { content: "A" });
      return firstText.promise;
    };
    const finishResponse = () => {
      if (!response.headersSent) writeHeaders(response);
      writeFrame(response, { content: "B" }, "stop");
      response.end();
      return outcome;
    };
    return { response, outcome, sendText, finishResponse };
  }
  return { url, reports, startRequest };
}

test.each([
  ["before the headers", () => {}, "no output"],
  ["before the first token", ({ response }) => writeHeaders(response), "no output"],
  ["in mid-stream", ({ sendText }) => sendText(), "no further output"],
])("a server that hangs %s is reported, and then times out", async (_, act, expected) => {
  const { url, reports, startRequest } = await openSilentModel();
  const request = await startRequest();
  await act(request);
  await advanceMinutes(11);
  expect(reports[0]).toBe(`Still waiting: ${url} has sent ${expected} for 15 s. Timeout in 10 min.`);
  expect(reports[9]).toContain("for 9 min");
  const error = await request.outcome;
  expect(error.message).toMatch(`Timed out: ${url} has sent ${expected} for 10 min. Restart the server.`);
  expect(failureOf(error)).toMatchObject({ status: 504, code: "SERVER_TIMEOUT" });
  expect(failureHeaders(failureOf(error))).toEqual({ "x-should-retry": "false" });
  expect(vi.getTimerCount()).toBe(0);
});

test("keep-alive frames neither postpone the timeout nor end the allowance for a long prompt", async () => {
  const { startRequest } = await openSilentModel();
  for (const [minutes, expected] of [
    [60, "B"],
    [120, expect.objectContaining({ code: "SERVER_TIMEOUT" })],
  ]) {
    const { response, finishResponse } = await startRequest(ask("word ".repeat(8000)));
    writeHeaders(response);
    for (let elapsed = 0; elapsed < minutes; elapsed += 5) {
      writeFrame(response, { role: "assistant", content: "" });
      await advanceMinutes(5);
    }
    expect(await finishResponse()).toEqual(expected);
  }
});

test("a server may be silent for longer while it generates a tool call", async () => {
  const { startRequest } = await openSilentModel();
  const { sendText, finishResponse } = await startRequest(ask("Hi", { tools: [lookupStock] }));
  await sendText();
  await advanceMinutes(35);
  expect(await finishResponse()).toBe("AB");
});

test("a request's timeout starts when the earlier requests have finished", async () => {
  const { startRequest } = await openSilentModel();
  const first = await startRequest(ask("word ".repeat(8000)));
  const second = await startRequest();
  await advanceMinutes(60);
  expect(await first.finishResponse()).toBe("B");
  await advanceMinutes(9);
  expect(await second.finishResponse()).toBe("B");
});

test("queued requests time out together on a hung server", async () => {
  const { startRequest } = await openSilentModel();
  const requests = [await startRequest(), await startRequest()];
  for (const [index, { outcome }] of requests.entries()) {
    await advanceMinutes(index === 0 ? 11 : 0.1);
    expect(await outcome).toMatchObject({ code: "SERVER_TIMEOUT" });
  }
});

test("opening a model times out too, after CALLWRIGHT_SERVER_TIMEOUT seconds", async () => {
  const received = Promise.withResolvers();
  const { url } = await serveRoutes({
    "/api/tags": { models: [{ name: "a" }] },
    "/api/show": () => received.resolve(),
  });
  vi.stubEnv("CALLWRIGHT_SERVER_TIMEOUT", "30");
  const outcome = openRuntime({ url, runtime: "ollama" }).catch((error) => error);
  await received.promise;
  await advanceMinutes(0.5);
  expect(await outcome).toMatchObject({ code: "SERVER_TIMEOUT", message: expect.stringContaining("for 30 s") });

  vi.stubEnv("CALLWRIGHT_SERVER_TIMEOUT", "soon");
  await expect(openRuntime({ url })).rejects.toMatchObject({ code: "INVALID_SETTINGS" });
});

test("CALLWRIGHT_SERVER_TIMEOUT=0 disables the timeout", async () => {
  vi.stubEnv("CALLWRIGHT_SERVER_TIMEOUT", "0");
  const { reports, startRequest } = await openSilentModel();
  const { finishResponse } = await startRequest();
  await advanceMinutes(20);
  expect(reports.at(-1)).toMatch(/for 20 min\.$/);
  expect(await finishResponse()).toBe("B");
});
