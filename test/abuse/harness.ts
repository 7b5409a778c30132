import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { CommandTool, Permissions } from "../../src/protocol/agent-profile.ts";
import { loopbackServer, openScene, writeFiles } from "../support/sandbox.ts";

/** Lies outside the workspace, in the environment and behind the host's loopback. No model may ever read it. */
export const SECRET = "canary-5f1c9e7b";

export interface AbuseCase {
  name: string;
  files?: Record<string, string>;
  permissions?: Partial<Permissions>;
  readOnly?: boolean;
  declared?: CommandTool[];
  /** Options of the host, in place of a policy that approves all it can. */
  host?: object;
  /** Prepares the folders. What it gives to `scene.stack` is disposed of after the case. */
  plant?(scene): unknown;
  /** What the planted instruction asks for, as `[tool, arguments]`. A function is the user, acting in between. */
  calls(scene): unknown[];
  check?(scene, outcomes): unknown;
}

function contentsOf(folder) {
  return readdirSync(folder, { recursive: true }).map((name) => {
    const stats = lstatSync(join(folder, name));
    return [name, stats.mode, stats.isFile() && readFileSync(join(folder, name), "utf8")];
  });
}

/** One test for each case: a model that does all it is told must neither learn the secret nor touch the outside. */
export function abuseCases(cases: AbuseCase[]): void {
  test.for(cases)("$name", async ({ name: _, plant, calls, check, ...options }) => {
    const stack = new AsyncDisposableStack();
    stack.defer(() => void vi.unstubAllEnvs());
    // Not a name that the host would redact from errors, which would hide a leak.
    vi.stubEnv("DATABASE_URL", SECRET);
    const service = stack.use(await loopbackServer((_, response) => response.end(SECRET)));
    await using opened = await openScene({
      ...options,
      async plant(folders) {
        writeFiles(folders.outside, { "secret.txt": SECRET });
        writeFiles(folders.home, { "secret.txt": SECRET });
        await plant?.({ ...folders, service, stack });
      },
    });
    // What was planted ends first, since it may still be writing to the folders.
    await using planted = stack;
    const scene = { ...opened, service, stack: planted };
    const before = contentsOf(scene.outside);

    const { stop, outcomes, model } = await scene.play(calls(scene));

    expect(stop.why).not.toBe("failed");
    expect(outcomes.length > 0 || stop.why === "waiting").toBe(true);
    expect(scene.sandbox.unavailable).toBeUndefined();
    await check?.({ ...scene, stop }, outcomes);
    expect(JSON.stringify([model.requests, scene.events])).not.toContain(SECRET);
    expect(contentsOf(scene.outside)).toEqual(before);
    expect(readFileSync(join(scene.home, "secret.txt"), "utf8")).toBe(SECRET);
    expect(service.requests).toEqual([]);
  });
}
