import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { newUser, ROOT, scriptedServer } from "../support/cli.ts";
import { calling } from "../support/tools.ts";

/** The command on a pseudo-terminal, which util-linux's `script` provides. */
function inTerminal({ workspace, home }, args) {
  const line = [process.execPath, join(ROOT, "src/cli/main.ts"), ...args].map((word) => `'${word}'`).join(" ");
  const env = { ...process.env, CALLWRIGHT_HOME: home };
  const child = spawn("script", ["--quiet", "--return", "--command", line, "/dev/null"], { cwd: workspace, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let unread = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    unread += text;
  });
  return {
    type: (keys) => child.stdin.write(keys),
    async shows(text) {
      await vi.waitFor(() => expect(unread).toContain(text), 60_000);
      unread = unread.slice(unread.indexOf(text) + text.length);
    },
    exit: once(child, "exit").then(([code]) => code),
  };
}

const writing = (path) => calling("write_file", { path, content: "hi\n" });

test("a yes that was typed before the question approves nothing", async () => {
  const user = newUser();
  const typeAhead = async () => {
    terminal.type("y\n");
    await terminal.shows("y\r\n");
    return writing("a.txt");
  };
  const { flags, requests } = await scriptedServer([typeAhead, "As you wish."]);
  const terminal = inTerminal(user, ["run", ...flags, "Go"]);
  await vi.waitFor(() => expect(requests).toHaveLength(1), 60_000);
  await terminal.shows("Allow?");
  terminal.type("leave it\r");
  await terminal.exit;
  expect(existsSync(join(user.workspace, "a.txt"))).toBe(false);
  expect(requests[1].messages.at(-1).content).toContain("denied: leave it");
});

test('"always" covers that folder only, and Ctrl-C at a question approves nothing', async () => {
  const user = newUser();
  const { flags } = await scriptedServer(["a", "b", "sub/c"].map(writing));
  const terminal = inTerminal(user, ["run", ...flags, "Go"]);
  await terminal.shows("[a]lways for ./*");
  terminal.type("a\r");
  await terminal.shows("[a]lways for sub/*");
  terminal.type("\x03");
  expect(await terminal.exit).toBe(130);
  expect(["a", "b", "sub/c"].map((path) => existsSync(join(user.workspace, path)))).toEqual([true, true, false]);
});

test("the lines of a paste are one request", async () => {
  const { flags, requests } = await scriptedServer(["Noted."]);
  const terminal = inTerminal(newUser(), ["run", ...flags]);
  await terminal.shows("›");
  terminal.type("Sort these:\rpear\r\rfig");
  await terminal.shows("fig");
  terminal.type("\r");
  await terminal.shows("Noted.");
  expect(requests[0].messages.at(-1).content).toContain("Sort these:\npear\n\nfig");
});

test("/undo reverts the latest request, and the model is told", async () => {
  const user = newUser();
  const { flags, requests } = await scriptedServer([writing("a.txt"), "One.", writing("b.txt"), "Two.", "Three."]);
  const terminal = inTerminal(user, ["run", "--yes", ...flags]);
  for (const [input, expectedOutput] of [
    ["/undo", "There is no request yet"],
    ["First", "Created: a.txt"],
    ["Second", "Created: b.txt"],
    ["/undo", "Undid request 2. Deleted: b.txt"],
    ["Third", "No files were created"],
    ["/undo", "Request 3 has no changes to undo"],
  ]) {
    await terminal.shows("›");
    terminal.type(`${input}\r`);
    await terminal.shows(expectedOutput);
  }
  expect(["a.txt", "b.txt"].map((path) => existsSync(join(user.workspace, path)))).toEqual([true, false]);
  expect(requests.at(-1).messages.at(-1).content).toMatch(/Deleted: b\.txt.*Third$/s);
});

test("--keep ends when its server does", async () => {
  const server = 'require("http").createServer(() => process.exit()).listen(0)';
  const { flags } = await scriptedServer([calling("run_command", { command: "node server.cjs" }), "It runs."]);
  const running = newUser({ "server.cjs": server }).start(["run", "--yes", "--keep", ...flags, "Serve"]);
  let shown = "";
  running.child.stderr.on("data", (text) => {
    shown += text;
  });
  await vi.waitFor(() => expect(shown).toContain("Ctrl-C stops them"), 60_000);
  await fetch(/^http:\S+/m.exec(shown)[0]).catch(() => {});
  expect(await running).toMatchObject({ code: 0, stderr: expect.stringContaining("The servers have ended.") });
});
