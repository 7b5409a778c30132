import * as fs from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readXattrs, setAttributes } from "../../src/sandbox/files/attributes.ts";
import { isRoot, openCommandFixture } from "../support/command-fixture.ts";
import { readTree } from "../support/read-tree.ts";
import { writeFiles } from "../support/sandbox.ts";

/** `u::rw-,u:1234:---,g::r--,m::r--,o::r--`, as the kernel stores it. */
const ACL = Buffer.from(
  "0200000001000600ffffffff02000000d204000004000400ffffffff10000400ffffffff20000400ffffffff",
  "hex",
).toString("base64");
const XATTRS = { "system.posix_acl_access": ACL, "user.origin": btoa("scanner") };

test("any sequence of commands has the effect that it has outside the sandbox, and is undone exactly", async () => {
  const files = { "a/a": "1", "a/c/d": "2", b: "3" };
  const fixture = await openCommandFixture(files);
  const initial = fixture.readTree();
  // The run must have a history for the case in which the commands change nothing.
  await fixture.run("touch first");
  await fixture.undoRun();
  const path = fc.constantFrom("a", "b", "a/a", "a/b", "a/c", "b/a", "c");
  const step = fc.tuple(fc.nat(7), path, path).map(([kind, p, q]) => {
    const steps = [
      `echo ${q} >> ${p}`,
      `rm -rf ${p}`,
      `mkdir -p ${p}`,
      `mv ${p} ${q}`,
      `ln -s ${q} ${p}`,
      `chmod 750 ${p}`,
    ];
    return [...steps, `rm -rf ${p}; echo > ${p}`, `rm -rf ${p}; mkdir ${p}`][kind];
  });
  const scripts = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(scripts, async (commands) => {
    fs.rmSync(fixture.outside, { recursive: true });
    writeFiles(fixture.outside, files);
    for (const steps of commands) {
      const script = `exec 2> /dev/null; ${steps.join("; ")}; true`;
      fixture.runAsUser(`set +e; cd ../outside; ${script}`);
      expect(await fixture.runScript(script)).toBe("Done, with no output.");
      expect(fixture.readTree()).toEqual(readTree(fixture.outside));
    }
    expect((await fixture.undoRun({ runId: "run" })).left).toEqual([]);
    expect(fixture.readTree()).toEqual(initial);
  });
  await fc.assert(property, { seed: 1, numRuns: 30, endOnFailure: true });
});

test("dependency and cache directories are undone like any other", async () => {
  const fixture = await openCommandFixture({
    ...{ "package.json": "{}", "node_modules/lib/index.js": "patched", ".gradle/state": "state" },
    ...{ "venv/pyvenv.cfg": "", "venv/data/results.csv": "1,2", "target/notes": "mine" },
  });
  const initial = fixture.readTree();
  await fixture.runScript("touch target/CACHEDIR.TAG");
  await fixture.runScript(
    "find . -name '*.csv' -delete; sed -i s/patched/x/ node_modules/lib/*; rm -r .gradle target/notes",
  );
  expect(["venv/data/results.csv", ".gradle", "target/notes"].filter(fixture.exists)).toEqual([]);
  expect([(await fixture.undoRun()).left, fixture.readTree()]).toEqual([[], initial]);
});

test("rename(2) moves an existing directory, and undo moves all of it back", async () => {
  const fixture = await openCommandFixture({ "app/package.json": "{}", "app/node_modules/a/b": "b" });
  fixture.runAsUser("ln -s package.json app/link; chmod 750 app/node_modules; mkdir app/empty");
  const [initial, moved] = [fixture.readTree(), readTree(fixture.resolvePath("app"))];
  expect(await fixture.run(`node -e 'fs.renameSync("app", "web")'`)).toBe("Done, with no output.");
  expect([fixture.exists("app"), readTree(fixture.resolvePath("web"))]).toEqual([false, moved]);
  expect([(await fixture.undoRun()).left, fixture.readTree()]).toEqual([[], initial]);
});

test.runIf(isRoot)("undo restores the owner, setuid bit and modification time of a deleted file", async () => {
  const fixture = await openCommandFixture({ tool: "binary" });
  fixture.runAsUser("chown 1234:4321 tool; chmod 4755 tool; touch -d 2020-01-02T00:00:00Z tool");
  await fixture.run("rm tool");
  expect(fixture.exists("tool")).toBe(false);
  await fixture.undoRun();
  const expected = { uid: 1234, gid: 4321, mode: 0o104755, mtimeMs: Date.UTC(2020, 0, 2) };
  expect(fs.statSync(fixture.resolvePath("tool"))).toMatchObject(expected);
});

