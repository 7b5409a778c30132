import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { namedModel } from "../../src/cli/flags.ts";
import { printable } from "../../src/protocol/printable.ts";
import { newUser, scriptedServer } from "../support/cli.ts";
import { writeScriptedGguf } from "../support/scripted-gguf.ts";
import { freePort } from "../support/servers.ts";
import { calling, tagged } from "../support/tools.ts";

const write = calling("write_file", { path: "hello.txt", content: "hi\n" });
const eventsIn = (stdout) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("callwright run", () => {
  test("does a job on the embedded runtime, and prints only the answer", async () => {
    const { workspace, callwright } = newUser();
    const model = join(workspace, "..", "model.gguf");
    const call = tagged("write_file", write.calls[0].arguments);
    await writeScriptedGguf(model, { replies: [call, { when: "hello.txt", say: "All done." }], contextSize: 8192 });
    const { code, stdout, stderr } = await callwright("run", "--yes", "--model", model, "Greet me in a file");
    expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: "All done.\n" });
    expect(stderr).toContain("✓ write_file(hello.txt");
    expect(readFileSync(join(workspace, "hello.txt"), "utf8")).toBe("hi\n");
  });

  test("--json prints one event a line, and undo takes the run back", async () => {
    const { workspace, callwright } = newUser();
    const { flags } = await scriptedServer([write, "I wrote hello.txt."]);
    const { code, stdout } = await callwright("run", "--yes", "--json", ...flags, "Go");
    expect(code).toBe(0);
    expect(eventsIn(stdout).at(-1)).toMatchObject({ type: "run.stopped", why: "answered", claims: "unchecked" });
    expect(await callwright("undo")).toMatchObject({ code: 0 });
    expect(existsSync(join(workspace, "hello.txt"))).toBe(false);
  });

  test("without a terminal a write exits 3, and another process resumes it", async () => {
    const { workspace, callwright } = newUser();
    const { flags } = await scriptedServer([write, "Done."]);
    const waiting = await callwright("run", ...flags, "Go");
    expect(waiting).toMatchObject({ code: 3, stdout: "", stderr: expect.stringContaining("+hi") });
    expect(existsSync(join(workspace, "hello.txt"))).toBe(false);

    const [, id] = waiting.stderr.match(/runs resume (\w+)/);
    expect(await callwright("runs", "resume", id, "--yes")).toMatchObject({ code: 0, stdout: "Done.\n" });
    expect(readFileSync(join(workspace, "hello.txt"), "utf8")).toBe("hi\n");
  });

  test("--continue follows up with the same model, and a prompt can be piped", async () => {
    const { callwright, start } = newUser();
    const { flags, requests } = await scriptedServer(["One.", "Two."]);
    await callwright("run", ...flags, "First");
    expect(await start(["run", "--continue"], { input: "Second" })).toMatchObject({ code: 0, stdout: "Two.\n" });
    expect(requests[1].messages.slice(-3).map(({ content }) => content)).toEqual(["First", "One.", "Second"]);
  });

  test("--check sends an answer back until the command succeeds", async () => {
    const { flags, requests } = await scriptedServer(["Nothing to do.", write, "Done."]);
    const result = await newUser().callwright("run", "--yes", "--check", "cat hello.txt", ...flags, "Go");
    expect(result).toMatchObject({ code: 0, stdout: "Done.\n" });
    expect(requests[1].messages.at(-1).content).toMatch(/not done.*hello.txt: No such file/s);
  });

  test("--check that never succeeds gives no answer", async () => {
    const { flags } = await scriptedServer(Array(6).fill("Done."));
    expect(await newUser().callwright("run", "--check", "false", ...flags, "Go")).toMatchObject({
      code: 1,
      stdout: "",
    });
  });

  test("--read-only offers no way to change anything, in follow-ups too, until it is lifted", async () => {
    const { callwright } = newUser();
    const { flags, requests } = await scriptedServer(["One.", "Two.", "Three."]);
    await callwright("run", "--read-only", "--yes", ...flags, "Go");
    await callwright("run", "--continue", "--yes", "Go on");
    await callwright("run", "--continue", "--no-read-only", "Change it");
    const [first, second, third] = requests.map(({ tools }) => tools.map((tool) => tool.function.name).sort());
    expect([first, second]).toEqual(Array(2).fill(["list_files", "read_file", "search"]));
    expect(third).toContain("write_file");
  });

  test("Ctrl-C exits 130 and ends the log", async () => {
    const asked = Promise.withResolvers();
    const { flags } = await scriptedServer([() => new Promise(asked.resolve)]);
    const running = newUser().start(["run", "--json", ...flags, "Go"]);
    await asked.promise;
    running.child.kill("SIGINT");
    const { code, stdout } = await running;
    expect(code).toBe(130);
    expect(eventsIn(stdout).at(-1)).toMatchObject({ type: "run.stopped", why: "cancelled" });
  });

  test("a model's control characters never reach the terminal", async () => {
    const sneaky = calling("write_file", { path: "a.txt", content: "safe\x1b[2K\u202eevil\r" });
    const { flags } = await scriptedServer([sneaky]);
    const { stderr } = await newUser().callwright("run", ...flags, "Go");
    expect(stderr).toContain("safe\\u{1b}[2K\\u{202e}evil");
    expect(printable(stderr)).toBe(stderr);
  });
});

