import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_AGENT } from "../../src/protocol/agent-profile.ts";
import { Channel } from "../../src/sandbox/commands/channel.ts";
import { chooseBackend } from "../../src/sandbox/confine/choose-backend.ts";
import { seatbeltProfile } from "../../src/sandbox/confine/seatbelt.ts";
import { createView } from "../../src/sandbox/confine/view.ts";
import { openWorkspace } from "../../src/sandbox/files/workspace.ts";
import { findViolation } from "../../src/sandbox/staging/write-policy.ts";
import { openScene, writeFiles } from "../support/sandbox.ts";

test("where nothing can confine a command, the remedy is given", async () => {
  expect(await chooseBackend([], undefined, "win32")).toMatch(/WSL2/);
  expect(await chooseBackend([], undefined, "linux")).toMatch(/bwrap is not installed.*Install bubblewrap/);
});

test("a back end that confines nothing fails the proof", async () => {
  await using scene = await openScene();
  const { root, home, outside } = scene;
  const scratch = { home: outside, tmp: outside, shm: outside };
  const view = createView({
    root,
    home,
    stage: { directory: root, commandRoot: root, gitConfigDirectory: `${home}/git` },
    scratch,
  });
  const none = { file: "/usr/bin/env", wrap: async (args) => ({ args, input: "" }) };
  await expect(Channel.open(none, view)).rejects.toThrow(/a forbidden \w+ succeeded/);
});

test("a descriptor that Callwright inherited does not reach commands", async () => {
  await using scene = await openScene();
  writeFiles(scene.outside, { "secret.txt": "leaked" });
  using opened = new DisposableStack();
  const folder = opened.adopt(openSync(scene.outside, "r"), closeSync);
  const script = `const { openScene } = await import("${join(import.meta.dirname, "../support/sandbox.ts")}");
    await using scene = await openScene();
    console.log(await scene.run("cat /dev/fd/99/secret.txt"));`;
  const stdio = ["ignore", "pipe", "pipe", ...Array(96).fill("ignore"), folder];
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", script], { stdio, encoding: "utf8" });
  expect(stdout).toMatch(/No such file/);
});

test("Callwright's own code is read-only when it lies in the workspace", async () => {
  await using scene = await openScene();
  using workspace = await openWorkspace({
    root: join(import.meta.dirname, "../.."),
    home: scene.home,
    permissions: DEFAULT_AGENT.permissions,
  });
  const findViolationAt = (path) => findViolation(workspace, { path, after: { kind: "link", target: "a" } }, {});
  expect(["src/index.ts", "docs/a.md"].map(findViolationAt)).toEqual([expect.stringMatching(/Callwright/), undefined]);
});

test("the macOS profile quotes paths, and denies after it allows", () => {
  const mounts = [
    { path: '/w "1"', kind: "write" },
    { path: '/w "1"/.env', kind: "hidden-file" },
  ];
  expect(seatbeltProfile(mounts, [5432]).split("\n").slice(-4)).toEqual([
    '(deny network-outbound (remote ip "localhost:5432"))',
    '(allow file-read* file-write* file-link (subpath "/w \\"1\\""))',
    '(deny file-write-unlink (literal "/w \\"1\\""))',
    '(deny file-read-data file-write* file-link (subpath "/w \\"1\\"/.env"))',
  ]);
});
