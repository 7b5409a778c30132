import * as fs from "node:fs";
import { expect, test, vi } from "vitest";
import { getHistoryDirectory } from "../../src/sandbox/undo/history.ts";
import { getReasons, openCommandFixture } from "../support/command-fixture.ts";

const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

/** Serves the content that `watched` had at the latest file system event in its directory. */
const RELOADING_SERVER = `const fs = require("fs");
  let page;
  const load = () => { page = fs.existsSync("src/page") ? fs.readFileSync("src/page", "utf8") : "missing"; };
  load();
  fs.watch("src", load);
  const log = fs.openSync("server.log", "a");
  require("http").createServer(({ url }, response) => {
    if (url !== "/") fs.writeSync(log, url + "\\n");
    if (url === "/grow") fs.writeFileSync("data.bin", require("crypto").randomBytes(1.1e6));
    response.end(page);
  }).listen(0);`;

async function startServer() {
  const fixture = await openCommandFixture({ "server.js": RELOADING_SERVER, "src/page": "first" });
  await fixture.run("node server.js");
  const [{ url }] = fixture.sandbox.servers();
  return { ...fixture, fetchText: async (path = "/") => (await fetch(url + path)).text() };
}

test("what the user does during a command is not the run's", async () => {
  const fixture = await openCommandFixture({ saved: "old", "../outside/repo/.git/HEAD": "ref" });
  const actAsUser = () => fixture.runAsUser("printf user | tee saved created; mv ../outside/repo .; mkdir .vscode");
  expect(await fixture.runInterleaved("echo run > made", actAsUser)).toBe("PAUSED");
  expect((await fixture.undoRun()).restored).toMatchObject([{ path: "made" }]);
  expect(["saved", "created", "repo/.git/HEAD"].map(fixture.readFile)).toEqual(["user", "user", "ref"]);
  expect(fixture.exists(".vscode")).toBe(true);
  expect(await fixture.runScript("rm -r repo/.git")).toMatch(/^TOOL_FAILED/);
  expect(fixture.readFile("repo/.git/HEAD")).toBe("ref");
});

test.for([
  ["a write before the user's", "echo run > a", "printf user > a", "true"],
  ["a write after the user's", "true", "printf user > a", "echo run > a"],
  ["a write against an editor's rename", "echo run > a", "printf user > t; mv t a", "true"],
  ["a deletion", "rm a", "printf user > a", "true"],
])("%s is a conflict, and the user's version stays", async ([, first, userScript, second]) => {
  const fixture = await openCommandFixture({ a: "old" });
  const result = await fixture.runInterleaved(
    `echo run > other; ${first}`,
    () => fixture.runAsUser(userScript),
    second,
  );
  expect(result).toMatch(/^CONFLICT.*Not applied: a: it was changed by somebody else/s);
  expect([fixture.readFile("a"), await fixture.run("cat a other")]).toEqual(["user", "userrun"]);
  const keptPath = /version of a is at (.+)\.$/m.exec(fixture.sandbox.takeWarnings().join("\n"))?.[1];
  expect(keptPath && fs.readFileSync(keptPath, "utf8")).toBe(first === "rm a" ? undefined : "run\n");
  await fixture.undoRun();
  expect(fixture.readTree()).toEqual({ a: expect.stringMatching(/ user$/) });
});

test("a file that the user deletes stays deleted, and one that the user moves in survives `rm -r`", async () => {
  const fixture = await openCommandFixture({ a: "old", "out/old": "", "../outside/photos/b": "user" });
  expect(await fixture.runInterleaved("echo run >> a", () => fixture.runAsUser("rm a"))).toMatch(/^CONFLICT/);
  await fixture.runInterleaved("rm -r out", () => fixture.runAsUser("mv ../outside/photos out/"));
  expect([fixture.exists("a"), fixture.exists("out/old"), fixture.readFile("out/photos/b")]).toEqual([
    false,
    false,
    "user",
  ]);
});

test("a background command does not overwrite what the user saves", async () => {
  const fixture = await openCommandFixture({ a: "old" });
  await fixture.run("sh -c 'until grep -q user a; do sleep 0.02; done; echo run > a' &");
  fixture.writeFile("a", "user");
  expect(await fixture.run("wait %1")).toMatch(/^CONFLICT/);
  expect(fixture.readFile("a")).toBe("user");
});

test("a server gets an event for an edit by a tool, a command, the user and an undo", async () => {
  const fixture = await startServer();
  const expectPage = (expected) => expect.poll(() => fixture.fetchText(), { timeout: 60_000 }).toBe(expected);
  await expectPage("first");
  fixture.writeFile("src/page", "user");
  await expectPage("user");
  fixture.undo.beginRequest(2);
  await fixture.play([["edit_file", { path: "src/page", old_string: "user", new_string: "tool" }]]);
  await expectPage("tool");
  await fixture.run("printf command > src/page");
  await expectPage("command");
  await fixture.undoRun({ request: 2 });
  await expectPage("user");
  fs.rmSync(fixture.resolvePath("src/page"));
  await expectPage("missing");
  fixture.runAsUser("mkdir -p src/new/deep; printf nested > src/new/deep/file; printf again > src/page");
  await expectPage("again");
  expect(await fixture.run("cat src/new/deep/file")).toBe("nested");
});

test("what a server writes reaches the workspace as it runs, is saved once, and is undone", async () => {
  const fixture = await startServer();
  fixture.writeFile("mine", "user");
  for (let count = 1; count <= 3; count++) {
    await fixture.fetchText("/grow");
    await waitUntil(() => fixture.readFile("server.log") === "/grow\n".repeat(count));
  }
  await fixture.fetchText("/last");
  await fixture.sandbox.stop(1);
  expect(fixture.readFile("server.log")).toMatch(/\/last\n$/);
  expect(fs.existsSync(`${getHistoryDirectory(fixture.home, fixture.root)}/large`)).toBe(false);
  expect(fixture.sandbox.takeWarnings()).toEqual([]);
  expect(getReasons(await fixture.undoRun())).toEqual({});
  expect(Object.keys(fixture.readTree()).sort()).toEqual(["mine", "server.js", "src", "src/page"]);
});

test("commands create, move and delete files while a server runs", async () => {
  const fixture = await startServer();
  await fixture.runScript("mkdir -p out/deep; echo a > out/deep/a; echo b > out/b");
  await fixture.runScript("mv out moved; rm moved/b");
  fixture.writeFile("out/mine", "user");
  expect(await fixture.runScript("cat out/* moved/deep/a; rm -r moved")).toBe("usera");
  await fixture.sandbox.stop(1);
  expect(Object.keys(fixture.readTree()).sort()).toEqual([
    "out",
    "out/mine",
    "server.js",
    "server.log",
    "src",
    "src/page",
  ]);
});