test("a model's file is stored by its absolute path, and a server's model by its name", () => {
  expect(namedModel({ model: "a.gguf" }).model).toBe(join(process.cwd(), "a.gguf"));
  expect(namedModel({ model: "~/a.gguf" }).model).toBe(join(homedir(), "a.gguf"));
  expect(namedModel({ model: "a.gguf", runtime: "llama-server" }).model).toBe("a.gguf");
});

test("serve stores nothing unless it records, so it runs on a read-only disk", async () => {
  const { home, callwright } = newUser();
  const { child } = callwright("serve", "--port", "0", ...(await scriptedServer([])).flags);
  await once(child.stdout, "readable");
  expect([child.exitCode, existsSync(home)]).toEqual([null, false]);
});

describe("bad input gives one line that names the cause", () => {
  test.each([
    [["run", "--yse", "Go"], 2, /unknown option.*--yes/],
    [["run", "--context", "lots", "Go"], 2, /--context.*whole number/],
    [["run", "--runtime", "gpt", "Go"], 2, /embedded, ollama/],
    [["run"], 2, /Say what you want done/],
    [["run", "--model", "gone.gguf", "Go"], 1, /no model file at .*gone\.gguf/],
    [["run", "--model", "damaged.gguf", "Go"], 1, /damaged\.gguf/],
    [["run", "--workspace", "/", "Go"], 1, /cannot be a workspace/],
    [["run", "--agent", "nobody", "Go"], 1, /no agent "nobody"/],
    [["run", "--allow-net", "a.test,b.test", "Go"], 2, /not a host.*one at a time/],
    [["run", "--read-only", "--workspace", "typo", "Go"], 1, /typo does not exist/],
    [["eval", "--compare"], 2, /needs --bare or --without/],
    [["eval", "--junit", "damaged.gguf/a.xml"], 2, /Cannot write damaged\.gguf/],
    [["eval", "--html", "."], 2, /Cannot write \./],
    [["tools", "--workspace", "typo"], 2, /no folder typo/],
    [["models", "pul", "a/b"], 2, /unknown command 'pul'.*list, pull/],
    [["models", "use", "~/gone.gguf"], 1, join(homedir(), "gone.gguf")],
    [["parse", "gone.txt"], 2, /gone\.txt: there is no such file/],
    [["run", "--continue", "Go"], 1, /no earlier run/],
  ])("%j", async (args, code, cause) => {
    const result = await newUser({ "damaged.gguf": "GGUF not really" }).callwright(...args);
    expect(result).toEqual({ code, stdout: "", stderr: expect.stringMatching(/^callwright: .*\n$/) });
    expect(result.stderr).toMatch(cause);
  });

  test("a prompt that is not UTF-8", async () => {
    const result = await newUser().start(["run"], { input: Buffer.from("\ufeffGo", "utf16le") });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("not UTF-8") });
  });

  test("an unreachable server", async () => {
    const url = `http://127.0.0.1:${await freePort()}`;
    const result = await newUser().callwright("run", "--url", url, "Go");
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(new RegExp(`^callwright: .*${url}.*\n$`)) });
  });

  test("a prompt too long for the context", async () => {
    const { workspace, callwright } = newUser();
    const model = join(workspace, "..", "model.gguf");
    await writeScriptedGguf(model, { replies: ["Never."], contextSize: 8192 });
    const { code, stdout, stderr } = await callwright("run", "--model", model, "word ".repeat(5000));
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr.trimEnd().split("\n").at(-1)).toMatch(/tokens.*context/);
  });
});
