import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { newUser, ROOT, scriptedServer } from "../support/cli.ts";
import { calling } from "../support/tools.ts";

const onLinux = test.skipIf(process.platform !== "linux");
const FULL = { code: 1, stderr: expect.stringMatching(/^callwright: .*The disk is full.*\n$/) };

async function ontoFullDisk({ workspace, home }, ...args) {
  await using full = await open("/dev/full", "w");
  const child = spawn(process.execPath, [join(ROOT, "src/cli/main.ts"), ...args], {
    cwd: workspace,
    env: { ...process.env, CALLWRIGHT_HOME: home },
    stdio: ["ignore", full.fd, "pipe"],
  });
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
  return { code, stderr };
}

onLinux("output to a full disk fails in one line", async () => {
  expect(await ontoFullDisk(newUser(), "--help")).toEqual(FULL);
});

onLinux("a run whose output meets a full disk still finishes", async () => {
  const user = newUser();
  const { flags } = await scriptedServer([calling("write_file", { path: "a.txt", content: "hi\n" }), "Done."]);
  const run = await ontoFullDisk(user, "run", "--yes", "--json", ...flags, "Greet me in a file");
  expect(run.code).toBe(1);
  expect(run.stderr).toMatch(/Done\.\n= Created: a\.txt\ncallwright: .*disk is full.*\n$/);
  expect(readFileSync(join(user.workspace, "a.txt"), "utf8")).toBe("hi\n");
  expect((await user.callwright("runs", "--json")).stdout).toContain('"answered"');
  expect(await ontoFullDisk(user, "runs", "--json")).toEqual(FULL);
});
