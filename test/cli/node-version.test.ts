import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { assertNodeVersion, MIN_NODE_VERSION } from "../../src/cli/node-version.ts";

test("the start-up check and `engines` require the same version", () => {
  expect(manifest.engines.node).toBe(`>=${MIN_NODE_VERSION}`);
  for (const version of ["26.9.0", "26.10.1", "27.0.0"]) expect(() => assertNodeVersion(version)).not.toThrow();
  for (const version of ["26.8.9", "25.20.0"]) expect(() => assertNodeVersion(version)).toThrow(version);
});

test("the command exits with one clear line on an older version", () => {
  const preload = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"26.1.0"})';
  const args = ["--import", preload, join(import.meta.dirname, "../../src/cli/main.ts"), "--help"];
  expect(spawnSync(process.execPath, args, { encoding: "utf8" })).toMatchObject({
    status: 1,
    stderr: "callwright: Node.js 26.9.0 or later is required, and this is 26.1.0. Upgrade Node.js.\n",
  });
});
