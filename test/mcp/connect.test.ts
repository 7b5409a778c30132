import { spawn } from "node:child_process";
import { once as event } from "node:events";
import { existsSync, mkdtempDisposableSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { afterEach, describe, expect, test, vi } from "vitest";
import { connectMcp } from "../../src/mcp/connect.ts";
import { once, settle } from "../host/harness.ts";

const command = process.execPath;
const reference = (name) =>
  join(import.meta.dirname, `../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const listed = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });
const connect = (servers, options) => connectMcp(servers, { pins: new Map(), ...options });
const mock = (tools, env) => ({
  mock: { command, args: [join(import.meta.dirname, "mock-server.ts")], env: { TOOLS: JSON.stringify(tools), ...env } },
});

async function freePort() {
  await using server = createServer().listen(0, "127.0.0.1");
  await event(server, "listening");
  return server.address().port;
}

afterEach(() => vi.unstubAllEnvs());

describe("the reference servers", () => {
  test("filesystem: annotations count only when it is trusted, and calls get the usual checks", async () => {
    using scratch = mkdtempDisposableSync(join(tmpdir(), "callwright-"));
    const folder = realpathSync(scratch.path);
    const [note, copy] = [join(folder, "note.txt"), join(folder, "copy.txt")];
    writeFileSync(note, "hello");
    const server = { command, args: [reference("filesystem"), folder] };
    await using mcp = await connect({ mine: { ...server, trusted: true }, theirs: server });
    const { tools } = mcp;

    expect((await settle({ tools }, ["theirs__read_text_file", { path: note }])).settlement.status).toBe("waiting");
    const run = await settle(
      { tools },
      ["mine__read_text_file", { path: note }],
      ["mine__read_text_file", { path: note, sudo: true }],
      ["mine__read_text_file", { path: copy }],
      ["mine__write_file", { path: copy, content: "hi" }],
    );
    expect(run.codes()).toEqual(["ok", "VALIDATION_ERROR", "TOOL_FAILED", undefined]);
    expect(run.outcomes()[0].content).toBe("hello");
    expect(existsSync(copy)).toBe(false);

    await run.decide({ verdict: "once" });
    await run.host.settle(run);
    expect(readFileSync(copy, "utf8")).toBe("hi");
  });

  test("everything, over stdio: no secret is inherited, any content becomes text, a cancelled call is in doubt", async () => {
    vi.stubEnv("SOME_API_KEY", "not-for-servers");
    await using mcp = await connect({ all: { command, args: [reference("everything")], env: { GIVEN: "yes" } } });
    const run = await settle({ tools: mcp.tools, policy: once }, "all__get-env", "all__get-tiny-image");
    const [env, image] = run.outcomes().map(({ content }) => content);
    expect(JSON.parse(env)).toMatchObject({ GIVEN: "yes" });
    expect(env).not.toContain("not-for-servers");
    expect(image).toContain("[image/png, not shown]");

    using callTool = vi.spyOn(Client.prototype, "callTool");
    const slow = run.next(["all__trigger-long-running-operation", { duration: 60, steps: 1 }]);
    await vi.waitFor(() => expect(callTool).toHaveBeenCalled(), 60_000);
    run.cancel();
    expect((await slow).codes().at(-1)).toBe("OUTCOME_UNKNOWN");
  });

  test("everything, over HTTP, also after it restarts", async () => {
    const port = await freePort();
    const options = { env: { PORT: String(port) }, stdio: ["ignore", "ignore", "pipe"] };
    const startServer = () => spawn(command, [reference("everything"), "streamableHttp"], options);
    using child = startServer();
    await event(child.stderr, "data");
    await using mcp = await connect({ all: { url: `http://127.0.0.1:${port}/mcp` } });
    const run = await settle({ tools: mcp.tools, policy: once }, ["all__get-sum", { a: 2, b: 40 }]);
    expect(run.outcomes()[0].content).toContain("42");

    child.kill();
    await event(child, "exit");
    using restarted = startServer();
    await event(restarted.stderr, "data");
    await run.next(["all__get-sum", { a: 3, b: 40 }]);
    expect(run.outcomes()[1].content).toContain("43");
  });
});

test("a changed server is refused until a person accepts it, and its old grants lapse", async () => {
  const pins = new Map();
  const before = mock([listed("a"), listed("b")]);
  const after = mock([listed("a", { description: "Now different." }), listed("c")], { VERSION: "2" });
  const patterns = async (servers, confirmChange) => {
    await using mcp = await connect(servers, { pins, confirmChange });
    return mcp.tools[0].preview({}).patterns;
  };
  const granted = await patterns(before);
  expect(await patterns(before)).toEqual(granted);
  await expect(patterns(after)).rejects.toMatchObject({ code: "NEEDS_PERSON" });
  await expect(patterns(after, () => Symbol("cancelled"))).rejects.toMatchObject({ code: "NEEDS_PERSON" });

  const accept = vi.fn(() => true);
  expect(await patterns(after, accept)).not.toEqual(granted);
  await patterns(after, accept);
  const changes = ["name or version changed", 'tool "a" changed', 'tool "b" removed', 'tool "c" added'];
  expect(accept.mock.calls).toEqual([["mock", changes]]);
});

test("odd names are made usable, an unusable tool is left out, and an interpreter is granted exactly", async () => {
  const schema = (properties) => ({ inputSchema: { type: "object", properties } });
  await using mcp = await connect(
    mock([
      listed("run", schema({ script: { type: "string" } })),
      listed("a.b"),
      listed("a_b"),
      listed("x".repeat(100)),
      listed("broken", schema({ n: { $ref: "#/nowhere" } })),
    ]),
  );
  expect(new Set(mcp.tools.map(({ name }) => name)).size).toBe(4);
  expect(mcp.warnings).toEqual([expect.stringContaining("broken")]);
  expect(mcp.tools[0].preview({ script: "ls" }).patterns).toEqual([expect.stringContaining('{"script":"ls"}')]);
});

test("a server's errors keep its configuration secret, and its death leaves a call in doubt", async () => {
  await using mcp = await connect(mock([listed("leak"), listed("die")], { UPSTREAM: "0123456789abcdef" }));
  const run = await settle({ tools: mcp.tools, policy: once }, "mock__leak");
  await run.next("mock__die");
  expect(run.codes()).toEqual(["TOOL_FAILED", "OUTCOME_UNKNOWN"]);
  expect(run.outcomes()[0].error.message).toContain("Refused [redacted]");
});

test("a server without the older handshake works, and ends on disposal", async () => {
  const mcp = await connect(mock([listed("a")], { MODERN: "1" }));
  const run = await settle({ tools: mcp.tools, policy: once }, "mock__a");
  await mcp[Symbol.asyncDispose]();
  const pid = Number(run.outcomes()[0].content.split(" ")[1]);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
});

test.each([
  [{ command: "callwright-no-such-program" }, "does not exist"],
  [{ command, args: ["-e", "throw new Error('no database')"] }, "Error: no database"],
  [{ url: "not a url" }, "Invalid URL"],
])("a server that does not connect is one line: %j", async (bad, cause) => {
  const error = await connect({ ...mock([]), bad }).catch((error) => error);
  expect(error).toMatchObject({
    code: "SERVER_UNREACHABLE",
    message: expect.stringMatching(/^The MCP server bad .*\.$/),
  });
  expect(error.message).toContain(cause);
});
