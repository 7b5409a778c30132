import * as fs from "node:fs";
import { expect, test, vi } from "vitest";
import { parseLine } from "../../src/shell/parse-line.ts";
import { isRoot, openCommandFixture } from "../support/command-fixture.ts";

const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });

/** Keeps `data.log` open for appending, and `big` for reading. */
const SERVER = `const fs = require("fs"), log = fs.openSync("data.log", "a");
  if (fs.existsSync("big")) fs.openSync("big", "r");
  require("http").createServer(({ url }, response) => {
    if (url === "/touch") fs.futimesSync(log, new Date(), new Date());
    else fs.writeSync(log, url + "\\n");
    response.end();
  }).listen(0);`;

async function startServer(files = {}) {
  const fixture = await openCommandFixture({ "server.js": SERVER, ...files });
  await fixture.run("node server.js");
  const [{ url }] = fixture.sandbox.servers();
  return { ...fixture, sendRequest: async (path) => (await fetch(url + path)).text() };
}

test("a server's writes to an open file arrive after it has set the file's times", async () => {
  const fixture = await startServer();
  for (const path of ["/first", "/touch", "/second"]) {
    await fixture.sendRequest(path);
    await fixture.run("true");
  }
  await fixture.sandbox.stop(1);
  expect([fixture.readFile("data.log"), fixture.sandbox.takeWarnings()]).toEqual(["/first\n/second\n", []]);
});

test("a server's write to a file that the user has changed is a conflict, and both versions are kept", async () => {
  const fixture = await startServer();
  fs.appendFileSync(fixture.resolvePath("data.log"), "user\n");
  expect(await fixture.run("cat data.log")).toBe("user");
  await fixture.sendRequest("/server");
  await fixture.sandbox.stop(1);
  const keptPath = /data\.log is at (.+)\.$/m.exec(fixture.sandbox.takeWarnings().join("\n"))[1];
  expect([fixture.readFile("data.log"), fs.readFileSync(keptPath, "utf8")]).toEqual(["user\n", "user\n/server\n"]);
});

test("a new command changes a file that the user saved while a server ran", async () => {
  const fixture = await startServer({ a: "old" });
  fixture.writeFile("a", "user");
  for (const text of ["one", "two"]) expect(await fixture.run(`printf ${text} >> a`)).toBe("Done, with no output.");
  expect(fixture.readFile("a")).toBe("useronetwo");
});

test("an unrelated command does not let a background job overwrite the user's save", async () => {
  const fixture = await openCommandFixture({ a: "old" });
  await fixture.run(
    "sh -c 'text=$(cat a); echo > started; until test -e resume; do sleep 0.05; done; echo $text > a' &",
  );
  await waitUntil(() => fixture.exists("started"));
  fixture.writeFile("a", "user");
  await fixture.run("ls");
  fixture.writeFile("resume", "");
  await fixture.sandbox.idle(new AbortController().signal);
  expect(fixture.readFile("a")).toBe("user");
});

test("a watcher's write in response to a change is not dropped", async () => {
  const watcher = `const fs = require("fs"), watcher = fs.watch("src", (_, name) => {
      if (name !== "a") return;
      watcher.close();
      fs.appendFileSync("src/a", " formatted");
    });
    require("http").createServer().listen(0);`;
  const fixture = await openCommandFixture({ "server.js": watcher, "src/a": "old" });
  await fixture.run("node server.js");
  fixture.undo.write("src/a", Buffer.from("tool"), "call");
  for (let index = 0; index < 200; index++) fixture.writeFile(`src/b${index}`, "");
  await expect.poll(() => fixture.readFile("src/a"), { timeout: 60_000 }).toBe("tool formatted");
});

test("a command sees the user's replacement of a large file that a server has open", async () => {
  const fixture = await startServer({ big: "old\n".repeat(300_000) });
  fixture.runAsUser("yes user | head -n 300000 > t; mv t big");
  const output = await fixture.runScript("echo run >> big; head -n 1 big");
  expect([output, fixture.readFile("big").slice(0, 4)]).toEqual(["user", "user"]);
});

test("a command's write below a directory that the user moves is a conflict", async () => {
  const fixture = await startServer({ "src/deep/a": "old" });
  await fixture.run("echo 1 > src/deep/a");
  const result = await fixture.runInterleaved("echo 2 > src/deep/a", () => fixture.runAsUser("mv src lib"));
  expect([result, fixture.readFile("lib/deep/a")]).toEqual([expect.stringMatching(/^CONFLICT/), "1\n"]);
});

test("a repository that the user completes becomes visible", async () => {
  const fixture = await startServer();
  fixture.runAsUser("mkdir -p r/.git");
  await fixture.run("ls");
  fixture.runAsUser("cd r; git init -q; git commit -q --allow-empty -m first");
  expect(await fixture.run("git -C r log --format=%s")).toBe("first");
});

test("a read-only directory keeps its mode when it is copied into the view", async () => {
  const fixture = await startServer({ "archive/a": "" });
  await fixture.run("rm -r archive");
  fixture.runAsUser("mkdir archive; echo > archive/b; chmod 555 archive");
  expect(await fixture.run("ls archive")).toBe("b");
  expect(fs.statSync(fixture.resolvePath("archive")).mode & 0o777).toBe(0o555);
});

test.skipIf(isRoot)("a file that its owner cannot read is neither replaced nor reported", async () => {
  const fixture = await startServer();
  fixture.runAsUser("printf user > locked; chmod 200 locked");
  expect([await fixture.run("echo ok"), await fixture.run("echo ok")]).toEqual(["ok", "ok"]);
  await fixture.sandbox.stop(1);
  expect(fixture.runAsUser("chmod 600 locked; cat locked")).toBe("user");
});

test("a file that a job removes during a commit stays removed", async () => {
  const script =
    "echo > z.lock; until ls | grep -q resume; do sleep 0.02; done; rm z.lock; echo > $XDG_CACHE_HOME/removed; sleep 600";
  const fixture = await openCommandFixture({ "job.sh": script }, { staging: "overlay" });
  const { undo, sandbox } = fixture;
  const applyChanges = undo.applyCommandChanges.bind(undo);
  const commit = vi.spyOn(undo, "applyCommandChanges").mockImplementationOnce((...args) => {
    fixture.runAsUser(`touch resume; until ls ${fixture.home}/sandbox/*/removed; do sleep 0.02; done`);
    return applyChanges(...args);
  });
  await sandbox.run("sh job.sh", parseLine("sh job.sh"), {
    signal: new AbortController().signal,
    patienceMs: 1,
    output() {},
  });
  await waitUntil(() => commit.mock.calls.length > 0);
  await sandbox.stop(1);
  expect(fixture.exists("z.lock")).toBe(false);
});
