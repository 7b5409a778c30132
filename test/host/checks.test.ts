import { expect, test, vi } from "vitest";
import { createHost } from "../../src/host/host.ts";
import { ToolError } from "../../src/protocol/errors.ts";
import { outcomeText } from "../../src/protocol/tool.ts";
import { once, openRun, settle, tool } from "./harness.ts";

const boom = () => {
  throw new Error("boom in /home/ann/app.ts");
};

test("a write goes through every stage in order, with the caller's context", async () => {
  const seen = [];
  const stage =
    (name, result) =>
    (...args) => {
      seen.push(name);
      if (args.at(-1).idempotencyKey) expect(args.at(-1).context).toEqual({ user: "ann" });
      return result;
    };
  const write = tool("write", undefined, {
    authorize: stage("authorize", true),
    precondition: stage("precondition", true),
    preview: stage("preview", { summary: "Write" }),
    execute: stage("execute", { id: 1 }),
    postcondition: stage("postcondition", true),
  });
  const options = {
    tools: [write],
    context: { user: "ann" },
    allow: stage("allow", true),
    approve: stage("approve", once()),
  };
  const run = await settle(options, "write");

  const before = ["allow", "authorize", "precondition", "preview"];
  expect(seen).toEqual([...before, "approve", ...before, "execute", "postcondition"]);
  expect(run.outcomes()).toEqual([{ ok: true, content: '{"id":1}' }]);
  expect(
    run
      .of("call.settled")[0]
      .checks.map(({ name }) => name)
      .join(" "),
  ).toBe("allowed schema authorize precondition limits approval result postcondition");
});

test.each([
  ["an unknown tool", "UNKNOWN_TOOL", {}, {}, "constructor"],
  ["a tool off the allow-list", "NOT_AUTHORIZED", {}, { allow: () => false }],
  ["an allow-list that throws", "NOT_AUTHORIZED", {}, { allow: boom }],
  ["an asynchronous allow-list", "NOT_AUTHORIZED", {}, { allow: async () => false }],
  ["a wrong type", "VALIDATION_ERROR", {}, {}, ["write", { n: "1" }]],
  ["an undeclared argument", "VALIDATION_ERROR", {}, {}, ["write", { force: true }]],
  ["a refusing authorize", "NOT_AUTHORIZED", { authorize: () => "Not yours." }],
  ["an authorize that forgets to return", "NOT_AUTHORIZED", { authorize() {} }],
  ["an authorize that throws", "TOOL_FAILED", { authorize: boom }],
  ["an authorize that hangs", "TIMEOUT", { authorize: () => new Promise(() => {}), limits: { timeoutMs: 5 } }],
  ["a failed precondition", "PRECONDITION_FAILED", { precondition: () => false }],
  ["a preview that throws", "TOOL_FAILED", { preview: boom }],
  ["a policy that throws", "APPROVAL_REQUIRED", {}, { policy: boom, approve: once }],
  [
    "grants that throw",
    "APPROVAL_REQUIRED",
    { preview: () => ({ patterns: ["*"] }) },
    { policy() {}, grants: { has: boom } },
  ],
  ["a person's prompt that throws", "APPROVAL_REQUIRED", {}, { policy() {}, approve: boom }],
  ["a decision that is not one", "APPROVAL_REQUIRED", {}, { policy() {}, approve: () => true }],
])("%s: %s, and nothing runs", async (_, code, stages, options = {}, call = "write") => {
  const execute = vi.fn();
  const run = await settle({ tools: [tool("write", "write", { ...stages, execute })], policy: once, ...options }, call);
  expect(run.codes()).toEqual([code]);
  expect(execute).not.toHaveBeenCalled();
  expect(run.of("call.settled")[0].checks.at(-1).passed).toBe(false);
  expect(run.state.messages.at(-1).content).not.toContain("boom");
});

test("no stage or hook can alter the logged arguments", async () => {
  const policy = (request) => {
    request.arguments.n = 3;
    return once();
  };
  const write = tool("write", "write", { execute: (args) => `was ${args.n++}` });
  const run = await settle({ tools: [write], policy }, ["write", { n: 1 }]);
  expect(run.outcomes()[0].content).toBe("was 1");
  expect(run.state.task.calls[0].call.arguments).toEqual({ n: 1 });
});

test("the model sees a ToolError without secrets, frames or host paths, and nothing of any other error", async () => {
  const message = "No /home/ann/db/stock.db, password=hunter22\n    at open (/srv/app.js:1:2)";
  const tools = [
    tool("known", "read", { execute: () => Promise.reject(new ToolError("NOT_FOUND", message)) }),
    tool("unknown", "read", { execute: boom }),
  ];
  const run = await settle({ tools }, "known", "unknown");
  expect(run.outcomes().map(outcomeText)).toEqual([
    '{"ok":false,"error":{"code":"NOT_FOUND","message":"No …/stock.db, password=[redacted]"}}',
    '{"ok":false,"error":{"code":"TOOL_FAILED","message":"The tool failed unexpectedly."}}',
  ]);
  expect(run.outcomes()[1].detail).toBe("boom in /home/ann/app.ts");
});

test("the offer follows the allow-list, and keeps its identity while that is unchanged", () => {
  const tools = [tool("look", "read"), tool("pay", "spend")];
  const host = createHost({
    tools,
    context: "guest",
    allow: (name, { context }) => name === "look" || context === "admin",
  });
  const { state } = openRun();
  expect(host.offered(state)).toEqual([{ name: "look", description: "look", parameters: tools[0].parameters }]);
  expect(host.offered(state)).toBe(host.offered(state));
  expect(host.withContext("admin").offered(state)).toHaveLength(2);
});

test("two tools cannot share a name", () => {
  expect(() => createHost({ tools: [tool("a"), tool("a")] })).toThrow("The tool name a is taken");
});
