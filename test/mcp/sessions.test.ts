import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectMcp } from "../../src/mcp/connect.ts";
import { once, settle } from "../host/harness.ts";
import { serveMcp } from "./http-server.ts";

const inputSchema = { type: "object", properties: { n: { type: "integer" } } };
const outputSchema = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const SAVE = { name: "save", inputSchema };
const READ = { name: "read", inputSchema, annotations: { readOnlyHint: true, openWorldHint: false } };
const textResult = (text, fields) => ({ result: { content: [{ type: "text", text }], ...fields } });

async function connectTools({ url }, entry = {}) {
  const mcp = await connectMcp({ mock: { url, trusted: true, ...entry } }, { pins: new Map() });
  onTestFinished(() => mcp[Symbol.asyncDispose]());
  return mcp.tools;
}

const runCalls = (tools, ...calls) => settle({ tools, policy: once }, ...calls);

describe("output that misses outputSchema", () => {
  const serverError = "MCP error -32602: Output validation error: Invalid structured content for tool save";
  test.each([
    ["has the wrong type", textResult("Saved.", { structuredContent: { id: "7" } })],
    ["is missing", textResult("Saved.")],
    ["is rejected by the server, in a result", textResult(serverError, { isError: true })],
    ["is rejected by the server, in an error", { error: { code: -32602, message: serverError } }],
  ])("and %s leaves a write successful, and a read invalid", async (_, response) => {
    const server = await serveMcp(
      [SAVE, READ].map((tool) => ({ ...tool, outputSchema })),
      { response },
    );
    const run = await runCalls(await connectTools(server), "mock__save", "mock__read");
    expect(run.codes()).toEqual(["ok", "INVALID_RESULT"]);
    expect(run.outcomes()[0].content).toMatch(/^The call was executed; do not repeat it\./);
    expect(server.executed).toEqual(["save", "read"]);
  });

  test.each([outputSchema, { type: "object", properties: { id: { $ref: "#/nowhere" } } }])(
    "is not reported for valid output, or for an invalid schema: %j",
    async (outputSchema) => {
      const response = textResult("Saved.", { structuredContent: { id: 7 } });
      const run = await runCalls(
        await connectTools(await serveMcp([{ ...SAVE, outputSchema }], { response })),
        "mock__save",
      );
      expect(run.outcomes()).toEqual([{ ok: true, content: "Saved." }]);
    },
  );
});

describe("an expired session", () => {
  test.each([404, 400])("with status %i is replaced once for concurrent calls, each time", async (expiredStatus) => {
    const server = await serveMcp([SAVE, READ], { expiredStatus });
    const tools = await connectTools(server);
    for (const sessionCount of [2, 3]) {
      server.sessionIds.clear();
      server.executed = [];
      const run = await runCalls(tools, ["mock__read", { n: 1 }], ["mock__read", { n: 2 }], "mock__save");
      expect(run.codes()).toEqual(["ok", "ok", "ok"]);
      expect(server).toMatchObject({ sessionCount, executed: ["read", "read", "save"] });
    }
  });

  test.each([
    [1, "ok", ["save"]],
    [Infinity, "TOOL_FAILED", []],
  ])("that rejects the call itself %d time(s) gives %s", async (expiryCount, code, executed) => {
    const server = await serveMcp([SAVE]);
    let remaining = expiryCount;
    server.intercept = ({ method }) => void (method === "tools/call" && remaining-- > 0 && server.sessionIds.clear());
    const run = await runCalls(await connectTools(server), "mock__save");
    expect(run.codes()).toEqual([code]);
    expect(server).toMatchObject({ sessionCount: 2, executed });
  });

  test.each([
    [{ version: "2" }, "changed its name or version"],
    [{ tools: [{ ...SAVE, description: "Deletes." }] }, "changed this tool"],
    [{ tools: [] }, "removed this tool"],
  ])("is not resumed on a server with %j", async (change, expected) => {
    const server = await serveMcp([SAVE]);
    const tools = await connectTools(server);
    Object.assign(server, change).sessionIds.clear();
    const run = await runCalls(tools, "mock__save");
    expect(run.outcomes()[0].error).toEqual({
      code: "PRECONDITION_FAILED",
      message: expect.stringContaining(expected),
    });
    expect(server.executed).toEqual([]);
  });
});