test.runIf(isRoot)("a writable file of another owner is changed, and keeps its owner", async () => {
  const fixture = await openCommandFixture({ shared: "a\n" });
  fixture.runAsUser("chown 1234:4321 shared; chmod 666 shared");
  await fixture.run("echo b >> shared");
  expect([fixture.readFile("shared"), fs.statSync(fixture.resolvePath("shared")).uid]).toEqual(["a\nb\n", 1234]);
});

test.runIf(isRoot)("a directory of another group is writable", async () => {
  const fixture = await openCommandFixture({ "team/plan": "a\n" });
  fixture.runAsUser("chgrp -R 4321 team");
  await fixture.runScript("echo b >> team/plan; echo new > team/new");
  expect([fixture.readFile("team/plan"), fs.statSync(fixture.resolvePath("team/new")).gid]).toEqual(["a\nb\n", 4321]);
});

test.for([
  ["edit_file", { path: "a", old_string: "old", new_string: "new" }],
  ["run_command", { command: "echo new > a" }],
  ["run_command", { command: "sed -i s/old/new/ a" }],
  ["run_command", { command: "rm a" }],
])("ACLs and extended attributes survive %s %j and its undo", async (call) => {
  const fixture = await openCommandFixture({ a: "old\n" });
  const file = fixture.resolvePath("a");
  setAttributes(file, { mode: 0o644, xattrs: XATTRS });
  await fixture.play([call]);
  if (call[1].command !== "rm a") expect([fixture.readFile("a"), readXattrs(file)]).toEqual(["new\n", XATTRS]);
  await fixture.undoRun();
  expect([fixture.readFile("a"), readXattrs(file)]).toEqual(["old\n", XATTRS]);
});

test.for([
  [["edit_file", { path: "a", old_string: "old", new_string: "new" }], "new\n"],
  [["run_command", { command: "echo new > a" }], "new\n"],
  [["run_command", { command: "echo new > c && mv c a" }], "old\n"],
])("a second hard link follows %j as it would outside the sandbox", async ([call, expected]) => {
  const fixture = await openCommandFixture({ a: "old\n" });
  fixture.runAsUser("ln a b");
  await fixture.play([call]);
  expect(["a", "b"].map(fixture.readFile)).toEqual(["new\n", expected]);
  await fixture.undoRun();
  expect(["a", "b"].map(fixture.readFile)).toEqual(["old\n", "old\n"]);
});

test("modification times are those that the command set", async () => {
  const fixture = await openCommandFixture({ touched: "a" });
  await fixture.run("touch -d 2021-03-04T00:00:00Z touched created");
  const times = ["touched", "created"].map((path) => fs.statSync(fixture.resolvePath(path)).mtimeMs);
  expect(times).toEqual(Array(2).fill(Date.UTC(2021, 2, 4)));
});

test("entries without permissions are applied and undone", async () => {
  const fixture = await openCommandFixture({ "docs/a": "a" });
  const initial = fixture.readTree();
  await fixture.runScript(
    "mkdir -p new/in; echo x > new/in/f; echo b > docs/a; chmod 0 new/in/f new/in new docs/a docs",
  );
  expect(["new", "docs"].map((path) => fs.statSync(fixture.resolvePath(path)).mode & 0o777)).toEqual([0, 0]);
  expect([(await fixture.undoRun()).left, fixture.readTree()]).toEqual([[], initial]);
});

test("a protected path never appears in the workspace, and what was moved to it stays", async () => {
  const fixture = await openCommandFixture({ "notes.txt": "only copy" });
  const seen = [];
  const watcher = fs.watch(fixture.root, (_, name) => seen.push(name));
  const result = await fixture.runScript("mkdir .vscode; mv notes.txt .vscode/; touch .envrc key.pem plain");
  await expect.poll(() => seen, { timeout: 60_000 }).toContain("plain");
  watcher.close();
  expect(result).toMatch(/^TOOL_FAILED.*Not applied: .*\.vscode.*notes\.txt: it was not deleted/s);
  expect(seen.filter((name) => !/^(?:plain|\.callwright-.*)$/.test(name))).toEqual([]);
  expect(await fixture.run("ls -A")).toBe("notes.txt\nplain");
});

test("deleting a directory spares the secret in it, and says so", async () => {
  const fixture = await openCommandFixture({ "api/.env": "TOKEN=hunter2", "api/main.js": "" });
  expect(await fixture.run("rm -rf api")).toMatch(/^TOOL_FAILED.*Not applied: api\/\.env: it may hold secrets/s);
  expect([fixture.readFile("api/.env"), fixture.exists("api/main.js")]).toEqual(["TOKEN=hunter2", false]);
  expect(Object.values(readTree(`${fixture.home}/undo`)).join()).not.toContain("hunter2");
});

