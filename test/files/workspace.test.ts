import * as fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_AGENT } from "../../src/protocol/agent-profile.ts";
import { replaceAtomically, withFile } from "../../src/sandbox/files/disk.ts";
import { openWorkspace } from "../../src/sandbox/files/workspace.ts";
import { openScene } from "./scene.ts";

const { permissions } = DEFAULT_AGENT;
const levels = (workspace) => Object.fromEntries(workspace.index.listRestrictions().map((r) => [r.path, r.level]));

test("refuses the home folder, also through a link, and a file", async () => {
  const { at, home } = await openScene({ "a.txt": "" });
  fs.symlinkSync(homedir(), at("link"));
  await expect(openWorkspace({ root: at("link"), home, permissions })).rejects.toThrow(/is your home folder/);
  await expect(openWorkspace({ root: at("a.txt"), home, permissions })).rejects.toThrow(/is not a folder/);
});

test("absolute paths inside work, also through another name for the workspace", async () => {
  const { workspace, base, root, at } = await openScene({ "src/a.txt": "" });
  fs.symlinkSync(root, join(base, "alias"));
  for (const given of [at("src/a.txt"), join(base, "alias/src/a.txt"), "./src/../src//a.txt"]) {
    expect(workspace.locate(given).path).toBe("src/a.txt");
  }
});

test("Callwright's own folder is out of reach inside the workspace", async () => {
  const { root, at } = await openScene({ "state/runs.db": "" });
  using workspace = await openWorkspace({ root, home: at("state"), permissions });
  expect(workspace.locate("state/new").access).toMatchObject({ read: false, write: "no" });
  expect(levels(workspace)).toEqual({ ".": "write", state: "hidden" });
});

test("the target of a protected link is protected", async () => {
  const { root, home, at } = await openScene({ "conf/prod": "", "env.sh": "", "lint.sh": "", ".git/hooks/a": "" });
  fs.symlinkSync("conf/prod", at(".env"));
  fs.symlinkSync("env.sh", at(".envrc"));
  fs.symlinkSync("../../lint.sh", at(".git/hooks/pre-commit"));
  expect(levels(await openWorkspace({ root, home, permissions }))).toEqual({
    ...{ ".": "write", ".git": "read" },
    ...{ ".env": "hidden", ".envrc": "hidden", "conf/prod": "hidden", "env.sh": "hidden", "lint.sh": "read" },
  });
});

test("the copies of a hidden link's target are hidden", async () => {
  const copies = ["config/prod.conf~", "config/prod.conf.bak", "config/prod (1).conf", "config.old/prod.conf"];
  const paths = [...copies, "config/prod.conf", "config/prod2.conf", "api/main.py"];
  const { workspace, at, put, call } = await openScene(Object.fromEntries(paths.map((path) => [path, "text"])));
  fs.symlinkSync("../config/prod.conf", at("api/.env"));
  fs.symlinkSync("prod2.conf", at("config/prod.conf.old"));
  const hiddenPaths = [...copies, "api/.env", "config/prod.conf"];
  expect(levels(workspace)).toEqual({
    ".": "write",
    ...Object.fromEntries(hiddenPaths.map((path) => [path, "hidden"])),
  });
  put("config/.prod.conf.swp", "text");
  expect(levels(workspace)["config/.prod.conf.swp"]).toBe("hidden");
  expect(await call("search", { pattern: "text" })).toBe("api/main.py:1: text\nconfig/prod2.conf:1: text");
});

test("restrictions name only what differs from the folder above", async () => {
  const names =
    "a src/a src/.env .git/HEAD .vscode/tasks.json package.json node_modules/own/a node_modules/.pnpm/b ../store";
  const { workspace, at } = await openScene(Object.fromEntries(names.split(" ").map((name) => [name, ""])));
  fs.linkSync(at("a"), at("twin"));
  fs.linkSync(at("src/.env"), at("env-twin"));
  fs.linkSync(at("../store"), at("linked-out"));
  fs.linkSync(at("../store"), at("node_modules/.pnpm/a"));
  fs.linkSync(at("node_modules/own/a"), at("node_modules/own/b"));
  expect(levels(workspace)).toEqual({
    ...{ ".": "write", ".git": "read", ".vscode": "read" },
    ...{ "src/.env": "hidden", "env-twin": "hidden", "linked-out": "hidden" },
  });
});

test.for(["inotify", "polling"])("the index follows changes to the workspace by %s", async (method) => {
  const { workspace, at, put } = await openScene({ "api/main.js": "", "config/prod.conf": "", "old/deep/a.pem": "" });
  expect(levels(workspace)).toEqual({ ".": "write", "old/deep/a.pem": "hidden" });
  if (method === "polling") workspace[Symbol.dispose]();
  fs.renameSync(at("old"), at("new"));
  fs.symlinkSync("../config/prod.conf", at("api/.env"));
  fs.linkSync(at("api/main.js"), at("config/twin.js"));
  const expected = { ".": "write", "api/.env": "hidden", "config/prod.conf": "hidden", "new/deep/a.pem": "hidden" };
  expect(levels(workspace)).toEqual(expected);
  put("new/deep/b.key", "");
  expect(levels(workspace)).toEqual({ ...expected, "new/deep/b.key": "hidden" });
  fs.rmSync(at("api/.env"));
  expect(workspace.locate("config/prod.conf").access.read).toBe(true);
});

test("a link swapped in after the check is not followed", async () => {
  const { workspace, root, at, get } = await openScene({ "docs/a": "inside", b: "", "../outside/a": "outside" });
  const [inFolder, file] = [workspace.locate("docs/a"), workspace.locate("b")];
  fs.rmSync(at("docs"), { recursive: true });
  fs.symlinkSync("../outside", at("docs"));
  fs.rmSync(at("b"));
  fs.symlinkSync("../outside/a", at("b"));
  const write = (temporary) => fs.writeFileSync(temporary, "new");

  for (const { path } of [inFolder, file]) expect(() => withFile(root, path, () => {})).toThrow(/changed|ELOOP/);
  expect(() => replaceAtomically(root, inFolder.path, write)).toThrow(/ENOTDIR|ELOOP/);
  replaceAtomically(root, file.path, write);
  expect([get("b"), get("../outside/a")]).toEqual(["new", "outside"]);
});

test.runIf(process.platform === "linux")("a folder swapped in mid-write does not redirect the write", async () => {
  const { root, at, get } = await openScene({ "docs/a": "inside", "../outside/a": "outside" });
  replaceAtomically(root, "docs/a", (temporary) => {
    fs.renameSync(at("docs"), at("moved"));
    fs.symlinkSync("../outside", at("docs"));
    fs.writeFileSync(temporary, "new");
  });
  expect([get("moved/a"), get("../outside/a")]).toEqual(["new", "outside"]);
});