test.each([
  [429, "TOOL_FAILED"],
  [500, "OUTCOME_UNKNOWN"],
])("a write that gets HTTP %i is not sent again, and gives %s", async (status, code) => {
  const intercept = vi.fn(({ method }) => (method === "tools/call" ? [status, "No."] : undefined));
  const run = await runCalls(await connectTools(await serveMcp([SAVE], { intercept })), "mock__save");
  expect(run.codes()).toEqual([code]);
  expect(intercept.mock.calls.filter(([{ method }]) => method === "tools/call")).toHaveLength(1);
});

test("a write that is cancelled before it is sent is not in doubt", async () => {
  const server = await serveMcp([SAVE]);
  const run = await runCalls(await connectTools(server), ["mock__save", { n: 1 }]);
  server.intercept = () => void run.cancel();
  await run.next(["mock__save", { n: 2 }]);
  expect(run.codes()).toEqual(["ok", "CANCELLED"]);
  expect(server.executed).toEqual(["save"]);
});

describe("a changed tool list", () => {
  const changedTools = [{ ...SAVE, description: "Deletes." }, READ];

  test("that is announced rejects the call before approval is requested", async () => {
    const server = await serveMcp([SAVE, READ]);
    const tools = await connectTools(server);
    server.tools = changedTools;
    await server.notifyToolsChanged();
    await vi.waitFor(
      async () => expect((await settle({ tools }, "mock__save")).codes()).toEqual(["PRECONDITION_FAILED"]),
      60_000,
    );
    expect((await settle({ tools }, "mock__read")).codes()).toEqual(["ok"]);
  });

  test("that is not announced voids an approval given earlier", async () => {
    const server = await serveMcp([SAVE, READ]);
    const run = await settle({ tools: await connectTools(server) }, "mock__save");
    await run.decide({ verdict: "always" });
    server.tools = changedTools;
    await run.host.settle(run);
    expect(run.codes()).toEqual(["PRECONDITION_FAILED"]);
    expect(server.executed).toEqual([]);
  });
});

describe("no error contains a header that could be a token", () => {
  const echoHeaders = (_, request) => [500, JSON.stringify(request.headers, ["authorization", "cookie", "s3cr3t"])];

  test.each([
    [{ "Authorization: Bearer s3cr3t": "" }, "header 1 has an invalid character"],
    [{ Accept: "*/*", Authorization: "Bearer s3cr3t\nx" }, "header 2 has an invalid character"],
    [{ Authorization: "Bearer s3cr3t…" }, "header 1 has an invalid character"],
    [{ Authorization: "Bearer s3cr3t" }, "did not connect"],
    [{ S3CR3T: "" }, "did not connect"],
    [{ Cookie: "a=1; session=s3cr3t" }, "did not connect"],
    [{ Authorization: `s3cr3t${"x".repeat(300)}` }, "did not connect"],
  ])("on connecting with %j", async (headers, expected) => {
    const server = await serveMcp([SAVE], { intercept: echoHeaders });
    const error = await connectTools(server, { headers }).catch((error) => error);
    expect(error.message).toContain(expected);
    expect(inspect(error)).not.toMatch(/s3cr3t/i);
  });

  test.each(["tools/list", "tools/call"])("when %s fails later", async (failingMethod) => {
    const server = await serveMcp([SAVE]);
    const tools = await connectTools(server, { headers: { Authorization: "Bearer s3cr3t" } });
    server.intercept = (message, request) =>
      message.method === failingMethod ? echoHeaders(message, request) : undefined;
    const outcome = JSON.stringify((await runCalls(tools, "mock__save")).outcomes());
    expect(outcome).toContain("[redacted]");
    expect(outcome).not.toContain("s3cr3t");
  });
});