test("a name that is not UTF-8 is reported, and costs no data", async () => {
  const fixture = await openCommandFixture({ a: "only copy" });
  expect(await fixture.runScript(`mv a "$(printf 'caf\\351')"`)).toMatch(/^TOOL_FAILED.*not UTF-8/s);
  expect(fixture.readFile("a")).toBe("only copy");
});

test("commands run beside any number of secrets", async () => {
  const keys = Object.fromEntries(Array.from({ length: 1100 }, (_, index) => [`keys/${index}.pem`, "private"]));
  const fixture = await openCommandFixture({ ...keys, a: "public" });
  expect(await fixture.runScript("cat keys/* 2> /dev/null; cat a")).toBe("public");
});

test("the target of a nested link with a secret's name is hidden", async () => {
  const fixture = await openCommandFixture({ "config/prod.conf": "hunter2", "api/main.js": "" });
  fixture.runAsUser("ln -s ../config/prod.conf api/.env");
  const { outcomes } = await fixture.play([
    ["run_command", { command: "sh -c 'cat api/.env config/*'" }],
    ["read_file", { path: "config/prod.conf" }],
    ["search", { pattern: "hunter" }],
  ]);
  expect(outcomes.map(({ ok }) => ok)).toEqual([false, false, true]);
  expect(JSON.stringify(outcomes)).not.toContain("hunter2");
});

test("a copy at its own path writes the workspace's path into scripts, links and output", async () => {
  const fixture = await openCommandFixture({}, { staging: "relocated-copy" });
  fixture.writeFile("env/bin/tool", `#!/bin/sh\ncat ${fixture.root}/made\n`);
  fixture.runAsUser("chmod +x env/bin/tool");
  const output = await fixture.runScript("echo in $PWD > made; ln -s $PWD/made link; env/bin/tool");
  expect([output, fixture.readFile("link")]).toEqual([`in ${fixture.root}`, `in ${fixture.root}\n`]);
});

test("commands work when Callwright's home is inside the workspace", async () => {
  const fixture = await openCommandFixture({ "state/store.db": "private" }, { homeName: "workspace/state" });
  const script = "echo cached > $XDG_CACHE_HOME/a; cat $XDG_CACHE_HOME/a > out; ls -A state";
  expect([await fixture.runScript(script), fixture.readFile("out")]).toEqual(["Done, with no output.", "cached\n"]);
});

test("a renamed directory keeps its ACL and those of its files", async () => {
  const fixture = await openCommandFixture({ "old/a": "a" });
  for (const path of ["old/a", "old"]) setAttributes(fixture.resolvePath(path), { mode: 0o744, xattrs: XATTRS });
  const readAll = (directory) => [directory, `${directory}/a`].map((path) => readXattrs(fixture.resolvePath(path)));
  const expected = readAll("old");
  expect(await fixture.run("mv old new")).toBe("Done, with no output.");
  expect(readAll("new")).toEqual(expected);
});

test.runIf(isRoot)("a renamed file keeps its group", async () => {
  const fixture = await openCommandFixture({ a: "a" });
  fixture.runAsUser("chgrp 4321 a");
  await fixture.run("mv a b");
  expect(fs.statSync(fixture.resolvePath("b")).gid).toBe(4321);
});

test("the hard links of a large file with an ACL stay together", async () => {
  const fixture = await openCommandFixture({ "data.bin": Buffer.alloc(5e6, 1) });
  setAttributes(fixture.resolvePath("data.bin"), { mode: 0o644, xattrs: XATTRS });
  fixture.runAsUser("ln data.bin twin");
  await fixture.run("printf end >> data.bin");
  const twin = fixture.resolvePath("twin");
  expect([fs.statSync(twin).size, readXattrs(twin)]).toEqual([5e6 + 3, XATTRS]);
});

test("a read-only directory keeps its mode when the workspace is copied", async () => {
  const fixture = await openCommandFixture({ "archive/a": "" }, { staging: "copy" });
  fs.chmodSync(fixture.resolvePath("archive"), 0o555);
  await fixture.run("ls");
  expect(fs.statSync(fixture.resolvePath("archive")).mode & 0o777).toBe(0o555);
});

test("a local clone works, unless it would contain the placeholder of a secret", async () => {
  const fixture = await openCommandFixture({ "origin/a": "a" });
  fixture.runAsUser("cd origin; git init -q; git add -A; git commit -qm first");
  expect(await fixture.run("git clone -q origin first")).toBe("Done, with no output.");
  fixture.runAsUser(
    "cd origin; echo TOKEN=abcdef123456 > .env; git add .env; git commit -qm second; git rm -q .env; git commit -qm third",
  );
  expect(await fixture.run("git clone -q origin second")).toMatch(/^TOOL_FAILED.*placeholder/s);
  expect(fixture.exists("second/.git")).toBe(false);
});
